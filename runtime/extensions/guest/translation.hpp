#pragma once

// Between the daemon's records, which change, and the extension API's, which must not.

#include "protocol/records/api.hpp"
#include "troupe/extension.hpp"

namespace troupe::hosting {

ext::Terms terms_of(const JobSpec& spec);
ext::Job job_of(const Job& job);
ext::Submission submission_of(const User& owner, const api::Submit& request);
/// `task` is null unless the extension is its driver.
ext::Launch launch_of(const LaunchSpec& launch, const std::string& node, const Task* task);
void deliver(const FeedEntry& entry, ext::Extension& extension);

// These throw std::invalid_argument for what no job could be.
/// As far as an update can say it: without the hold, the reservation and the executor.
command::Update changes_between(const ext::Terms& before, const ext::Terms& after);
/// Touches only what differs. Throws ext::Refusal if the job cannot have another executor.
void impose(const ext::Terms& terms, JobSpec& spec);
api::Submit submit_of(const ext::NewJob& job);

}  // namespace troupe::hosting
