#pragma once

// Checks of this machine's files, with the rights of the caller, who is or would be the daemon.

#include "protocol/records/cluster_config.hpp"
#include "runtime/checkup/checkup.hpp"
#include "runtime/posix/home.hpp"

namespace troupe::checkup {

/// What the home remembers of its daemon's flags. Empty if that cannot be read.
struct RememberedFlags {
  std::optional<std::string> config_file;
  std::optional<std::string> token_file;
  std::optional<std::string> store;
  std::optional<std::string> http_cert;
  std::optional<std::string> http_key;
  bool no_node = false;
  TROUPE_RECORD(RememberedFlags, config_file, token_file, store, http_cert, http_key, no_node)

  static RememberedFlags in(const Home& home);
};

/// Who can reach and change the home, its secrets and the files that its flags name.
void check_permissions(const Home& home, Findings& findings);

/// The room on the disk that holds the home, or would.
void check_disk(const Home& home, Findings& findings);

/// That the programs which a daemon needs are in `folder`, and safe from other users.
void check_programs(const std::string& folder, Findings& findings);

/// The hooks and power programs that a controller runs, and those that a node does.
void check_controller_hooks(const ClusterConfig& config, Findings& findings);
void check_node_hooks(const ClusterConfig& config, Findings& findings);

/// A node's certificate, which should have been renewed after a third of its life.
void check_certificate(Instant issued_at, Instant expires_at, Instant now, Findings& findings);
/// That of --http-cert, which the site renews.
void check_http_certificate(const std::string& path, Instant issued_at, Instant expires_at,
                            Instant now, Findings& findings);

}  // namespace troupe::checkup
