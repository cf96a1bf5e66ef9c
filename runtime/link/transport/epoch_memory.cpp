#include "runtime/link/transport/epoch_memory.hpp"

#include <fstream>

#include "protocol/records/text.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::link {

EpochMemory::EpochMemory(std::string file) : file_{std::move(file)} {
  std::ifstream{file_} >> cluster_ >> epoch_;
}

std::optional<std::string> EpochMemory::objection_to(const std::string& cluster, uint64_t epoch) {
  const auto highest = cluster == cluster_ ? epoch_ : 0;
  if (epoch == 0 || epoch == highest) return std::nullopt;
  if (epoch < highest) {
    return "its epoch is " + std::to_string(epoch) + ", and this node has seen " +
           std::to_string(highest) + "; if its store was put back on purpose, " +
           (file_.empty() ? "" : "remove " + printable(file_) + " and ") + "restart this daemon";
  }
  cluster_ = cluster;
  epoch_ = epoch;
  // A full disk must not keep a node from its controller.
  if (!file_.empty()) (void)replace_file(file_, cluster + ' ' + std::to_string(epoch) + '\n');
  return std::nullopt;
}

}  // namespace troupe::link
