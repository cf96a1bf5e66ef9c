// Has every role but power, and misbehaves on request: by a job's name, or by a call.

#include <unistd.h>

#include <fstream>
#include <troupe/extension.hpp>

using namespace troupe::ext;

class Probe : public Extension {
 public:
  using Extension::Extension;

 private:
  void on_job_event(const JobEvent& event) override {
    if (event.kind != "ended") return;
    append("ended", event.job);
    if (::access(poison_.c_str(), F_OK) == 0) throw std::runtime_error{"poisoned"};
  }

  void on_node_event(const NodeEvent& event) override {
    host.state().set(event.node, event.intent);
  }

  void on_submit(Submission& job) override {
    misbehave(job.terms.name, "submit");
    if (job.terms.name == "boxed") job.terms.executor = host.name();
    if (job.terms.name == "absurd") job.terms.memory = -1;
    if (job.terms.retries <= 3) return;
    job.terms.retries = 3;
    job.warnings.emplace_back("three retries must do");
  }

  Words on_launch(const Launch& launch) override {
    misbehave(launch.terms.name, "launch");
    const auto step = launch.step ? '.' + std::to_string(*launch.step) : "";
    return {"env", "WRAPPED=" + launch.job + step + '@' + host.node() + launch.task_config};
  }

  Reply on_call(const Call& call) override {
    const auto& words = call.arguments;
    const auto& verb = words.at(0);
    misbehave(verb, "call");
    if (verb == "who")
      return call.user + (call.is_admin ? " admin on " : " user on ") + host.node();
    if (verb == "get") return host.state().get(words.at(1)).value_or("unset");
    if (verb == "setting") return host.settings().text(words.at(1));
    if (verb == "submit")
      return host.submit({.user = call.user, .terms{.name = "refuse-submit"}, .command{"true"}});
    if (verb == "cancel") host.cancel(words.at(1));
    if (verb == "timer") host.set_timer(words.at(1), std::chrono::milliseconds{20});
    if (verb == "mark-and-hang") {
      std::ofstream{words.at(1), std::ios::app} << "called\n";
      misbehave("hang-call", "call");
    }
    if (verb == "no-timer") {
      host.set_timer(words.at(1), std::chrono::milliseconds{1});
      host.cancel_timer(words.at(1));
    }
    if (verb == "set") host.state().set(words.at(1), words.at(2));
    if (verb == "set" && words.size() > 3) misbehave(words[3], "call");
    return {words.back(), verb == "exit" ? 7 : 0};
  }

  void on_timer(const std::string& name) override { append("timers", name); }

  void append(const std::string& key, const std::string& word) {
    const auto before = host.state().get(key);
    host.state().set(key, before ? *before + ' ' + word : word);
  }

  static void misbehave(const std::string& wish, const std::string& place) {
    if (wish == "refuse-" + place) throw Refusal{"not that \x1b one"};
    if (wish == "away-" + place) throw Unavailable{"the server is away"};
    if (wish == "throw-" + place) throw std::runtime_error{"boom"};
    while (wish == "hang-" + place) ::pause();
  }

  std::string poison_ = host.settings().text("poison", "/nonexistent");
  int64_t number_ = host.settings().integer("number", 0);
};

TROUPE_EXTENSION(Probe)
