#pragma once

#include "runtime/gateway/actor/gateway.hpp"

namespace troupe {

class GatewayActor : public Actor {
 public:
  using Handle = GatewayHandle;

  GatewayActor(Birth birth, DaemonFacts daemon)
      : Actor{std::move(birth)}, daemon_{std::move(daemon)} {}

  void on(Call& call);
  void on(JobNews& news);

 private:
  struct Caller {
    User user;
    bool is_admin = false;
    Reply reply;

    bool may_control(const Job& job) const { return is_admin || job.owner.uid == user.uid; }
  };

  struct Awaiting {
    api::AwaitJob request;
    Caller caller;
  };
  /// By when each must be answered.
  using AwaitingByTime = std::multimap<SteadyTime, Awaiting>;

  void start() override { enter("serving"); }
  StatusFields status() const override { return {{"awaiting", std::ssize(awaiting_)}}; }

  /// Calls `then` with the value of the Result, or gives the caller the refusal.
  template <class Handle, class M, class Then>
  void ask_for(const Caller& caller, const Address<Handle>& to, M message, Then then) {
    ask(
        to, std::move(message),
        [reply = caller.reply, then = std::move(then)](typename M::Answer& result) mutable {
          const auto* refusal = std::get_if<Refusal>(&result);
          refusal != nullptr ? reply(*refusal) : then(std::get<0>(result));
        },
        [reply = caller.reply] { reply(restarting()); });
  }

  // changes.cpp
  void serve(api::Submit& request, const Caller& caller);
  void serve(api::Act& request, const Caller& caller);
  void serve(api::CancelAll& request, const Caller& caller);
  void admit(const std::shared_ptr<api::Submit>& request, const Caller& caller);
  void vet_update(const Job& job, Act act, const Caller& caller);

  // queries.cpp
  void serve(api::ListJobs& request, const Caller& caller);
  void serve(api::ShowJob& request, const Caller& caller);
  void serve(api::ListEvents& request, const Caller& caller);
  void serve(api::ReadOutput& request, const Caller& caller);
  void serve(api::ListNodes& request, const Caller& caller);
  void explain_all(std::vector<api::JobView> views,
                   const std::function<void(std::vector<api::JobView>&)>& then);

  // awaiting.cpp
  void serve(api::AwaitJob& request, const Caller& caller);
  void on_deadline(std::string_view name) override;
  void wake(const JobRef& first, const JobRef& last,
            const std::function<bool(const Awaiting&)>& is_due);

  // gateway_actor.cpp
  void serve(api::Ping& request, const Caller& caller);
  void serve(api::Shutdown& request, const Caller& caller);
  void serve(api::ListActors& request, const Caller& caller);
  void serve(api::ShowActor& request, const Caller& caller);
  void serve(api::CrashActor& request, const Caller& caller);

  DaemonFacts daemon_;
  AwaitingByTime awaiting_;
  std::multimap<JobRef, AwaitingByTime::iterator> awaiting_by_job_;
};

Refusal only_admins_may(std::string_view deed);

}  // namespace troupe
