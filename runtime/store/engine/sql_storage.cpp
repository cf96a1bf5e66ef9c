#include "runtime/store/engine/sql_storage.hpp"

#include "protocol/records/codec.hpp"
#include "runtime/store/engine/attempt_ends.hpp"
#include "runtime/store/engine/batch.hpp"
#include "runtime/store/engine/feed.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe::sql {
namespace {

WriteResult result_of(const std::optional<Error>& failure) {
  if (!failure) return {};
  return {.status = WriteStatus::failed, .cause = failure->what()};
}

}  // namespace

ClusterIdentity identity_of(Database& database) {
  auto row = database.query("SELECT id, epoch FROM cluster");
  if (!row.next()) throw database.damage("it has no cluster id");
  return {std::string{row.bytes(0)}, row.number(1)};
}

template <class Interface>
std::optional<Job> Reader<Interface>::find(const JobRef& job) {
  const Transaction moment{database(), Mode::read};
  return find_job(database(), job);
}

template <class Interface>
std::optional<api::JobView> Reader<Interface>::view(const JobRef& job) {
  const Transaction moment{database(), Mode::read};
  auto found = find_job(database(), job);
  if (!found) return std::nullopt;
  auto tally = tally_of(database(), *found);
  return api::JobView{.job = std::move(*found), .tally = std::move(tally)};
}

template <class Interface>
api::JobPage Reader<Interface>::list(const api::ListJobs& filter) {
  // A view is large, so a page that grew by steps would mostly be moving them.
  constexpr size_t few = 16;
  api::JobPage page;
  page.next = scan(filter, [&](api::JobView& view) {
    if (page.jobs.size() == few) page.jobs.reserve(std::min(filter.limit, limits::page_entries));
    page.jobs.push_back(std::move(view));
  });
  return page;
}

template <class Interface>
std::optional<JobId> Reader<Interface>::scan(const api::ListJobs& filter, const TakeJob& take) {
  const Transaction moment{database(), Mode::read};
  return scan_jobs(database(), filter, take);
}

template <class Interface>
ElementCensus Reader<Interface>::census(JobId array) {
  const Transaction moment{database(), Mode::read};
  return take_census(database(), array);
}

template <class Interface>
api::EventPage Reader<Interface>::events(JobId job, uint64_t after) {
  return list_events(database(), job, after);
}

template <class Interface>
std::shared_ptr<const Payload> Reader<Interface>::payload(JobId job) {
  return payloads_.read(database(), job);
}

template <class Interface>
std::vector<Job> Reader<Interface>::unfinished(JobId after, size_t limit) {
  return list_unfinished(database(), after, limit);
}

template <class Interface>
std::optional<JobId> Reader<Interface>::submitted_with(uint32_t uid, std::string_view key) {
  return find_by_key(database(), uid, key);
}

template <class Interface>
std::optional<JobId> Reader<Interface>::namesake(uint32_t uid, std::string_view name,
                                                 JobId before) {
  return find_namesake(database(), uid, name, before);
}

template <class Interface>
JobId Reader<Interface>::next_job_id() {
  return next_job_id_in(database());
}

template <class Interface>
std::vector<NodeRecord> Reader<Interface>::nodes() {
  return list_nodes(database());
}

template <class Interface>
EndPage Reader<Interface>::attempt_ends(uint64_t after, size_t limit) {
  const Transaction moment{database(), Mode::read};
  return list_attempt_ends(database(), after, limit);
}

template <class Interface>
FeedPage Reader<Interface>::feed(uint64_t after, size_t limit) {
  const Transaction moment{database(), Mode::read};
  return read_feed(database(), after, limit);
}

template <class Interface>
uint64_t Reader<Interface>::last_sequence() {
  return last_sequence_in(database());
}

template <class Interface>
std::map<std::string, std::string> Reader<Interface>::documents(std::string_view prefix) {
  return list_documents(database(), prefix);
}

template class Reader<StorageReader>;
template class Reader<Storage>;

std::vector<WriteResult> Writer::write(std::span<const Change* const> changes) {
  std::vector<WriteResult> results;
  const auto failure = commit([&](bool has_room) {
    results.clear();
    Batch batch{database(), has_room};
    for (const auto* change : changes) results.push_back(batch.apply(*change));
    batch.finish();
  });
  if (failure) results.assign(changes.size(), result_of(failure));
  return results;
}

WriteResult Writer::write_nodes(std::span<const NodeRecord> nodes,
                                std::span<const NodeEvent> events) {
  return result_of(commit([&](bool) {
    for (const auto& node : nodes) {
      database().run(
          "INSERT INTO nodes VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET record = ?2",
          node.facts.name, encode(node));
    }
    for (const auto& event : events) append_node_event(database(), event);
  }));
}

WriteResult Writer::write_document(std::string_view name, std::optional<std::string_view> bytes) {
  return result_of(commit([&](bool) {
    if (!bytes) return database().run("DELETE FROM documents WHERE name = ?", name);
    save_document(database(), name, *bytes);
  }));
}

bool Writer::purge(Instant before, Instant now) {
  std::unique_ptr<Purge> pass;
  const auto failure = commit([&](bool) {
    // A second try begins a new pass.
    pass = pass_ ? std::move(pass_) : std::make_unique<Purge>(database(), before, now);
    if (!pass->step()) pass.reset();
  });
  if (failure) throw Error{*failure};
  pass_ = std::move(pass);
  return pass_ != nullptr;
}

std::optional<Error> Writer::commit(const Work& work) {
  auto failure = carry_out(work);
  if (failure && failure->in_doubt) throw Error{*failure};
  return failure;
}

std::optional<Error> Writer::try_commit(const Work& work, bool has_room) {
  try {
    Transaction transaction{database(), Mode::write};
    work(has_room);
    transaction.commit();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace troupe::sql
