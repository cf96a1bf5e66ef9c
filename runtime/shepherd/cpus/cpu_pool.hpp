#pragma once

#include <map>
#include <string_view>

#include "protocol/records/ids.hpp"
#include "runtime/shepherd/cpus/cpu_set.hpp"

namespace troupe::shepherd {

/// Which steps have which CPUs to themselves.
class CpuPool {
 public:
  /// Those that this process may use: one of each core, then the cores' other threads.
  static std::vector<uint32_t> usable();

  /// It binds nothing if the node offers more CPUs than are usable.
  CpuPool(std::vector<uint32_t> usable, int64_t offered, std::string_view node_name);

  /// Empty if it binds nothing.
  CpuSet all() const;

  /// The CPUs of the attempt's other steps, or else free ones. Empty for a fractional booking, and
  /// if too few are free.
  CpuSet choose(const AttemptId& attempt, int64_t millicpus) const;
  void hold(const StepId& step, const CpuSet& cpus);
  /// Harmless for a step that holds none.
  void release(const StepId& step);

 private:
  std::vector<uint32_t> preferred_;
  std::map<StepId, CpuSet> held_;
  std::map<uint32_t, unsigned> holders_;  ///< By CPU; free ones are absent.
};

}  // namespace troupe::shepherd
