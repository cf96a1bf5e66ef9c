#pragma once

// Messages to the store and its readers. The catalogue says what each is for.

#include "protocol/interfaces/vocabulary.hpp"
#include "protocol/records/api.hpp"
#include "protocol/records/news.hpp"
#include "protocol/records/site_programs.hpp"
#include "protocol/records/stored.hpp"

namespace troupe {

// ---- To the store

struct Commit {
  using Answer = WriteResult;
  std::shared_ptr<const Change> change;
  std::optional<uint64_t> term;  ///< Of the offer that the change accepts.
  TROUPE_MESSAGE(Commit)
};

struct SaveNode {
  using Answer = WriteResult;
  NodeRecord node;
  TROUPE_MESSAGE(SaveNode)
};

struct SaveNodeEvent {
  using Answer = WriteResult;
  NodeEvent event;
  TROUPE_MESSAGE(SaveNodeEvent)
};

struct AwaitWrite {
  using Answer = Result<api::Done>;
  uint64_t after = 0;  ///< Answered at once if the events go further.
  TROUPE_MESSAGE(AwaitWrite)
};

struct Flush {
  TROUPE_MESSAGE(Flush)
};

struct Term {
  uint64_t number = 0;
  TROUPE_MESSAGE(Term)
};

struct BeginTerm {
  using Answer = Result<Term>;
  TROUPE_MESSAGE(BeginTerm)
};

struct LoadJob {
  using Answer = Result<Job>;
  JobId job = 0;
  TROUPE_MESSAGE(LoadJob)
};

struct LoadedPayload {
  std::shared_ptr<const Payload> payload;
  TROUPE_MESSAGE(LoadedPayload)
};

struct LoadPayload {
  using Answer = Result<LoadedPayload>;
  JobId job = 0;
  TROUPE_MESSAGE(LoadPayload)
};

struct LoadedJobs {
  std::vector<Job> jobs;  ///< Empty after the last page.
  JobId next_id = 0;
  TROUPE_MESSAGE(LoadedJobs)
};

struct LoadUnfinished {
  using Answer = Result<LoadedJobs>;
  JobId after = 0;
  TROUPE_MESSAGE(LoadUnfinished)
};

struct LoadCensus {
  using Answer = Result<ElementCensus>;
  JobId array = 0;
  TROUPE_MESSAGE(LoadCensus)
};

struct LoadedFacts {
  std::vector<DependencyFact> facts;  ///< One for each term.
  TROUPE_MESSAGE(LoadedFacts)
};

struct LoadFacts {
  using Answer = Result<LoadedFacts>;
  std::vector<Dependency> terms;
  /// For `singleton`: whose namesakes count.
  JobId job = 0;
  uint32_t uid = 0;
  std::string name;
  TROUPE_MESSAGE(LoadFacts)
};

struct LoadedNodes {
  std::vector<NodeRecord> nodes;
  TROUPE_MESSAGE(LoadedNodes)
};

struct LoadNodes {
  using Answer = Result<LoadedNodes>;
  TROUPE_MESSAGE(LoadNodes)
};

struct LoadedDocuments {
  std::map<std::string, std::string> by_name;
  TROUPE_MESSAGE(LoadedDocuments)
};

struct LoadDocuments {
  using Answer = Result<LoadedDocuments>;
  std::string prefix;
  TROUPE_MESSAGE(LoadDocuments)
};

struct SaveDocument {
  using Answer = Result<api::Done>;
  std::string name;
  std::optional<std::string> bytes;  ///< Unset: remove it.
  TROUPE_MESSAGE(SaveDocument)
};

struct LoadedEnds {
  std::vector<std::pair<uint64_t, HookedAttempt>>
      ends;  ///< Each after its event's sequence number.
  uint64_t read_to = 0;
  bool has_more = false;
  TROUPE_MESSAGE(LoadedEnds)
};

struct LoadEnds {
  using Answer = Result<LoadedEnds>;
  std::optional<uint64_t> after;  ///< Unset: none, only how far the events go.
  TROUPE_MESSAGE(LoadEnds)
};

// ---- To a reader

struct FindJob {
  using Answer = Result<api::JobView>;
  JobRef job;
  bool with_tasks = false;
  TROUPE_MESSAGE(FindJob)
};

struct FindSubmission {
  using Answer = Result<api::Accepted>;
  uint32_t uid = 0;
  std::string key;
  TROUPE_MESSAGE(FindSubmission)
};

struct FindJobs {
  using Answer = Result<api::JobPage>;
  api::ListJobs filter;
  TROUPE_MESSAGE(FindJobs)
};

struct FindEvents {
  using Answer = Result<api::EventPage>;
  api::ListEvents query;
  TROUPE_MESSAGE(FindEvents)
};

struct FindFeed {
  using Answer = Result<FeedPage>;
  api::FollowEvents query;
  TROUPE_MESSAGE(FindFeed)
};

struct Resolve {
  using Answer = Result<Dependencies>;
  Dependencies dependencies;
  TROUPE_MESSAGE(Resolve)
};

}  // namespace troupe
