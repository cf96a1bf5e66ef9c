#include "runtime/programs/submit_hook.hpp"

#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "protocol/records/codec.hpp"
#include "runtime/programs/job_document.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using shepherd::Ending;

struct Submitted {
  SubmitRuling rule(const ProgramEnd& end) const { return ruling_of(end, 15s, owner, request); }
  JobSpec changed(const std::string& answer) const {
    const auto ruling = rule({.how = Ending::ended, .answer = answer});
    if (const auto* refusal = std::get_if<Refusal>(&ruling.spec)) BOOST_FAIL(refusal->message);
    return std::get<JobSpec>(ruling.spec);
  }
  std::string refusal(const ProgramEnd& end) const {
    return std::get<Refusal>(rule(end).spec).message;
  }
  void check_unusable(const std::string& answer, const std::string& cause) const {
    const auto message = refusal({.how = Ending::ended, .answer = answer});
    BOOST_TEST(message.starts_with("the submit hook's answer is unusable: " + cause), message);
  }

  User owner{1000, 100, "ada"};
  api::Submit request{
      .spec = {.name = "train",
               .demand = {.chunks = {{.tasks_each = 2,
                                      .each = {.millicpus = 4000, .memory_bytes = 64},
                                      .constraints = {{"feature", {"ib"}}, {"name", {"n1"}}}},
                                     {.each = {.millicpus = 2000},
                                      .constraints = {{"feature", {"ib"}}}}},
                          .arrangement = Arrangement::scatter},
               .policies = {.time_limit = 90s},
               .labels = {{"comment", "old"}, {"env.SLURM_MEM_PER_CPU", "1"}}},
      .payload = {
          .script = "#!/bin/sh\n", .environment = "SECRET=1", .tasks = {{.command = {"--fast"}}}}};
};

BOOST_FIXTURE_TEST_SUITE(submit_hook, Submitted)

BOOST_AUTO_TEST_CASE(the_document_describes_the_job_without_its_environment) {
  const auto text = job_document(owner, request);
  const auto job = nlohmann::json::parse(text);
  const auto wanted = nlohmann::json::parse(R"({"user": "ada", "uid": 1000, "cpus": 2, "tasks": 3,
      "nodes": 2, "total_cpus": 6, "time_limit": 90, "script": "#!/bin/sh\n", "command": ["--fast"],
      "constraints": [{"attribute": "feature", "values": ["ib"], "negated": false}]})");
  for (const auto& field : wanted.items()) BOOST_TEST(job.at(field.key()) == field.value());
  BOOST_TEST(text.find("SECRET") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(silence_or_an_echo_changes_nothing) {
  BOOST_TEST(encode(changed(" \n")) == encode(request.spec));
  check_property([&](const std::string& name, const std::string& label, uint32_t microseconds) {
    request.spec.name = request.payload.script = request.spec.labels["comment"] = name;
    request.spec.labels[label] = label;
    request.spec.policies.time_limit = Duration{microseconds};
    RC_ASSERT(encode(changed(job_document(owner, request))) == encode(request.spec));
  });
}

BOOST_AUTO_TEST_CASE(fields_are_changed) {
  const auto spec = changed(R"({"name": "x", "partition": "p", "account": "a", "qos": "q",
      "priority": -5, "hold": true, "time_limit": "2h", "cpus": 0.5, "memory": "1G", "uid": 1000,
      "constraints": ["arch=x86_64"], "labels": {"comment": null, "team": "ml"}})");
  const auto& policies = spec.policies;
  BOOST_TEST(spec.name + policies.partition + policies.account + policies.qos == "xpaq");
  BOOST_TEST((policies.priority == -5 && policies.hold && policies.time_limit == 2h));
  const auto& first = spec.demand.chunks[0];
  BOOST_TEST((first.each.millicpus == 1000 && spec.demand.chunks[1].each.millicpus == 500));
  BOOST_TEST((first.each.memory_bytes == 0 && spec.demand.per_node.memory_bytes == 1 << 30));
  BOOST_REQUIRE(first.constraints.size() == 2U);
  BOOST_TEST(first.constraints[0].attribute + ' ' + first.constraints[1].attribute == "name arch");
  const decltype(spec.labels) labels{
      {"team", "ml"}, {"env.SLURM_CPUS_PER_TASK", "1"}, {"env.SLURM_MEM_PER_NODE", "1024"}};
  BOOST_TEST((spec.labels == labels));
  BOOST_TEST(changed(R"({"reservation": "r"})").policies.reservation == "r");
  BOOST_TEST(!changed(R"({"time_limit": null})").policies.time_limit);
  BOOST_TEST((changed(R"({"time_limit": 1.5})").policies.time_limit == 1500ms));
}

BOOST_AUTO_TEST_CASE(a_bad_answer_blames_the_hook) {
  check_unusable("hello", "its standard output is not one JSON object: 'hello'");
  check_unusable(R"({"uid": 0})", "it sets 'uid', but no hook can change a job's owner");
  check_unusable(R"({"script": ""})", "it changes 'script', which is read-only");
  check_unusable(R"({"partiton": "p"})", "it has the unknown field 'partiton' (did you mean");
  check_unusable(R"({"hold": 1})", "its field 'hold': expected true or false");
  check_unusable(R"({"cpus": -1})", "its field 'cpus': expected a number of CPUs");
  check_unusable(R"({"constraints": [{"values": []}]})", "its field 'constraints': expected");
  check_unusable(
      R"({"labels": {"a": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}}",
      "its field 'labels': expected a string");
}

BOOST_AUTO_TEST_CASE(any_value_in_any_field_gets_a_ruling) {
  const auto fields = nlohmann::json::parse(job_document(owner, request));
  for (const auto& field : fields.items()) {
    for (const char* value : {"null", "true", "-1", "1e300", "18446744073709551615", "\"\"", "[]",
                              "[[]]", "[{}]", "{}", "{\"\": 1}"}) {
      const auto answer = "{\"" + field.key() + "\": " + value + '}';
      BOOST_CHECK_NO_THROW(rule({.how = Ending::ended, .answer = answer}));
    }
  }
}

BOOST_AUTO_TEST_CASE(its_ending_decides) {
  BOOST_TEST(rule({.how = Ending::ended, .output = "a\nb\n"}).warnings ==
             (std::vector{"a"s, "b"s}));
  const int refused = W_EXITCODE(1, 0);
  BOOST_TEST(refusal({.how = Ending::ended, .wait_status = refused, .output = "no account\n"}) ==
             "no account");
  BOOST_TEST(refusal({.how = Ending::ended, .wait_status = refused}) ==
             "the submit hook refused the job, with status 1 and no reason");
  BOOST_TEST(refusal({.how = Ending::ended, .wait_status = SIGSEGV})
                 .starts_with("the submit hook was killed by SIGSEGV; "));
  BOOST_TEST(
      refusal({.how = Ending::overdue}).starts_with("the submit hook did not end within 15s"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
