#include "runtime/extensions/guest/guest.hpp"

#include <pthread.h>

#include <condition_variable>
#include <mutex>

#include "runtime/extensions/guest/loader.hpp"

namespace troupe::hosting {
namespace {

using namespace std::chrono_literals;

constexpr Duration farewell = 500ms;
constexpr size_t thread_name_bytes = 15;

Verdict verdict_on(const std::function<void()>& call) {
  try {
    call();
    return {};
  } catch (const ext::Refusal& refusal) {
    return {Ending::refused, tamed(refusal.what())};
  } catch (const ext::Unavailable& absence) {
    return {Ending::unavailable, tamed(absence.what())};
  } catch (const std::exception& error) {
    return {Ending::failed, tamed(error.what())};
  } catch (...) {
    return {Ending::failed, "it threw something that is no std::exception"};
  }
}

/// The refusal in a response, if waiting may cure it.
const Refusal* passing_refusal(const api::Response& response) {
  const auto* refusal = std::get_if<Refusal>(&response);
  const bool passes = refusal != nullptr && (refusal->kind == RefusalKind::unavailable ||
                                             refusal->kind == RefusalKind::storage);
  return passes ? refusal : nullptr;
}

}  // namespace

/// What the two threads share.
class Guest::Room {
 public:
  explicit Room(Listener listener) : listener_{std::move(listener)} {}

  void live(GuestSetup setup) {
    ::pthread_setname_np(::pthread_self(), setup.name.substr(0, thread_name_bytes).c_str());
    const auto library = setup.config.library;
    const auto patience = setup.config.deadline / 2;
    GuestHost host{std::move(setup),
                   {[this](bool is_warning, const std::string& text) { log(is_warning, text); },
                    [=, this](const api::Request& request) { return ask(request, patience); }}};
    std::unique_ptr<ext::Extension> extension;
    report(verdict_on([&] { extension = make_extension(library, host); }), host);
    while (const auto errand = next_errand()) report(verdict_on([&] { errand(*extension); }), host);
    extension.reset();
    change([&] { is_empty_ = true; });
  }

  void give(Errand errand) {
    change([&] { errand_ = std::move(errand); });
  }

  void answer(uint64_t tag, api::Response response) {
    change([&] {
      if (tag == last_tag_) response_ = std::move(response);
    });
  }

  void close() {
    change([&] { listener_.reset(); });
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, farewell, [&] { return is_empty_; });
  }

 private:
  template <class Change>
  void change(Change make) {
    const std::scoped_lock lock{mutex_};
    make();
    changed_.notify_all();
  }

  Errand next_errand() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return errand_ || !listener_; });
    return listener_ ? std::exchange(errand_, nullptr) : nullptr;
  }

  void report(Verdict verdict, GuestHost& host) {
    auto effects = host.settle(verdict.ending <= Ending::refused);
    const std::scoped_lock lock{mutex_};
    if (listener_) listener_->on_end(std::move(verdict), std::move(effects));
  }

  void log(bool is_warning, const std::string& text) {
    const std::scoped_lock lock{mutex_};
    if (listener_) listener_->on_log(is_warning, text);
  }

  api::Response ask(const api::Request& request, Duration patience) {
    const auto due = std::chrono::steady_clock::now() + patience;
    std::string cause = "the controller does not answer";
    std::unique_lock lock{mutex_};
    for (unsigned tries = 0; listener_; ++tries) {
      response_.reset();
      listener_->on_request(++last_tag_, request);
      changed_.wait_until(lock, due, [&] { return response_ || !listener_; });
      if (!response_) break;
      const auto* refusal = passing_refusal(*response_);
      if (refusal == nullptr) return std::move(*response_);
      cause = refusal->message;
      const auto again = std::chrono::steady_clock::now() + backoff(10ms, tries, 500ms);
      if (again >= due) break;
      changed_.wait_until(lock, again, [&] { return !listener_; });
    }
    throw ext::Unavailable{listener_ ? cause : "this incarnation of the extension has ended"};
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Listener> listener_;  ///< Unset once the Guest is gone.
  Errand errand_;
  uint64_t last_tag_ = 0;
  std::optional<api::Response> response_;
  bool is_empty_ = false;
};

Guest::Guest(GuestSetup setup, Listener listener)
    : room_{std::make_shared<Room>(std::move(listener))} {
  std::thread{&Room::live, room_, std::move(setup)}.detach();
}

Guest::~Guest() { room_->close(); }

void Guest::run(Errand errand) { room_->give(std::move(errand)); }

void Guest::answer(uint64_t tag, api::Response response) {
  room_->answer(tag, std::move(response));
}

}  // namespace troupe::hosting
