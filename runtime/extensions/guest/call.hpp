#pragma once

// One call of an extension's handler, and what comes of it.

#include <functional>

#include "protocol/records/actor_status.hpp"
#include "troupe/extension.hpp"

namespace troupe::hosting {

inline constexpr size_t most_state_bytes = size_t{1} << 20;
inline constexpr size_t most_timers = 1024;
inline constexpr size_t most_shown_keys = 32;
inline constexpr size_t most_text_bytes = 1000;

/// It runs on the extension's thread, perhaps long after all have given up on it. So it must own
/// all that it uses.
using Errand = std::function<void(ext::Extension&)>;

/// `refused` and `unavailable` are ext's exceptions. Only the daemon says `not_its_role`.
enum class Ending { done, refused, unavailable, failed, not_its_role };

struct Verdict {
  static constexpr std::string_view record_name = "Verdict";

  Ending ending = Ending::done;
  std::string cause;
};

/// What a call has asked of its actor. An unset value removes its key.
struct Effects {
  std::map<std::string, std::optional<std::string>, std::less<>> state;
  std::map<std::string, std::optional<Duration>, std::less<>> timers;
  std::optional<StatusFields> shown;  ///< All of it, if any has changed.
  bool has_acted = false;             ///< On the cluster.
};

/// An extension's text, fit for a log or a refusal.
std::string tamed(std::string_view text);

}  // namespace troupe::hosting
