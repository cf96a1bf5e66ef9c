// The requests that manage nodes, tokens and the configuration.

#include "config/cluster_check.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "runtime/extensions/library/stamp.hpp"
#include "runtime/gateway/actor/gateway_actor.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe {
namespace {

std::optional<std::string> fault_in(const node_command::Any& command) {
  if (const auto* drain = std::get_if<node_command::Drain>(&command)) {
    if (drain->reason.size() > limits::name_bytes) {
      return "a reason may have at most " + std::to_string(limits::name_bytes) + " bytes";
    }
    const auto deadline = drain->deadline.value_or(Duration{});
    if (deadline < Duration{} || deadline > limits::longest_duration) {
      return "a deadline must be between 0 and 100 years";
    }
  }
  const auto* level = std::get_if<node_command::SetLogLevel>(&command);
  if (level == nullptr || enum_named<LogLevel>(level->level)) return std::nullopt;
  return "'" + level->level + "' is no log level; use debug, info, warning or error";
}

}  // namespace

void GatewayActor::serve(api::ActOnNode& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("manage nodes"));
  if (auto fault = fault_in(request.command)) {
    return caller.reply(Refusal{RefusalKind::invalid, std::move(*fault)});
  }
  if (!knows_node(request.node, caller)) return;
  const auto pass_on = [this, request, caller] {
    relay(at::node(request.node), CommandNode{caller.user.name, request.command}, caller.reply);
  };
  if (std::holds_alternative<node_command::Remove>(request.command)) {
    return ask_for(caller, at::listings(), FindJobs{{.node = request.node}},
                   [pass_on, caller](api::JobPage& page) {
                     if (page.jobs.empty() && !page.next) return pass_on();
                     caller.reply(Refusal{RefusalKind::wrong_state,
                                          "it still has jobs; wait for them, or revoke it first"});
                   });
  }
  if (!std::holds_alternative<node_command::Revoke>(request.command)) return pass_on();
  if (request.node == daemon().node) {
    return caller.reply(Refusal{RefusalKind::invalid,
                                "node " + request.node + " is the controller's own; drain it"});
  }
  ask_for(caller, at::authority(), RevokeNode{request.node}, [pass_on](api::Done&) { pass_on(); });
}

void GatewayActor::serve(api::IssueToken& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("make a token"));
  relay(at::authority(), NewToken{std::move(request)}, caller.reply);
}

void GatewayActor::serve(api::ApplyConfig& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("change the configuration"));
  if (auto fault = config::fault_in(request.config)) {
    return caller.reply(Refusal{RefusalKind::invalid, std::move(*fault)});
  }
  for (const auto& [key, path] : config::programs_of(request.config)) {
    if (const auto exposure = daemon().uid == 0 ? exposure_of(path) : std::nullopt) {
      return caller.reply(
          Refusal{RefusalKind::forbidden, "another user could replace " + path + ": " + *exposure});
    }
  }
  if (const auto fault = hosting::first_library_fault(request.config, daemon().uid == 0)) {
    return caller.reply(
        Refusal{RefusalKind::invalid, "extension " + fault->extension + ": " + fault->problem});
  }
  log(LogLevel::info, "a configuration from " + caller.user.name);
  const bool has_extensions = !request.config.extensions.empty() || !config()->extensions.empty();
  ask_for(caller, at::configuration(),
          Configure{std::make_shared<const ClusterConfig>(std::move(request.config))},
          [this, caller, has_extensions](api::Done& applied) {
            if (!has_extensions) return caller.reply(applied);
            ask_for(caller, at::extensions(), Probe{}, [caller, applied](api::Done& troubles) {
              caller.reply(troubles.note.empty() ? applied : troubles);
            });
          });
}

}  // namespace troupe
