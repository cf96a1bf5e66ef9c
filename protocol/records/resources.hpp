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

// How an attribute must stand to a value. `glob` knows only '*'. The four orders compare numbers
// if both sides are, and else texts. For `version` and `semver` a value is like ">= 1.2, < 2".
TROUPE_ENUM(Relation, equals, exists, glob, regex, less, at_most, greater, at_least, version,
            semver)

/// Holds on a node where `attribute` stands so to one of `values`, or with `negated` to none of
/// them. Every node has the attributes "name" and "feature"; attributes.hpp has more.
struct Constraint {
  std::string attribute;
  std::vector<std::string> values;
  bool negated = false;
  Relation relation = Relation::equals;
  TROUPE_RECORD(Constraint, attribute, values, negated, relation)
};

/// Draws a job to the nodes where all these hold, or with a negative weight away from them.
struct Affinity {
  std::vector<Constraint> constraints;
  int32_t weight = 0;
  TROUPE_RECORD(Affinity, constraints, weight)
};

/// Spreads the jobs of one circle over the values of an attribute.
struct Spread {
  std::string circle;  ///< Any name. Only one user's jobs count together.
  std::string attribute;
  int32_t weight = 0;
  /// The percentages of `jobs` that values should get; others share the rest. Empty: evenly.
  std::map<std::string, uint32_t, std::less<>> targets;
  uint32_t jobs = 0;
  std::optional<uint32_t> most_each;  ///< Unlike the rest, this is never exceeded.
  TROUPE_RECORD(Spread, circle, attribute, weight, targets, jobs, most_each)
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
  /// These two are only for a job of one piece.
  std::vector<Affinity> affinities;
  std::vector<Spread> spreads;
  TROUPE_RECORD(Demand, chunks, per_node, arrangement, exclusive, all_memory, licenses, affinities,
                spreads)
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
