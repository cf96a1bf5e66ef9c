#pragma once

// The two ends of a link on loopback: real daemons, and a node that sends what a test tells it to.

#include "runtime/link/transport/dialer.hpp"
#include "tests/site/cluster.hpp"

namespace troupe::test::linking {

/// On loopback.
link::HostPort free_address();

/// A site whose daemon is only stopped in the end: it may have no cluster to cancel jobs in.
struct Machine : Site {
  ~Machine();

  std::string log() const { return folder.read("home/trouped.log"); }
  void await_log(const std::string& part) const;
  link::Identity identity() const;
};

/// A running controller without a node, and a token in the file "token".
struct Controller : Machine {
  Controller();

  void serve(const Words& flags) const;
  /// The arguments that start a node of this cluster.
  Words joining(const std::string& name, int cpus = 1) const;
  Json node(const std::string& name) const;
  void await_link_count(size_t count) const;

  link::HostPort address;
  std::string token;
};

/// Enrols properly, then writes CAF's frames by hand.
class HandmadeNode {
 public:
  HandmadeNode(const Controller& controller, const std::string& name);

  void send(const std::string& bytes) { send_typed("@<>+@str", bytes); }
  void send_typed(const std::string& type, const std::string& bytes);
  /// The header of a frame, without its body.
  void announce(uint32_t bytes);
  /// Reads until `part` has come.
  void await(std::string_view part);

 private:
  std::string read(size_t size);
  void write(std::string_view bytes);

  Scratch home_;
  link::Alarm never_;
  link::TlsStream stream_;
  std::string endpoint_;  ///< The id of the controller's actor, as it is written.
};

}  // namespace troupe::test::linking
