#include "actors/scheduling/accounting_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/scheduling/history.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

/// The events are the truth, and the stored sums only spare a restart from reading them all. Sums
/// and cursor are one document, so each attempt counts exactly once.
class AccountingActor : public Actor {
 public:
  using Handle = AccountingHandle;
  using Actor::Actor;

  void on(AttemptOver&) {
    if (!std::exchange(will_read_, true)) arm(read_deadline, gathering, Outlives::state);
  }

  void on(RollCall&) {
    if (is_loaded_) tell(at::scheduler(), HistoryUpdate{history_.users});
  }

  void on(Probe&, const Answer<Probe::Answer>& answer) {
    for_next_read_.push_back(answer);
    read();
  }

 private:
  static constexpr const char* document = "history";
  static constexpr std::string_view read_deadline = "read";
  static constexpr Duration gathering = std::chrono::milliseconds{200};
  static constexpr Duration between_saves = std::chrono::seconds{30};

  void start() override {
    enter("loading");
    insist(at::store(), LoadDocuments{document}, [this](LoadedDocuments& loaded) {
      const auto stored = loaded.by_name.find(document);
      if (stored != loaded.by_name.end()) history_ = decode<History>(stored->second);
      is_loaded_ = true;
      enter("following");
      tell(at::scheduler(), HistoryUpdate{history_.users});
      read();
    });
  }

  void on_deadline(std::string_view name) override {
    if (name != read_deadline) return save();
    will_read_ = false;
    read();
  }

  void read() {
    reads_again_ = true;
    if (!is_loaded_ || std::exchange(is_reading_, true)) return;
    reads_again_ = false;
    std::ranges::move(std::exchange(for_next_read_, {}), std::back_inserter(for_this_read_));
    insist(at::store(), LoadEnds{history_.read_to}, [this](LoadedEnds& page) {
      is_reading_ = false;
      add(page);
      if (page.has_more) return read();
      for (const auto& answer : std::exchange(for_this_read_, {})) answer(api::Done{});
      if (reads_again_) read();
    });
  }

  void add(const LoadedEnds& page) {
    history_.read_to = page.read_to;
    if (page.ends.empty()) return;
    const auto half_life = config()->priority.half_life;
    HistoryUpdate update;
    for (const auto& [sequence, ended] : page.ends) {
      charge(history_.users[ended.owner.name], ended, half_life);
      update.users.try_emplace(ended.owner.name);
    }
    for (auto& [user, history] : update.users) history = history_.users[user];
    tell(at::scheduler(), std::move(update));
    if (!std::exchange(will_save_, true)) arm("save", between_saves, Outlives::state);
  }

  void save() {
    will_save_ = false;
    relay(at::store(), SaveDocument{document, encode(history_)}, [](const Result<api::Done>&) {});
  }

  StatusFields status() const override {
    return {{"users", std::ssize(history_.users)},
            {"cursor", static_cast<int64_t>(history_.read_to)}};
  }

  History history_;
  bool is_loaded_ = false;
  bool is_reading_ = false;
  bool reads_again_ = false;
  bool will_read_ = false;
  bool will_save_ = false;
  // Those who wait for it to catch up.
  std::vector<Answer<Probe::Answer>> for_this_read_;
  std::vector<Answer<Probe::Answer>> for_next_read_;
};

}  // namespace

ChildSpec accounting_actor() {
  return {at::accounting().path, "accounting",
          [](Birth birth) { return spawn<AccountingActor>(std::move(birth)); }};
}

}  // namespace troupe
