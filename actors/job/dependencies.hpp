#pragma once

// A job learns of the jobs that it depends on by reading the store, then watching those that are
// unfinished, then reading again, so that nothing can end unseen in between.

#include "actors/job/machine.hpp"

namespace troupe::dependencies {

void on_facts(Turn& turn, const std::vector<DependencyFact>& facts);
void on_news(Turn& turn, const std::vector<JobNews>& items);

/// Releases or cancels what the terms have decided on.
void settle(Turn& turn);

/// The terms that still hold the job up.
Dependencies outstanding(const JobMachine& machine);

}  // namespace troupe::dependencies
