#include "runtime/daemon/process/flags.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>

#include "config/gpu_list.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "protocol/records/version.hpp"
#include "runtime/daemon/process/last_flags.hpp"
#include "runtime/daemon/process/store_flags.hpp"
#include "runtime/link/transport/sockets.hpp"
#include "runtime/link/trust/names.hpp"
#include "runtime/link/trust/token.hpp"
#include "runtime/posix/url_secrets.hpp"

namespace troupe {
namespace {

constexpr int64_t max_cpus = 1'000'000;
constexpr size_t max_controllers = 16;
constexpr Duration shortest_certificate_lifetime = std::chrono::seconds{5};

int64_t read_count(const std::string& text, int64_t most) {
  const auto count = parse_number<int64_t>(text);
  if (count && *count >= 0 && *count <= most) return *count;
  throw config::InputError{"'" + printable(text) + "' is not a whole number from 0 to " +
                           std::to_string(most)};
}

std::string read_name(const std::string& text, std::string_view punctuation) {
  if (const auto fault = link::name_fault(text, punctuation)) throw config::InputError{*fault};
  return text;
}

std::vector<std::string> read_features(const std::string& text) {
  std::vector<std::string> features;
  for (const auto& feature : CLI::detail::split(text, ',')) {
    if (!feature.empty()) features.push_back(read_name(feature, "-_.:=+"));
  }
  return features;
}

void read_gpus(const std::string& text, Flags& flags) {
  auto list = config::parse_gpu_list(text);
  flags.gpus = list.count;
  flags.gpu_types = std::move(list.types);
}

std::string read_path(const std::string& text) {
  if (text.empty()) throw config::InputError{"the path is empty"};
  return std::filesystem::absolute(text);
}

std::string read_token_path(const std::string& text) {
  if (!text.starts_with(link::token_prefix)) return read_path(text);
  throw config::InputError{
      "give the path of a file that holds the token, not the token itself, which other users could "
      "read in the list of processes"};
}

std::vector<std::string> read_controllers(const std::string& text) {
  std::vector<std::string> controllers;
  for (const auto& each : CLI::detail::split(text, ',')) {
    controllers.push_back(link::HostPort::parse(each).text());
  }
  if (controllers.size() <= max_controllers) return controllers;
  throw config::InputError{"give at most " + std::to_string(max_controllers) + " addresses"};
}

Duration read_certificate_lifetime(const std::string& text) {
  const auto lifetime = config::parse_duration(text);
  if (lifetime >= shortest_certificate_lifetime) return lifetime;
  throw config::InputError{"must be at least " + to_text(shortest_certificate_lifetime)};
}

std::string read_log_level(const std::string& text) {
  const std::vector<std::string> levels{"trace", "debug", "info", "warning", "error", "off"};
  if (text == "warn") return text;
  if (std::ranges::find(levels, text) != levels.end()) return text;
  throw config::InputError{"'" + printable(text) + "' is not one of " + join(levels, ", ")};
}

void declare(CLI::App& app, Flags& flags) {
  using Text = const std::string&;
  const auto option = [&](Text name, Text value, Text help, const std::function<void(Text)>& read) {
    const auto read_or_blame = [name, read](Text text) {
      try {
        read(text);
      } catch (const config::InputError& error) {
        throw std::runtime_error{name + ": " + cut_at_url(error.what())};
      }
    };
    return app.add_option_function<std::string>(name, read_or_blame, help)->type_name(value);
  };
  app.set_version_flag("--version", "trouped " + std::string{product_version()});
  option("--config", "FILE", "The cluster's configuration",
         [&](Text text) { flags.config_file = read_path(text); });
  option("--name", "NAME", "This node's name (default: the home's last one, else the host's)",
         [&](Text text) { flags.name = read_name(text, "-_."); });
  option("--cpus", "N", "CPUs to offer; 0 makes a login node (default: measured)",
         [&](Text text) { flags.cpus = read_count(text, max_cpus); });
  option("--memory", "SIZE", "Memory to offer, like 32G (default: measured)",
         [&](Text text) { flags.memory_bytes = config::parse_size(text); });
  option("--gpus", "N|TYPE:N,...", "GPUs to offer, like 4 or a100:2,v100:2 (default: measured)",
         [&](Text text) { read_gpus(text, flags); });
  option("--features", "A,B", "What jobs can ask of this node with --constraint",
         [&](Text text) { flags.features = read_features(text); });
  app.add_flag_callback(
      "--no-node", [&] { flags.no_node = true; }, "Be a controller only");
  option("--listen", "ADDR:PORT", "Accept nodes",
         [&](Text text) { flags.listen = link::HostPort::parse(text).text(); });
  option("--certificate-lifetime", "TIME",
         "Of the nodes' certificates, which renew themselves (default: 365d)",
         [&](Text text) { flags.certificate_lifetime = read_certificate_lifetime(text); });
  option("--store", "URL", "Keep the state in PostgreSQL; further controllers there stand by",
         [&](Text text) { flags.store = read_store_url(text); });
  option("--store-fd", "N", "Read the URL for --store from this descriptor", [&](Text text) {
    flags.store = read_store_url(Fd{static_cast<int>(read_count(text, INT32_MAX))});
  });
  option("--lease-time", "TIME", "How long a silent controller stays the active one (default: 5s)",
         [&](Text text) { flags.lease_time = read_lease_time(text); });
  option("--keep-history", "TIME", "Purge jobs that ended longer ago, like 90d (default: forever)",
         [&](Text text) { flags.keep_history = read_history_time(text); });
  option("--join", "ADDR:PORT,...", "Be a node of the cluster whose controller listens there",
         [&](Text text) { flags.join = read_controllers(text); });
  option("--token-file", "FILE",
         "Holds what `troupe node token` printed; needed to join for the first time",
         [&](Text text) { flags.token_file = read_token_path(text); });
  option("--http", "ADDR:PORT", "Serve the HTTP API; off loopback it needs the next two",
         [&](Text text) { flags.http = link::HostPort::parse(text).text(); });
  option("--http-cert", "FILE", "Its TLS certificate and chain, in PEM; read again when it changes",
         [&](Text text) { flags.http_cert = read_path(text); });
  option("--http-key", "FILE", "That certificate's private key, in PEM",
         [&](Text text) { flags.http_key = read_path(text); });
  option("--log-level", "LEVEL", "trace, debug, info (the default), warning, error or off",
         [&](Text text) { flags.log_level = read_log_level(text); });
  app.add_flag_callback(
      "--background", [&] { flags.background = true; }, "Log to a file in the home, not to stderr");
  option("--notify-fd", "N", "Write \"ready\", or what went wrong, to this descriptor",
         [&](Text text) { flags.notify_fd = static_cast<int>(read_count(text, INT32_MAX)); });
}

void refuse_contradictions(const Flags& flags) {
  const auto refuse_if = [](bool contradicts, const char* message) {
    if (contradicts) throw std::runtime_error{message};
  };
  const bool joins = !flags.join.empty();
  refuse_if(joins && flags.config_file,
            "--config cannot go with --join: a node gets its configuration from the controller");
  refuse_if(joins && flags.no_node,
            "--no-node cannot go with --join; for a login node, give --cpus 0");
  refuse_if(joins && flags.listen,
            "--listen cannot go with --join: only a controller accepts nodes");
  refuse_if(joins && flags.store, "--store cannot go with --join: only a controller has a store");
  refuse_if(joins && flags.keep_history,
            "--keep-history cannot go with --join: only a controller has a store");
  refuse_if(!flags.store && flags.lease_time, "--lease-time needs --store URL");
  refuse_if(!joins && flags.token_file, "--token-file needs --join ADDR:PORT");
  refuse_if(flags.http_cert.has_value() != flags.http_key.has_value(),
            "--http-cert and --http-key need each other");
  refuse_if(!flags.http && flags.http_cert, "--http-cert needs --http ADDR:PORT");
  refuse_if(!flags.listen && flags.certificate_lifetime,
            "--certificate-lifetime needs --listen ADDR:PORT");
}

/// The home's own store is then empty, or as it was before the move: its ids would be used again,
/// and its pending jobs run again.
void refuse_to_forget_the_store(const Flags& given, const Home& home) {
  if (given.store || !given.join.empty()) return;
  try {
    if (!last_flags(home).store) return;
  } catch (const std::runtime_error&) {
    return;  // Giving the flags again is how that file is mended.
  }
  throw std::runtime_error{
      "this home's last daemon kept its state in PostgreSQL, and flags replace all the last ones; "
      "give --store again, or to leave that database, first remove " +
      printable(home.flags_file())};
}

bool says_only_how_to_start(const CLI::App& app) {
  return std::ranges::all_of(app.parse_order(), [](const CLI::Option* option) {
    return option->check_lname("background") || option->check_lname("notify-fd");
  });
}

}  // namespace

std::optional<Flags> parse_flags(int argc, char** argv, const Home& home) {
  CLI::App app{
      "Troupe's daemon. Its state is in TROUPE_HOME. Without flags, it uses its last ones.",
      "trouped"};
  app.option_defaults()->take_last();
  Flags given;
  declare(app, given);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error{printable(cut_at_url(error.what())) + "; see `trouped --help`"};
  }
  refuse_contradictions(given);
  if (!says_only_how_to_start(app)) {
    refuse_to_forget_the_store(given, home);
    return given;
  }
  auto flags = last_flags(home);
  flags.background = given.background;
  flags.notify_fd = given.notify_fd;
  return flags;
}

}  // namespace troupe
