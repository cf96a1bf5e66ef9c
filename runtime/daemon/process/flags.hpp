#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

/// The daemon's command line. What it leaves unsaid about the node is measured.
struct Flags {
  std::optional<std::string> config_file;  ///< Absolute.
  std::optional<std::string> name;
  std::optional<int64_t> cpus;  ///< Whole CPUs.
  std::optional<int64_t> memory_bytes;
  std::optional<int64_t> gpus;
  std::vector<std::string> gpu_types;  ///< As in NodeFacts.
  std::vector<std::string> features;
  bool no_node = false;
  std::string log_level = "info";
  std::optional<std::string> listen;  ///< ADDR:PORT, like each of `join`.
  std::optional<Duration> certificate_lifetime;
  std::optional<std::string> store;  ///< A URL, which may hold a password.
  std::optional<Duration> lease_time;
  std::optional<Duration> keep_history;  ///< Unset: for ever.
  std::vector<std::string> join;
  std::optional<std::string> token_file;  ///< Absolute.
  std::optional<std::string> http;        ///< ADDR:PORT
  std::optional<std::string> http_cert;   ///< Absolute, like `http_key`.
  std::optional<std::string> http_key;
  TROUPE_RECORD(Flags, config_file, name, cpus, memory_bytes, gpus, features, no_node, log_level,
                listen, certificate_lifetime, join, token_file, gpu_types, http, http_cert,
                http_key, store, lease_time, keep_history)

  // These two belong to one start, and are not remembered.
  bool background = false;
  std::optional<int> notify_fd;
};

/// Empty after printing the help or the version. Throws std::runtime_error for bad flags. With no
/// flags but --background and --notify-fd, the rest are those that the home remembers.
std::optional<Flags> parse_flags(int argc, char** argv, const Home& home);

/// Replaces the home's flags atomically, or throws. It writes nothing if they are unchanged, so a
/// daemon can restart on a full disk.
void remember_flags(const Flags& flags, const Home& home);

}  // namespace troupe
