#pragma once

#include "runtime/daemon/tree/settings.hpp"
#include "runtime/gateway/socket/call.hpp"

namespace troupe {

class Succession;

/// The actor system and its supervision tree. With a shared store, one such after another.
class Daemon {
 public:
  /// Throws if the store or the port cannot be opened.
  explicit Daemon(const DaemonSettings& settings);
  /// Stops every actor, last first.
  ~Daemon();

  /// Whether it has taken up all its jobs and its node has joined. Throws if it never will.
  bool is_ready();
  /// For a daemon that joins another: why it has no link, once a try has failed.
  std::optional<std::string> link_problem() const;
  /// From any thread.
  void serve(Call call);

 private:
  struct Parts;
  // It has one of these two.
  std::unique_ptr<Parts> parts_;
  std::unique_ptr<Succession> succession_;
};

}  // namespace troupe
