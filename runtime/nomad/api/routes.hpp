#pragma once

#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad::routes {

// job_changes.cpp
void run(Visit& visit);
void validate(Visit& visit);
void plan(Visit& visit);
void dispatch(Visit& visit);
void stop(Visit& visit);

// job_queries.cpp
void jobs(Visit& visit);
void job(Visit& visit);
void summary(Visit& visit);
void versions(Visit& visit);
void job_allocations(Visit& visit);
void allocations(Visit& visit);
void allocation(Visit& visit);
void search(Visit& visit);

// evaluations.cpp
void evaluations(Visit& visit);
void job_evaluations(Visit& visit);
void evaluation(Visit& visit);
void evaluation_allocations(Visit& visit);
/// Of the job's latest, or empty.
std::string latest_evaluation_id(const Registered& job, const std::string& cluster);
Json evaluations_by_prefix(Visit& visit, const std::string& prefix);

// nodes.cpp
void nodes(Visit& visit);
void node(Visit& visit);
void node_allocations(Visit& visit);
void drain(Visit& visit);
void eligibility(Visit& visit);

// files.cpp
void list_folder(Visit& visit);
void stat_file(Visit& visit);
void read_file(Visit& visit);
void stream_file(Visit& visit);
void logs(Visit& visit);

}  // namespace troupe::nomad::routes
