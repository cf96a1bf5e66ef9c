#include "runtime/cli/commands.hpp"
#include "runtime/cli/doctor/examination.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"

namespace troupe::cli {
namespace {

/// Brief, since it is run when things are broken, and one dead node must not hold up the rest.
client::Patience doctors_patience() {
  return {.answer = std::chrono::seconds{5}, .retries = std::chrono::milliseconds{200}};
}

std::optional<api::DaemonInfo> greet_daemon(client::Client& client, doctor::Diagnosis& diagnosis) {
  const auto report = [&](const std::string& message, const char* remedy) {
    diagnosis.add({}, {doctor::Severity::problem, "daemon", message, remedy});
  };
  try {
    return client.call(api::Ping{});
  } catch (const client::NoDaemon&) {
    report("no daemon serves " + client.home().path,
           "start one with `troupe up`, or `systemctl start troupe-controller` or `troupe-node`; "
           "or set TROUPE_HOME to a running cluster's");
  } catch (const client::Unanswered& error) {
    report(error.what(), "kill the daemon and start it again; running jobs go on");
  } catch (const std::runtime_error& error) {
    const auto* refusal = dynamic_cast<const client::Refused*>(&error);
    report(
        error.what(),
        refusal != nullptr && refusal->kind == RefusalKind::unavailable
            ? "wait, since a long queue takes a while to load; if this lasts, read the daemon's log"
            : "have the daemon's own user run `troupe doctor`");
  }
  return std::nullopt;
}

}  // namespace

int commands::doctor(const Invocation& call) {
  bool json = false;
  Grammar{call}
      .json(json)
      .note(
          "It checks permissions, cgroups, clocks, certificates, hooks, disks, versions and "
          "nodes,\n"
          "on every machine of the cluster; without a daemon, on this one. It changes nothing.\n"
          "The exit code is 1 if it finds a problem, and 0 if at most warnings.")
      .parse();

  client::Client client{home_to_call(), doctors_patience()};
  doctor::Diagnosis diagnosis;
  if (const auto daemon = greet_daemon(client, diagnosis)) {
    doctor::examine_cluster(client, *daemon, diagnosis);
    doctor::examine_if_standby(client.home(), *daemon, diagnosis);
  } else {
    doctor::examine_idle_machine(client.home(), diagnosis);
  }
  const auto report = diagnosis.report(client.home().path);
  json ? print_json(report) : print(report.text());
  return report.ok ? 0 : 1;
}

}  // namespace troupe::cli
