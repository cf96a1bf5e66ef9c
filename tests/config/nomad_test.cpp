#include <csignal>

#include "config/nomad/base64.hpp"
#include "config/nomad/ids.hpp"
#include "config/nomad/job/document.hpp"
#include "config/nomad/job/submission.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/json.hpp"
#include "runtime/nomad/registry/reconciliation.hpp"
#include "submitting.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
namespace reader = config::nomad;

/// Its task is on the third line.
std::string job_with(const std::string& in_task, const std::string& in_group = "",
                     const std::string& in_job = "") {
  return R"({"ID": "j", "Type": "batch", )" + in_job + "\n" + R"("TaskGroups": [{"Name": "g", )" +
         in_group + "\n" + R"("Tasks": [{)" + in_task +
         R"("Name": "t", "Driver": "raw_exec", "Config": {"command": "true"}}]}]})";
}

reader::Definition read_text(const std::string& text) {
  reader::Document document{text, "j.json"};
  return reader::read_definition(document, {});
}

api::Submit allocation_in(const std::string& text) {
  return read_text(text).groups.at(0).allocation;
}

/// With the variables' names in angle brackets.
std::string rendered(const std::string& text) {
  const auto job = allocation_in(job_with(R"("Templates": [{"DestPath": "a", "EmbeddedTmpl": )" +
                                          reader::Json(text).dump() + "}],"));
  std::string all;
  for (const auto& piece : job.payload.tasks.at(0).plan->files.at(0).content) {
    if (!piece.variable.empty()) all.append("<").append(piece.variable).append(">");
    all += piece.text;
  }
  return all;
}

BOOST_AUTO_TEST_SUITE(nomad_reading)

BOOST_AUTO_TEST_CASE(a_bare_job_has_nomads_defaults) {
  const auto job = allocation_in(job_with(""));
  const auto& plan = *job.payload.tasks.at(0).plan;
  BOOST_TEST(to_text(job.spec.demand.chunks.at(0).each) == "0.04 CPUs, 300M of memory");
  BOOST_TEST(job.spec.policies.priority == 0);
  BOOST_TEST(job.spec.policies.retries == 1);
  BOOST_TEST(plan.restart.attempts == 3);
  BOOST_TEST(to_text(plan.restart.delay) == "15s");
  BOOST_TEST(plan.kill_signal == SIGINT);
  BOOST_TEST(to_text(plan.kill_timeout) == "5s");
}

BOOST_AUTO_TEST_CASE(spellings_and_server_fields_change_nothing) {
  const auto plain = read_text(job_with(""));
  for (const auto& text :
       {"\xef\xbb\xbf{\"job\":\r\n" + job_with("") + "}\r\n", config::lower(job_with("")),
        job_with(R"("Env": null, "KillTimeout": 5e9, "Resources": {"IOPS": 0, "cpu": "100"},)",
                 R"("Count": null, "Volumes": {},)",
                 R"("Status": "dead", "Version": 4, "Stop": true,)"),
        plain.source}) {
    const auto job = read_text(text);
    BOOST_TEST(job.source == plain.source);
    BOOST_TEST(join(job.warnings, "\n") == "");
  }
}

