// A store as the first release left it. `released/write` says what is in it.

#include "fixture.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/consumption.hpp"
#include "runtime/store/actor/startup_config.hpp"

namespace troupe::test {
namespace {

struct ReleasedStore {
  ReleasedStore() {
    std::filesystem::copy_file(TROUPE_TESTS_DIR "/runtime/store/released/format-1.db",
                               scratch / "troupe.db");
    store = open_sqlite_store(scratch.path());
  }

  Job job(JobId id) const { return present(store->find({id})); }

  Scratch scratch;
  std::unique_ptr<Storage> store;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(released, ReleasedStore)

BOOST_AUTO_TEST_CASE(every_job_reads_with_its_events_and_payload) {
  std::string summary;
  size_t events = 0;
  for (const auto& view : store->list({.ended_too = true, .elements_too = true}).jobs) {
    const auto& found = view.job;
    summary.append(to_text(found.ref())).append(" ").append(name_of(found.state)).append(", ");
    BOOST_TEST(found.owner.name == "root");
    BOOST_TEST(found.outcome.has_value() == is_final(found.state));
    BOOST_TEST(!store->payload(found.payload_id())->tasks.empty());
    events += store->events(found.id, 0).events.size();
  }
  BOOST_TEST(summary ==
             "1 succeeded, 2 failed, 3 cancelled, 4 timed_out, 5 out_of_memory, 6 lost, "
             "7 launch_failed, 8 failed, 8_1 succeeded, 8_2 failed, 8_3 succeeded, 12 succeeded, "
             "13 pending, 14 pending, 15 pending, 16 running, 16_10 running, 21 stopping, "
             "22 running, 23 starting, ");
  BOOST_TEST(events == 109);
  BOOST_TEST(store->feed(0, 1000).entries.size() == events);
  BOOST_TEST(store->attempt_ends(0, 1000).ends.size() == 11);
  BOOST_TEST(store->unfinished(0, 1000).size() == 8);
}

BOOST_AUTO_TEST_CASE(records_mean_what_they_meant) {
  BOOST_TEST(store->payload(1)->script == "#!/bin/sh\necho hello\n");
  BOOST_TEST(store->payload(1)->environment.find("COLOUR=blue") != std::string::npos);
  BOOST_TEST(present(store->submitted_with(0, "first")) == 1);
  BOOST_TEST(job(2).attempts.size() == 2);
  BOOST_TEST(exit_code(present(job(2).outcome)) == 3);
  BOOST_TEST(present(store->view({8})).tally->count(JobState::succeeded) == 2);
  BOOST_TEST(present(store->census(8).first_unsuccessful).id == 10);
  BOOST_TEST(job(12).attempts.at(0).job_steps.size() == 2);
  BOOST_TEST(job(13).held);
  BOOST_TEST(job(14).awaits_dependencies);
  BOOST_TEST(to_text(job(14).spec.policies.dependencies.terms.at(1)) == "afterany:13");
  BOOST_TEST(job(15).not_before.has_value());
  BOOST_TEST(name_of(present(store->find({16, 12})).state) == "pending");
  BOOST_TEST(name_of(present(store->find({16, 16})).state) == "cancelled");
  BOOST_TEST(name_of(present(job(21).stop).state) == "cancelled");
  BOOST_TEST(job(22).attempts.at(0).shares.at(0).node == "here");
  BOOST_TEST(name_of(job(23).attempts.at(0).stages.back().stage) == "prolog");
}

BOOST_AUTO_TEST_CASE(nodes_and_documents_read) {
  std::map<std::string, NodeRecord> nodes;
  for (const auto& node : store->nodes()) nodes[node.facts.name] = node;
  BOOST_TEST(nodes.at("away").drain_reason == "new disk");
  BOOST_TEST(nodes.at("here").facts.capacity.millicpus == 8 * millis_per_cpu);
  auto documents = store->documents("");
  BOOST_TEST(documents.size() == 4);
  BOOST_TEST(documents["cursor/job_ended"] == "109");
  BOOST_TEST(decode<History>(documents["history"]).users.contains("root"));
  BOOST_TEST(config_at_start(*store, {}).hooks.job_ended == "/bin/true");
}

BOOST_AUTO_TEST_CASE(work_goes_on_where_it_stopped) {
  BOOST_TEST(store->begin_epoch().epoch == 2);
  BOOST_TEST(store->next_job_id() == 24);
  for (const auto& change :
       {change_of(in_state(job(17), JobState::succeeded)), submission(new_job(24))}) {
    BOOST_TEST(name_of(store->write(std::array{&change}).front().status) == "written");
  }
  BOOST_TEST(present(store->view({16})).tally->count(JobState::succeeded) == 1);
  BOOST_TEST(store->last_sequence() == 111);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
