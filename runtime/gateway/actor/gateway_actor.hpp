#pragma once

#include "runtime/gateway/actor/desk.hpp"
#include "runtime/gateway/socket/turns.hpp"

namespace troupe {

class GatewayActor : public Desk {
 public:
  using Handle = Interface<Takes<Call>, Answers<RemoteCall>, Takes<JobNews>>;

  GatewayActor(Birth birth, DaemonFacts daemon) : Desk{std::move(birth), std::move(daemon), true} {}

  using Desk::on;
  void on(JobNews& news);

 private:
  using Warnings = std::vector<std::string>;

  struct Awaiting {
    api::AwaitJob request;
    Caller caller;
  };
  /// By when each must be answered.
  using AwaitingByTime = std::multimap<SteadyTime, Awaiting>;

  struct AwaitingStep {
    api::AwaitStep request;
    Caller caller;
    SteadyTime due;
  };
  using AwaitingSteps = std::vector<AwaitingStep>;

  /// All who wait for steps of one job.
  struct StepWatch {
    AwaitingSteps waiting;  ///< But for those whom the read under way serves.
    bool is_reading = false;
    bool is_outdated = false;  ///< Another read must follow that one.
  };

  /// Also bounds the delay if a watch is lost with a restart of the jobs' supervisor.
  static constexpr Duration longest_await = std::chrono::seconds{3};
  static constexpr std::string_view step_sweep = "answer awaiting steps";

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

  // submitting.cpp
  void serve(api::Submit& request, const Caller& caller);
  void submit_for_another(api::Submit& request, const Caller& caller);
  /// Like `ask_for`, but a refusal goes through `turn_down`.
  template <class Peer, class M, class Then>
  void ask_about(const std::shared_ptr<api::Submit>& request, const Caller& caller,
                 const Address<Peer>& to, M message, Then then);
  void turn_down(const api::Submit& request, const Refusal& refusal, const Caller& caller);
  void filter(const std::shared_ptr<api::Submit>& request, const Warnings& warnings,
              const Caller& caller);
  void resolve(const std::shared_ptr<api::Submit>& request, Warnings warnings,
               const Caller& caller);
  void admit(const std::shared_ptr<api::Submit>& request, const Warnings& warnings,
             const Caller& caller);

  // acting.cpp
  void serve(api::Act& request, const Caller& caller);
  void serve(api::CancelAll& request, const Caller& caller);
  void cancel_on_node(const api::ListJobs& filter, const Caller& caller);
  void start_step_in_group(const Job& job, const Act& act, const Caller& caller);
  void show_update_to_site(const Job& job, const Act& act, const Caller& caller);
  void vet_update(const Job& job, Act act, const Caller& caller);

  // queries.cpp
  void serve(api::ListJobs& request, const Caller& caller);
  void serve(api::ShowJob& request, const Caller& caller);
  void serve(api::ListEvents& request, const Caller& caller);
  void serve(api::ReadOutput& request, const Caller& caller);
  void serve(api::ReadFolder& request, const Caller& caller);
  void serve(api::ListNodes& request, const Caller& caller);
  void serve(api::ShowUsage& request, const Caller& caller);
  void list_in_turn(const api::ListJobs& request, const Reply& reply);
  void explain_all(api::JobPage page, ExplainQueued::Depth depth,
                   const std::function<void(api::JobPage&)>& then);

  // watching.cpp
  void serve(api::FollowEvents& request, const Caller& caller);
  void serve(api::ShowMetrics& request, const Caller& caller);
  void serve(api::ListEvaluations& request, const Caller& caller);

  // Other actors decide these.
  template <class Handle, class Request>
  void pass_to(const Address<Handle>& to, Request& request, const Caller& caller) {
    relay(to, OnBehalf<Request>{caller.user, caller.is_admin, std::move(request)}, caller.reply);
  }
  void serve(api::Authenticate& it, const Caller& caller) { pass_to(at::users(), it, caller); }
  void serve(api::CreateBearer& it, const Caller& caller) { pass_to(at::users(), it, caller); }
  void serve(api::ListBearers& it, const Caller& caller) { pass_to(at::users(), it, caller); }
  void serve(api::RevokeBearer& it, const Caller& caller) { pass_to(at::users(), it, caller); }
  void serve(api::SaveRegistration& it, const Caller& caller) {
    pass_to(at::registry(), it, caller);
  }
  void serve(api::ListRegistrations& it, const Caller& caller) {
    pass_to(at::registry(), it, caller);
  }
  void serve(api::ReadSource& it, const Caller& caller) { pass_to(at::registry(), it, caller); }

  // awaiting.cpp
  void serve(api::AwaitJob& request, const Caller& caller);
  void on_deadline(std::string_view name) override;
  void wake(const JobRef& first, const JobRef& last,
            const std::function<bool(const Awaiting&)>& is_due);

  // awaiting_steps.cpp
  void serve(api::AwaitStep& request, const Caller& caller);
  /// Reads the job anew, if anybody waits for a step of it.
  void read_steps(const JobRef& job);
  void on_steps(const JobRef& job, AwaitingSteps& served, const Result<api::JobView>& result);
  void search_events(JobId job, uint64_t after, const std::shared_ptr<AwaitingSteps>& missing);
  void sweep_steps();

  // administration.cpp
  void serve(api::ActOnNode& request, const Caller& caller);
  void serve(api::IssueToken& request, const Caller& caller);
  void serve(api::ApplyConfig& request, const Caller& caller);

  // gateway_actor.cpp
  void serve_for_cluster(api::Request& request, const Caller& caller) override;
  void serve_elsewhere(const std::optional<std::string>& node, api::Request& request,
                       const Caller& caller) override;
  /// If not, the caller is told.
  bool knows_node(const std::string& name, const Caller& caller) const;

  // The desk has answered these.
  void serve(api::Ping&, const Caller&) {}
  void serve(api::Shutdown&, const Caller&) {}
  void serve(api::ListActors&, const Caller&) {}
  void serve(api::ShowActor&, const Caller&) {}
  void serve(api::TraceActor&, const Caller&) {}
  void serve(api::CallExtension&, const Caller&) {}
  void serve(api::CrashActor&, const Caller&) {}
  void serve(api::Exchange&, const Caller&) {}

  /// One is read while another is sent. More would only queue ahead of this actor's other work.
  Turns listings_{2};
  AwaitingByTime awaiting_;
  std::multimap<JobRef, AwaitingByTime::iterator> awaiting_by_job_;
  std::map<JobRef, StepWatch> step_watches_;
};

}  // namespace troupe
