#pragma once

// The socket between a daemon and its launcher. It carries the frames of frame.hpp.

#include <optional>
#include <string>

#include "protocol/records/launcher_wire.hpp"

namespace troupe::shepherd {

/// The launcher is started as `troupe-shepherd --launcher HOME SPOOL NODE OPEN_FILES CPUS`, with
/// its end of the socket at this descriptor.
inline constexpr int channel_descriptor = 3;
inline constexpr const char* launcher_flag = "--launcher";

std::string to_frame(const launcher::Command& command);
std::string to_frame(const launcher::Notice& notice);

/// An empty frame. The launcher lets no bytes go unanswered for long, and sends this if it has
/// nothing else to say.
std::string pulse_frame();

/// Cuts what arrives on a socket into messages, and skips pulses.
class Inbox {
 public:
  /// Reads once, without blocking. False at the end of the stream.
  bool fill_from(int socket);

  /// Both throw DecodeError, also for a frame of another version.
  std::optional<launcher::Command> next_command();
  std::optional<launcher::Notice> next_notice();

 private:
  template <class Message>
  std::optional<Message> next();

  std::string bytes_;
  size_t used_ = 0;
};

}  // namespace troupe::shepherd
