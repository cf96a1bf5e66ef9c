#include "protocol/records/version.hpp"
#include "runtime/cli/doctor/examination.hpp"
#include "runtime/cli/doctor/judgement.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::cli::doctor {
namespace {

constexpr uint32_t most_faulty_actors = 20;

/// A node has only the controllers' words for why they turn it away.
const char* remedy_for(std::string_view lack_of_controller) {
  if (lack_of_controller.find("cannot reach the database") != std::string_view::npos) {
    return "bring the database back, or the way to it, and a controller takes over by itself; "
           "running jobs go on";
  }
  return "run `troupe doctor` on the controller; if it is up, check the addresses in --join and "
         "--listen, and the network between them";
}

class ClusterExamination {
 public:
  ClusterExamination(client::Client& client, Diagnosis& diagnosis)
      : client_{client}, diagnosis_{diagnosis} {}

  void run(const api::DaemonInfo& daemon) {
    if (daemon.version != product_version()) {
      diagnosis_.add({}, {Severity::warning, "version",
                          "this command is of Troupe " + std::string{product_version()} +
                              ", and this machine's daemon of " + daemon.version,
                          "restart the daemon from the same installation; running jobs go on"});
    }
    const auto nodes = list_nodes();
    if (!nodes) {
      if (daemon.node) examine({daemon.node});
      return;
    }
    const auto controller = examine({.is_controller = true});
    for (const auto& node : *nodes) {
      const Site site{node.record.facts.name};
      diagnosis_.add_all(site, troubles_of(node));
      if (node.liveness != Liveness::responding && site.node != daemon.node) continue;
      const auto reading = examine(site);
      if (reading && controller) diagnosis_.add_all(site, skew_between(*reading, *controller));
    }
  }

 private:
  std::optional<std::vector<NodeStatus>> list_nodes() {
    try {
      return client_.call(api::ListNodes{}).nodes;
    } catch (const std::runtime_error& error) {
      diagnosis_.add({}, {Severity::problem, "controller", error.what(), remedy_for(error.what())});
      return std::nullopt;
    }
  }

  std::optional<Reading> examine(const Site& site) {
    try {
      return take_reading(site);
    } catch (const std::runtime_error& error) {
      const auto* refused = dynamic_cast<const client::Refused*>(&error);
      if (refused != nullptr && refused->kind == RefusalKind::not_found) {
        diagnosis_.add(site, {Severity::warning, "version",
                              "its daemon is of an older Troupe, which cannot examine itself",
                              "upgrade it, and restart its daemon; running jobs go on"});
      } else {
        diagnosis_.add(
            site, {Severity::problem, site.node ? "nodes" : "controller",
                   "it is unreachable: " + std::string{error.what()}, "run `troupe doctor` on it"});
      }
      return std::nullopt;
    }
  }

  std::optional<Reading> take_reading(const Site& site) {
    const auto asked_at = wall_clock();
    const auto detail = client_.call(api::ShowActor{checkup::actor_path(site.node)});
    if (!detail.answered) {
      diagnosis_.add(site,
                     {Severity::warning, "daemon", "it takes over a second to examine itself",
                      "look again; if that lasts, a file system with its home or hooks hangs"});
      return std::nullopt;
    }
    Reading reading{checkup::Checkup::from_fields(detail.summary.status), asked_at, wall_clock()};
    diagnosis_.add_all(site, reading.checkup.findings);
    if (site.node) diagnosis_.count_node();
    find_faulty_actors(site);
    return reading;
  }

  void find_faulty_actors(const Site& site) {
    api::ListActors query{.node = site.node, .only_troubled = true, .limit = most_faulty_actors};
    if (!site.node) query.parent = "/controller";
    for (const auto& actor : client_.call(query).actors) {
      if (!actor.faulty) continue;
      diagnosis_.add(site, {Severity::warning, "actors",
                            "the actor " + actor.path + " has failed lately, or is in trouble",
                            "see `troupe actor show " + actor.path + '`'});
    }
  }

  client::Client& client_;
  Diagnosis& diagnosis_;
};

}  // namespace

void examine_cluster(client::Client& client, const api::DaemonInfo& daemon, Diagnosis& diagnosis) {
  ClusterExamination{client, diagnosis}.run(daemon);
}

}  // namespace troupe::cli::doctor
