#include <algorithm>
#include <deque>

#include "actors/core/spawn.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/gateway/actor/desk.hpp"

namespace troupe {
namespace {

constexpr std::string_view registration_documents = "registration/";
constexpr size_t most_saves_waiting = 4096;

std::string document_of(const Registration& registration) {
  return std::string{registration_documents} + registration.name;
}

/// Versions take turns in a few places, so an old one needs no removing.
std::string source_document(const Registration& registration, uint64_t version) {
  return "source/" + std::to_string(registration.number) + '/' +
         std::to_string(version % limits::source_versions);
}

std::vector<SaveDocument> removal_of_sources(const Registration& registration) {
  std::vector<SaveDocument> removals;
  removals.reserve(limits::source_versions);
  for (uint64_t version = 0; version < limits::source_versions; ++version) {
    removals.push_back({source_document(registration, version)});
  }
  return removals;
}

/// Saves one registration at a time. Its source goes to disk first, so none that is listed lacks
/// it.
class RegistryActor : public Actor {
 public:
  using Handle = RegistryHandle;
  using Actor::Actor;

  void on(OnBehalf<api::SaveRegistration>& call, const Answer<Result<Registration>>& answer) {
    if (!is_loaded_ || saves_.size() == most_saves_waiting) return answer(restarting());
    saves_.emplace_back(std::move(call), answer);
    if (saves_.size() == 1) save_next();
  }

  void on(OnBehalf<api::ListRegistrations>& call,
          const Answer<Result<api::RegistrationPage>>& answer) {
    if (!is_loaded_) return answer(restarting());
    const auto& [prefix, after, limit, number] = call.request;
    api::RegistrationPage page;
    if (number) {
      const auto found = names_.find(*number);
      if (found != names_.end()) page.registrations.push_back(by_name_.at(found->second));
      return answer(std::move(page));
    }
    size_t bytes = 0;
    auto next = after < prefix ? by_name_.lower_bound(prefix) : by_name_.upper_bound(after);
    for (; next != by_name_.end() && next->first.starts_with(prefix); ++next) {
      if (page.registrations.size() == std::clamp(limit, 1U, limits::page_entries) ||
          bytes > limits::frame_bytes / 4) {
        page.next = page.registrations.back().name;
        break;
      }
      page.registrations.push_back(next->second);
      bytes += weight_of(next->second);
    }
    answer(std::move(page));
  }

  void on(OnBehalf<api::ReadSource>& call, const Answer<Result<RegisteredSource>>& answer) {
    if (!is_loaded_) return answer(restarting());
    const auto version = call.request.version;
    const Refusal gone{RefusalKind::not_found,
                       "version " + std::to_string(version) + " is not, or no longer, kept"};
    const auto found = by_name_.find(call.request.name);
    if (found == by_name_.end() || found->second.is_retired) return answer(gone);
    if (!call.is_admin && found->second.owner.uid != call.user.uid) {
      return answer(belongs_to_another(found->second));
    }
    ask(
        at::store(), LoadDocuments{source_document(found->second, version)},
        [=](const Result<LoadedDocuments>& loaded) {
          if (const auto* refusal = std::get_if<Refusal>(&loaded)) return answer(*refusal);
          const auto& documents = std::get<LoadedDocuments>(loaded).by_name;
          if (documents.empty()) return answer(gone);
          auto source = decode<RegisteredSource>(documents.begin()->second);
          source.version == version ? answer(std::move(source)) : answer(gone);
        },
        [answer] { answer(restarting()); });
  }

 private:
  using Save = OnBehalf<api::SaveRegistration>;

  static size_t weight_of(const Registration& registration) {
    return registration.name.size() + registration.state.size() +
           registration.jobs.size() * sizeof(JobId);
  }

  static Refusal belongs_to_another(const Registration& registration) {
    return {RefusalKind::forbidden, "that job belongs to " + registration.owner.name};
  }

  void start() override {
    enter("loading");
    insist(at::store(), LoadDocuments{std::string{registration_documents}}, [this](auto& loaded) {
      for (const auto& document : loaded.by_name) remember(decode<Registration>(document.second));
      is_loaded_ = true;
      enter("serving");
    });
  }

  void remember(Registration registration) {
    forget(registration.name);
    last_number_ = std::max(last_number_, registration.number);
    names_[registration.number] = registration.name;
    by_owner_[registration.owner.uid].insert(registration.number);
    const auto name = registration.name;
    by_name_[name] = std::move(registration);
  }

  void forget(const std::string& name) {
    const auto entry = by_name_.extract(name);
    if (!entry) return;
    by_owner_[entry.mapped().owner.uid].erase(entry.mapped().number);
    names_.erase(entry.mapped().number);
  }