BOOST_AUTO_TEST_CASE(a_mistake_is_named_with_its_line) {
  CHECK_REFUSED(read_text(job_with(R"("Resources": {"MemoryMB": "lots"},)")),
                "j.json:3: TaskGroups[0].Tasks[0].Resources.MemoryMB: expected");
  CHECK_REFUSED(read_text(job_with("", R"("Count": -1,)")), "j.json:2: TaskGroups[0].Count");
  CHECK_REFUSED(read_text(job_with("", R"("Count": 1,,)")), "j.json:2: this is not JSON");
  CHECK_REFUSED(read_text(job_with(R"("Artifacts": [{"GetterSource": "x"}],)")), "artifacts");
  CHECK_REFUSED(read_text(R"({"ID": "j", "TaskGroups": []})"), "service job");
  CHECK_REFUSED(read_text(std::string(100'000, '[')), "nested 64 deep");
  BOOST_TEST(has(read_text(job_with(R"("Colour": 1,)")).warnings.at(0), "j.json:3: warning: "));
}

BOOST_AUTO_TEST_CASE(templates_have_text_and_variables) {
  BOOST_TEST(rendered("a {{env \"X\"}}, {{ `Y` | env }}}") == "a <X>, <Y>}");
  BOOST_TEST(rendered("a \n{{- \"}}\\n\" -}}\n b{{/* }} */}}") == "a}}\nb");
  BOOST_TEST(rendered("{{ or (env \"X\") \"y\" }}") == "<X>y");
  CHECK_REFUSED(rendered("{{ range service \"a\" }}"), "'service' needs Consul");
  CHECK_REFUSED(rendered("{{ env \"X\" | toUpper }}"), "'toUpper' is not supported");
  CHECK_REFUSED(rendered("{{ env \"X\""), "never closed");
}

BOOST_AUTO_TEST_CASE(any_template_is_read_or_refused) {
  const auto token = rc::gen::element<std::string>("{{", "}}", "-", " ", "\"", "`", "\\", "env",
                                                   "|", "(", "/*", "*/", "x");
  check_property([&] {
    const auto text = join(*rc::gen::container<std::vector<std::string>>(token), "");
    std::string read;
    const auto refusal = refusal_of([&] { read = rendered(text); });
    RC_ASSERT(config::contains(text, "{{") || read == text);
    RC_ASSERT(refusal.empty() || refusal.starts_with("j.json:3: "));
  });
}

BOOST_AUTO_TEST_CASE(tasks_that_never_meet_share_their_room) {
  const std::string more =
      R"("Lifecycle": {"Hook": "prestart"}, "Resources": {"MemoryMB": 500}, "Name": "p",
      "Driver": "raw_exec", "Config": {"command": "true"}}, {)";
  BOOST_TEST(allocation_in(job_with(more)).spec.demand.chunks.at(0).each.memory_bytes == 500 * mib);
}

BOOST_AUTO_TEST_CASE(a_file_takes_the_options_that_it_cannot_say) {
  const auto read = [](const Words& words) {
    return reader::read_file_submission(
        words, surroundings({{"j.json", job_with("", R"("Count": 3,)")}, {"j.sh", "{ true; }"}}),
        config::DefaultOutput::file, {});
  };
  const auto job = read({"--time", "1h", "j.json"}).value().groups.at(0).submission;
  BOOST_TEST(job.reading.memory_mib.value() == 300);
  BOOST_TEST(job.reading.time_limit_s.has_value());
  BOOST_TEST(job.spec.array.value().size() == 3);
  BOOST_TEST(job.spec.streams.output == "");
  BOOST_TEST(!has(environment_of(job), "COLOUR"));
  BOOST_TEST(!read({"j.sh"}).has_value());
}

BOOST_AUTO_TEST_CASE(base64_and_ids_lead_back) {
  check_property([](const std::string& bytes, uint32_t job, uint8_t attempt) {
    RC_ASSERT(reader::from_base64(reader::to_base64(bytes)).value() == bytes);
    const auto id = reader::allocation_id({job, attempt}, "cluster");
    RC_ASSERT(reader::first_job_for(id.substr(0, 8)).value() == job % reader::allocation_period);
    RC_ASSERT(reader::first_registration_for(reader::evaluation_id(job, attempt, "")).value() ==
              job % reader::evaluation_period);
  });
  // Users keep these, and stored registrations hold fingerprints.
  BOOST_TEST(reader::allocation_id({12, 1}, "cluster") == "47d2be71-de7a-4747-dddb-4c59c54c11dd");
}

BOOST_AUTO_TEST_CASE(a_stored_record_keeps_its_names) {
  const nomad::JobRecord record{.groups{{.tasks{{}}}}, .versions{{}}, .evaluations{{}}, .parts{{}}};
  const auto json = to_json(record);
  std::string names;
  for (const auto part : config::split(json, "\n")) {
    if (config::contains(part, "\": ")) names.append(config::split(part, "\"").at(1)) += ' ';
  }
  BOOST_TEST(
      names ==
      "name parent pool priority datacenters is_parameterized fingerprint dispatch_token "
      "groups name count disk_mib tasks name driver mhz memory_mib versions number source at "
      "index is_stopped evaluations serial at index is_for_stop parts job group first end "
      "fingerprint version evaluation ");
}

BOOST_AUTO_TEST_CASE(any_run_of_counts_leaves_each_index_once) {
  check_property(
      [] {
        nomad::Registered job{.record{.versions{{}}}};
        for (const auto count :
             *rc::gen::container<std::vector<uint32_t>>(6, rc::gen::inRange(0U, 6U))) {
          const auto definition =
              read_text(job_with("", "\"Count\": " + std::to_string(count) + ','));
          const auto steps = nomad::reconcile(&job, definition);
          job.record.fingerprint = fingerprint(definition.source);
          job.record.parts = steps.parts;
          for (const auto& [group, first] : steps.starts) {
            const auto id = job.record.parts.size() + 1;
            job.record.parts.push_back({id, "g", first, count, nomad::fingerprint_of(*group)});
            job.jobs[id];
          }
          std::vector<int> runs(count);
          for (const auto& part : job.record.parts) {
            for (auto index = part.first; index < part.end; ++index) ++runs.at(index);
          }
          RC_ASSERT(runs == std::vector<int>(count, 1));
          RC_ASSERT(steps.changes.at("g").replaced == 0U);
        }
      },
      30);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
