#pragma once

#include "runtime/gateway/actor/gateway.hpp"

namespace troupe {

struct Caller {
  User user;
  bool is_admin = false;
  Reply reply;
  bool is_extension = false;

  bool may_control(const Job& job) const { return is_admin || job.owner.uid == user.uid; }
};

bool is_admin(const User& user, const DaemonFacts& daemon, const ClusterConfig& config);
Refusal only_admins_may(std::string_view deed);

/// What every daemon's gateway does: it tells who is calling, and answers for its own process,
/// its own actors and the steps on its own node.
class Desk : public Actor {
 public:
  Desk(Birth birth, DaemonFacts daemon, bool is_controller)
      : Actor{std::move(birth)}, daemon_{std::move(daemon)}, is_controller_{is_controller} {}

  void on(Call& call);
  void on(RemoteCall& call, const Answer<api::Response>& answer);

 protected:
  /// A request that is not about this daemon itself.
  virtual void serve_for_cluster(api::Request& request, const Caller& caller) = 0;
  /// A request about the actors of another daemon: that of a node, or else the controller.
  virtual void serve_elsewhere(const std::optional<std::string>& node, api::Request& request,
                               const Caller& caller) = 0;

  template <class Handle>
  void forward(const Address<Handle>& to, api::Request& request, const Caller& caller) {
    ask(
        to, RemoteCall{caller.user, std::move(request)},
        [reply = caller.reply](const api::Response& response) { reply(response); },
        [reply = caller.reply] { reply(restarting()); }, patience + patience / 4);
  }

  const DaemonFacts& daemon() const { return daemon_; }

 private:
  void start() override { enter("serving"); }

  bool is_local(const std::optional<std::string>& node) const {
    return node ? node == daemon_.node : is_controller_;
  }
  void shut_down(const Caller& caller);
  void deliver(Delivery& delivery, const Caller& caller);
  void show_actor(const std::string& path, const Caller& caller);
  void trace_actor(const api::TraceActor& request, const Caller& caller);
  void call_extension(api::CallExtension& request, const Caller& caller);
  void crash_actor(const std::string& path, const Caller& caller);

  DaemonFacts daemon_;
  bool is_controller_;
};

}  // namespace troupe
