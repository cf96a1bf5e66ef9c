#pragma once

#include <functional>

#include "runtime/link/transport/approach.hpp"
#include "runtime/link/transport/epoch_memory.hpp"
#include "runtime/link/trust/identity.hpp"

namespace troupe::link {

struct JoinSettings {
  std::vector<HostPort> controllers;
  std::string node;
  std::string identity_file;
  std::optional<std::string> token_file;
  std::string epoch_file;
  /// In place of a token file, for a daemon that can make its own tokens.
  std::function<Invitation()> invite;
  /// Another controller may take over at any time, so none is waited for long.
  bool has_standbys = false;
};

/// A node's way to its cluster: it enrols, keeps the certificate and connects with it. Its calls
/// block, and are for one thread at a time.
class Dialer {
 public:
  /// Reads the identity file, or throws.
  explicit Dialer(JoinSettings settings);

  const JoinSettings& settings() const { return settings_; }
  /// Whether it lacks a certificate for its name, from the cluster that the token is of.
  bool needs_enrolment() const;
  bool has_certificate() const { return identity_.has_value(); }
  /// Tries each controller once. Throws JoinError.
  void enrol(const Alarm& cancelled);

  // These need a certificate.
  const std::string& cluster() const { return identity().cluster; }
  /// Tries each controller once, and enrols again if the certificate is refused. It refuses a
  /// controller of an older epoch than it has seen. Throws JoinError.
  TlsStream connect(const Alarm& cancelled);
  /// Takes a renewed certificate. Throws if it is not this node's, or could not be written.
  void keep(const std::string& certificate);

 private:
  const Identity& identity() const;
  Invitation invitation() const;
  void enrol_with(const Invitation& invitation, const Alarm& cancelled);
  Reception approach_any(const Credentials& own, const std::string& authority,
                         const std::string& token, const Alarm& cancelled);

  JoinSettings settings_;
  std::string instance_;
  std::optional<Identity> identity_;
  std::string earlier_name_;  ///< Of a certificate in the home that is for another name.
  /// Kept between tries, so that the controller knows a repeat whose first answer was lost.
  std::optional<Credentials> applicant_;
  EpochMemory epochs_;
  size_t first_choice_ = 0;
};

}  // namespace troupe::link
