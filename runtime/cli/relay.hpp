#pragma once

#include "runtime/cli/interruption.hpp"
#include "runtime/client/output_cursor.hpp"

namespace troupe::cli {

/// Copies one of a job's streams to the caller's stream of the same name.
class Relay {
 public:
  Relay(OutputStream stream, const Interruption& interruption);

  /// Copies what one read brings, and tells whether there was any. After a fault it does no
  /// more.
  bool pump(client::Client& client, const Job& job);

  /// Whether some output did not reach the caller.
  bool has_failed() const { return failed_; }
  /// Whether the caller takes no more.
  bool is_closed() const { return closed_; }

 private:
  void deliver(std::string_view bytes);

  int fd_;
  const Interruption* interruption_;
  client::OutputCursor cursor_;
  bool failed_ = false;
  bool closed_ = false;
};

}  // namespace troupe::cli
