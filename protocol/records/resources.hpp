#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/records/record.hpp"

namespace troupe {

inline constexpr int64_t millis_per_cpu = 1000;
/// The counted resource that is handed out by index. GPUs of a type also count as "gpu:TYPE".
inline constexpr std::string_view gpu = "gpu";

struct Resources {
  int64_t millicpus = 0;
  int64_t memory_bytes = 0;
  std::map<std::string, int64_t, std::less<>> counted;
  TROUPE_RECORD(Resources, millicpus, memory_bytes, counted)
  bool operator==(const Resources&) const = default;

  int64_t count_of(std::string_view name) const;
  bool covers(const Resources& need) const;
  Resources& operator+=(const Resources& other);
  Resources& operator-=(const Resources& other);
};

Resources operator*(Resources resources, int64_t times);

/// Like "2 CPUs" or "0.5 CPUs".
std::string cpus_text(int64_t millicpus);
/// Like "2 CPUs, 4G of memory, 1 gpu".
std::string to_text(const Resources& resources);

/// Holds on a node where `attribute` has one of `values`, or with `negated` none of them. Every
/// node has the attributes "name" and "feature".
struct Constraint {
  std::string attribute;
  std::vector<std::string> values;
  bool negated = false;
  TROUPE_RECORD(Constraint, attribute, values, negated)
};

/// `count` like pieces of a job, each of which must fit on one node.
struct Chunk {
  uint32_t count = 1;
  uint32_t tasks_each = 1;
  Resources each{.millicpus = millis_per_cpu};
  std::vector<Constraint> constraints;
  TROUPE_RECORD(Chunk, count, tasks_each, each, constraints)
};

// Whether pieces may share nodes, must all share one, or must each have their own.
TROUPE_ENUM(Arrangement, free, pack, scatter)

/// All that a job asks of the cluster.
struct Demand {
  std::vector<Chunk> chunks;
  Resources per_node;  ///< Booked once on each node that gets a piece, on top of the pieces.
  Arrangement arrangement = Arrangement::free;
  bool exclusive = false;   ///< Books all CPUs of its nodes.
  bool all_memory = false;  ///< Books all memory of its nodes.
  std::map<std::string, int64_t, std::less<>> licenses;
  TROUPE_RECORD(Demand, chunks, per_node, arrangement, exclusive, all_memory, licenses)
};

/// What an attempt holds on one node.
struct Share {
  std::string node;
  /// The node's incarnation when the share was booked; see `Survey`.
  std::string incarnation;
  Resources resources;
  uint32_t tasks = 0;
  std::vector<uint32_t> gpu_indices;
  TROUPE_RECORD(Share, node, incarnation, resources, tasks, gpu_indices)
};

}  // namespace troupe
