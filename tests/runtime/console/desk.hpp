#pragma once

#include "runtime/console/model/console.hpp"

namespace troupe::test {

/// A console, and a made-up cluster that answers it.
struct ConsoleDesk {
  ConsoleDesk();

  /// Lets time pass, and answers all that is asked until nothing more is.
  void wait(Duration time = {});
  void type(std::u32string_view keys);
  void press(console::Key key) { type({&key, 1}); }
  std::string screen() const { return machine.picture().text(); }
  bool shows(std::string_view part) const { return screen().find(part) != std::string::npos; }
  void add_node(const std::string& name, Liveness liveness = Liveness::responding);

  console::Console machine;
  console::Size size;
  Duration clock{};

  std::vector<ActorSummary> actors;
  std::vector<NodeStatus> nodes;
  JobId job_count = 3;
  std::string job_name = "sim";
  Metrics metrics;
  std::string frozen_node = "none";  ///< Requests for its actors are never answered.

  std::vector<api::Request> deeds;
  size_t unanswered = 0;
  size_t job_pages = 0;

 private:
  std::optional<api::Response> answer(const api::Request& request);
  api::ActorPage list(const api::ListActors& query) const;
  api::JobPage list(const api::ListJobs& query) const;
  api::JobView job(JobId id) const;
};

}  // namespace troupe::test
