#pragma once

#include <memory>

#include "runtime/extensions/guest/guest_host.hpp"

namespace troupe::hosting {

/// One incarnation of an extension, on a thread that the daemon can walk away from. Native code
/// cannot be interrupted, so a thread that is stuck is left behind, cut off from the daemon.
class Guest {
 public:
  /// Called from the extension's threads, and never once the Guest is gone. None may block.
  struct Listener {
    std::function<void(Verdict, Effects)> on_end;  ///< Of the constructor, then of each errand.
    std::function<void(uint64_t tag, const api::Request&)> on_request;
    std::function<void(bool is_warning, const std::string&)> on_log;
  };

  /// Loads the library and constructs the extension.
  Guest(GuestSetup setup, Listener listener);
  /// Waits a moment for the extension's destructor.
  ~Guest();
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;

  /// Only after the end of the last.
  void run(Errand errand);
  void answer(uint64_t tag, api::Response response);

 private:
  class Room;
  std::shared_ptr<Room> room_;
};

}  // namespace troupe::hosting
