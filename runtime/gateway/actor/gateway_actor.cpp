#include "runtime/gateway/actor/gateway_actor.hpp"

#include "actors/core/spawn.hpp"

namespace troupe {

void GatewayActor::serve_for_cluster(api::Request& request, const Caller& caller) {
  std::visit([&](auto& held) { serve(held, caller); }, request);
}

void GatewayActor::serve_elsewhere(const std::optional<std::string>& node, api::Request& request,
                                   const Caller& caller) {
  if (knows_node(node.value(), caller)) forward(at::node(*node), request, caller);
}

bool GatewayActor::knows_node(const std::string& name, const Caller& caller) const {
  if (context().directory.vitals(at::node(name).path)) return true;
  const auto nodes = context().directory.vitals(at::nodes().path);
  const bool are_loaded = nodes && nodes->summary().state == "supervising";
  caller.reply(are_loaded ? Refusal{RefusalKind::not_found,
                                    "there is no node '" + name + "'; see `troupe nodes`"}
                          : restarting());
  return false;
}

ChildSpec gateway_actor(DaemonFacts daemon) {
  return {at::controller_desk().path, "gateway", [daemon = std::move(daemon)](Birth birth) {
            return spawn<GatewayActor>(std::move(birth), daemon);
          }};
}

}  // namespace troupe
