#pragma once

#include <boost/test/unit_test.hpp>

#include "runtime/replay/model/swf.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

using namespace std::chrono_literals;

/// Times are in seconds.
struct TraceLine {
  int submit = 0;
  int run = 0;
  int cpus = 1;
  int limit = run;
  int user = 1;
};

/// Its jobs are numbered from 1.
inline std::string swf_text(int cpus, const std::vector<TraceLine>& jobs) {
  auto text = "; MaxProcs: " + std::to_string(cpus) + '\n';
  int number = 0;
  for (const auto& job : jobs) {
    for (const int field : {++number, job.submit, -1, job.run, -1, -1, -1, job.cpus, job.limit, -1,
                            1, job.user, -1, -1, -1, -1, -1}) {
      text += std::to_string(field) + ' ';
    }
    text += "-1\n";
  }
  return text;
}

inline replay::Workload read_trace(std::string_view text, std::optional<int64_t> cpus = {}) {
  const Scratch folder;
  return replay::read_swf(folder.write("trace.swf", text), cpus);
}

inline bool says(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

}  // namespace troupe::test