  /// What is to be stored.
  Result<Registration> settle(const Save& call) {
    auto next = call.request.registration;
    const auto& source = call.request.source;
    if (next.name.empty() || next.name.size() > limits::name_bytes ||
        weight_of(next) > limits::registration_bytes ||
        (source && source->bytes.size() > limits::source_bytes)) {
      return Refusal{RefusalKind::over_limit, "the job's name or definition is too long"};
    }
    const auto found = by_name_.find(next.name);
    const auto* stored = found == by_name_.end() ? nullptr : &found->second;
    const bool is_new = stored == nullptr || stored->is_retired;
    if (!is_new && !call.is_admin && stored->owner.uid != call.user.uid) {
      return belongs_to_another(*stored);
    }
    if (next.index != (stored == nullptr ? 0 : stored->index)) {
      return Refusal{RefusalKind::wrong_state, "the job has been changed meanwhile; try again"};
    }
    if (is_new && by_owner_[call.user.uid].size() >= limits::registrations) {
      return Refusal{RefusalKind::over_limit,
                     "you have " + counted(limits::registrations, "registered job") + " already"};
    }
    ++next.index;
    next.owner = is_new || source ? call.user : stored->owner;
    next.number = is_new ? last_number_ + 1 : stored->number;
    return next;
  }

  void save_next() {
    for (; !saves_.empty(); saves_.pop_front()) {
      const auto& [call, answer] = saves_.front();
      auto settled = settle(call);
      auto* next = std::get_if<Registration>(&settled);
      if (next == nullptr || call.request.is_trial) {
        answer(std::move(settled));
        continue;
      }
      std::deque<SaveDocument> documents{{document_of(*next), encode(*next)}};
      if (const auto& source = call.request.source) {
        documents.push_front({source_document(*next, source->version), encode(*source)});
      }
      return write(std::move(documents), std::move(*next));
    }
  }

  void write(std::deque<SaveDocument> documents, Registration next) {
    if (documents.empty()) {
      if (next.is_retired) discard(removal_of_sources(next));
      remember(next);
      make_room(next.owner.uid);
      return finish_save(std::move(next));
    }
    auto first = std::move(documents.front());
    documents.pop_front();
    ask(
        at::store(), std::move(first),
        [this, documents, next](const Result<api::Done>& saved) {
          const auto* refusal = std::get_if<Refusal>(&saved);
          refusal != nullptr ? finish_save(*refusal) : write(documents, next);
        },
        [this] { fail("it is unknown whether a registration was saved"); });
  }

  void finish_save(Result<Registration> result) {
    saves_.front().second(std::move(result));
    saves_.pop_front();
    save_next();
  }

  /// An unfinished job has an actor.
  bool is_spent(const Registration& registration) const {
    const auto has_actor = [&](JobId job) {
      return context().directory.vitals(at::job(job).path) != nullptr;
    };
    return registration.is_retired ||
           (!registration.jobs.empty() && std::ranges::none_of(registration.jobs, has_actor));
  }

  void make_room(uint32_t uid) {
    // More than one, so that a surplus shrinks; few, so that no save waits for a long search.
    constexpr size_t most_examined = 64;
    const auto jobs = context().directory.vitals(at::jobs().path);
    auto& numbers = by_owner_[uid];
    if (!jobs || jobs->state() != "supervising") return;
    auto& cursor = cursors_[uid];
    for (size_t i = 0; i < most_examined && numbers.size() > limits::registrations_kept; ++i) {
      // The latest are spared, and the search starts again from the oldest.
      auto next = numbers.upper_bound(cursor);
      if (next == numbers.end() || *next + limits::registrations_kept / 2 > *numbers.rbegin()) {
        next = numbers.begin();
      }
      cursor = *next;
      const auto old = by_name_.at(names_.at(cursor));
      if (!is_spent(old)) continue;
      forget(old.name);
      discard({{document_of(old)}});
      discard(removal_of_sources(old));
    }
  }

  void discard(std::vector<SaveDocument> removals) {
    for (auto& removal : removals) {
      relay(at::store(), std::move(removal), [](const Result<api::Done>&) {});
    }
  }

  StatusFields status() const override { return {{"registrations", std::ssize(by_name_)}}; }

  std::map<std::string, Registration> by_name_;
  std::map<uint64_t, std::string> names_;            ///< By number.
  std::map<uint32_t, std::set<uint64_t>> by_owner_;  ///< Their numbers.
  std::map<uint32_t, uint64_t> cursors_;             ///< Of the search for room, by owner.
  uint64_t last_number_ = 0;
  std::deque<std::pair<Save, Answer<Result<Registration>>>> saves_;  ///< The first is under way.
  bool is_loaded_ = false;
};

}  // namespace

ChildSpec registry_actor() {
  return {at::registry().path, "registry",
          [](Birth birth) { return spawn<RegistryActor>(std::move(birth)); }};
}

}  // namespace troupe
