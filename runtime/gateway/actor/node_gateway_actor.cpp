#include "actors/core/spawn.hpp"
#include "runtime/gateway/actor/desk.hpp"

namespace troupe {
namespace {

class NodeGatewayActor : public Desk {
 public:
  using Handle = Interface<Takes<Call>, Answers<RemoteCall>>;

  NodeGatewayActor(Birth birth, DaemonFacts daemon)
      : Desk{std::move(birth), std::move(daemon), false} {}

 private:
  void serve_for_cluster(api::Request& request, const Caller& caller) override {
    forward(Address<DeskHandle>{at::uplink(daemon().node.value()).path}, request, caller);
  }

  void serve_elsewhere(const std::optional<std::string>&, api::Request& request,
                       const Caller& caller) override {
    serve_for_cluster(request, caller);
  }
};

}  // namespace

ChildSpec node_gateway_actor(DaemonFacts daemon) {
  auto path = at::node_desk(daemon.node.value()).path;
  return {std::move(path), "gateway", [daemon = std::move(daemon)](Birth birth) {
            return spawn<NodeGatewayActor>(std::move(birth), daemon);
          }};
}

}  // namespace troupe
