#pragma once

#include <map>

#include "runtime/store/engine/database.hpp"
#include "runtime/store/engine/payloads.hpp"

namespace troupe::sql {

/// Applies changes within the caller's transaction. Each is judged whole before any of it is
/// written, so a refusal needs no savepoint.
class Batch {
 public:
  Batch(Database& database, bool takes_submissions)
      : database_{database}, takes_submissions_{takes_submissions} {}

  WriteResult apply(const Change& change);
  /// Writes the tallies, once for each array however many of its elements changed.
  void finish();

 private:
  /// What a job's row said before the change.
  struct Previous {
    uint64_t version = 0;
    std::string state;
    bool ended = false;
    Duration cpu{};
    bool same_name = false;
    bool same_record = false;
  };

  std::optional<Previous> previous_of(const Job& job, std::string_view record);
  std::optional<JobId> holder_of_key(const Change& change);
  bool ids_are_free(const Change& change);

  void insert(const Job& job, std::string_view record, std::string_view key = {},
              const PayloadParts& payload = {});
  void update(const Job& job, std::string_view record, const Previous& previous);
  void append_events(const JobWrite& write);
  void count(const Job& job, const Previous* previous);

  Database& database_;
  bool takes_submissions_;
  PayloadWriter payloads_;
  std::map<JobId, ArrayTally> tallies_;
};

}  // namespace troupe::sql
