#pragma once

// The supervisor of a daemon's extensions, through which all other actors reach them.

#include "protocol/interfaces/catalogue.hpp"

namespace troupe {

/// Shows a job to each extension that filters, in the order of their names.
struct Filter {
  using Answer = Result<Vetted>;
  Vet job;
  bool is_update = false;
  TROUPE_MESSAGE(Filter)
};

struct Wrapped {
  std::shared_ptr<const LaunchSpec> launch;  ///< Null if it must not start.
  Outcome failure;
  TROUPE_MESSAGE(Wrapped)
};

/// Has a launch completed by its executor and its tasks' drivers.
struct Wrap {
  using Answer = Wrapped;
  std::shared_ptr<const LaunchSpec> launch;
  TROUPE_MESSAGE(Wrap)
};

// clang-format off

/// It answers by the extensions' deadlines, with the fallback if need be.
using ExtensionsHandle = Interface<
    Takes<Reconfigured>,
    Answers<Probe>,           // answered once the configured ones have started, or failed to
    Answers<Filter>,
    Answers<SwitchPower>,
    Answers<Wrap>,
    Answers<OnBehalf<api::CallExtension>>>;  // without a name: `restart NAME`, for itself

// clang-format on

/// The longest that a user's request waits for extensions. Nobody on its way gives up sooner.
inline constexpr Duration users_wait_for_extensions = std::chrono::seconds{12};
inline constexpr std::string_view extension_user_prefix = "extension:";

namespace at {

/// Those of a node, or else the controller's.
inline Address<ExtensionsHandle> extensions(const std::optional<std::string>& node = {}) {
  return {(node ? agent(*node) : controller()).path + "/extensions"};
}

}  // namespace at
}  // namespace troupe
