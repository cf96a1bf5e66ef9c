// #PBS lines and qsub's options.

#include "config/job/layout.hpp"
#include "config/pbs/job_id.hpp"
#include "config/pbs/qsub.hpp"
#include "config/pbs/values.hpp"
#include "protocol/records/codec.hpp"
#include "submitting.hpp"
#include "tests/support/property.hpp"
#include "time_zone.hpp"

namespace troupe::test {
namespace {

config::Submission qsub_script(const std::string& script, Words options = {}) {
  options.emplace_back("job.pbs");
  auto here = surroundings({{"job.pbs", script}});
  here.folder = "/work";
  return config::pbs::read_qsub(options, here);
}

/// A script whose second line is "#PBS `directive`".
config::Submission qsub_line(const std::string& directive, Words options = {}) {
  return qsub_script("#!/bin/sh\n#PBS " + directive + "\ntrue\n", std::move(options));
}

/// Like "scatter 2x4: 4 CPUs [feature=ib]": the count, and the processes of each.
std::string chunks_text(const config::Submission& job) {
  const auto& demand = job.spec.demand;
  auto text = std::string{name_of(demand.arrangement)} + (demand.exclusive ? " excl" : "");
  for (const auto& chunk : demand.chunks) {
    text.append(" ").append(std::to_string(chunk.count)).append("x");
    text.append(std::to_string(chunk.tasks_each)).append(": ").append(to_text(chunk.each));
    for (const auto& [attribute, values, negated, relation] : chunk.constraints) {
      text.append(" [").append(attribute).append(negated ? "!=" : "=").append(join(values, "|")) +=
          ']';
    }
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(pbs_jobs)

BOOST_AUTO_TEST_CASE(resources_become_chunks) {
  const std::pair<const char*, const char*> cases[]{
      {"select=16", "free 16x1: 1 CPU"},
      {"select=ncpus=4:mpiprocs=2,place=pack:excl", "pack excl 1x2: 4 CPUs"},
      {"select=1:mem=2GB+3:ncpus=6:mpiprocs=6", "free 1x1: 1 CPU, 2G of memory 3x6: 6 CPUs"},
      {"select=2:host=n1:ib=true:old=False:rack=r1",
       "free 2x1: 1 CPU [name=n1] [feature=ib] [feature!=old] [rack=r1]"},
      {"select=1:ngpus=2:gpu_type=A100", "free 1x1: 1 CPU, 2 gpu, 2 gpu:a100"},
      {"select=2,ncpus=8,mem=4gb", "free 2x1: 4 CPUs, 2G of memory"},
      {"ncpus=12,mem=128mw", "free 1x1: 12 CPUs, 1G of memory"},
      {"nodes=2:ppn=4:gpus=1:ib,mem=4gb", "scatter 2x4: 4 CPUs, 2G of memory, 1 gpu [feature=ib]"},
      {"nodes=n1:ppn=2+n2,pmem=1gb",
       "scatter 1x2: 2 CPUs, 2G of memory [name=n1] 1x1: 1 CPU, 1G of memory [name=n2]"},
      {"procs=5,feature=a:b", "free 5x1: 1 CPU [feature=a] [feature=b]"}};
  for (const auto& [list, chunks] : cases) {
    const auto job = qsub_line(std::string{"-l "} + list);
    BOOST_TEST(chunks_text(job) == chunks);
    BOOST_TEST(warnings_of(job) == "");
  }
}

BOOST_AUTO_TEST_CASE(slips_with_one_meaning_are_read_with_a_warning) {
  const auto clean = qsub_line("-l nodes=1:ppn=4,walltime=1:00:00");
  for (const auto* slip :
       {"-l nodes=1:ppn=4, walltime=1:00:00", "-l nodes=1:ppn=4 walltime=1:00:00",
        "-l nodes = 1 :ppn=4,walltime= 1:00:00", "-l nodes=1:ppn=4:walltime=1:00:00",
        "-l nodes=1:walltime=1:00:00:ppn=4", "\u2013l nodes=1:ppn=4 \u2013lwalltime=1:00:00",
        "- l nodes=1:ppn=4,walltime=1h", "l nodes=1:ppn=4,walltime=60:00",
        "nodes=1:ppn=4,walltime=3600", "-l\u00a0NODES=1:PPN=4,Walltime=0:1:00:00\r"}) {
    BOOST_TEST_CONTEXT(slip) {
      const auto job = qsub_line(slip);
      BOOST_TEST(chunks_text(job) == chunks_text(clean));
      BOOST_TEST((job.spec.policies.time_limit == clean.spec.policies.time_limit));
      BOOST_TEST(has(warnings_of(job), "job.pbs:2: warning: "));
    }
  }
}

BOOST_AUTO_TEST_CASE(what_has_no_effect_draws_a_warning) {
  for (const auto* idle :
       {"-l storage=a+b", "-m abe", "-M", "-M a@b c@d", "-W group_list=g", "-W x=Y:Z",
        "-l nodes=1:gpus=1:exclusive_process", "-l select=1:mem=1gb,mem=2gb", "-l mem=4000",
        "-v UNSET", "-W depend=afterok:1.far", "-q @elsewhere", "-o far:/x", "-o $WHAT",
        "-k oe -o log", "-l select=2:place=scatter"}) {
    BOOST_TEST(has(warnings_of(qsub_line(idle)), "job.pbs:2: warning: "), idle);
  }
  BOOST_TEST(has(warnings_of(qsub_line("-l waltime=1")), "did you mean walltime?"));
  BOOST_TEST(has(warnings_of(qsub_script("#pbs -N x\ntrue")), "job.pbs:1: warning: "));
  BOOST_TEST(has(warnings_of(qsub_script("true\n#PBS -N x")), "job.pbs:2: warning: "));
}

BOOST_AUTO_TEST_CASE(a_refusal_names_line_and_cause) {
  const std::pair<const char*, const char*> cases[]{
      {"-o", "-o: needs a value"},
      {"-N two words", "'words' is no option"},
      {"--mem=4G", "unknown option '--mem=4G'"},
      {"-l select=0", "-l select: expected a whole number"},
      {"-l select=1:ncpus=$N", "-l select: expected a whole number"},
      {"-l select=1000000:mpiprocs=2", "a job can have at most"},
      {"-l select=1,nodes=1", "-l nodes: cannot be used with select"},
      {"-l place=pack:scatter", "-l place: expected only one"},
      {"-l walltime=HH:MM:SS", "-l walltime: expected a time"},
      {"-l mem=", "-l mem: needs a value"},
      {"-W depend=afterok:", "-W depend: expected a job's id"},
      {"-W depend=beforeok:1", "-W depend: 'beforeok' is not supported"},
      {"-W depends=afterok:1", "-W: unknown attribute 'depends'"},
      {"-W stagein=a@b:c", "-W stagein: is not supported"},
      {"-W umask=9", "-W umask: expected an octal"},
      {"-u eve", "-u: is not supported"},
      {"-p 1024", "-p: expected a whole number"}};
  for (const auto& [line, cause] : cases) {
    const auto read = [directive = line] { qsub_line(directive); };
    BOOST_TEST(has(refusal_of(read), std::string{"job.pbs:2: "} + cause));
  }
}

BOOST_AUTO_TEST_CASE(the_command_line_wins_and_then_the_first_resource) {
  const std::string lines = "-N a -l walltime=1,mem=1gb\n  #PBS -N=b \\\n -l walltime=2";
  BOOST_TEST(qsub_line(lines).spec.name == "b");
  BOOST_TEST(qsub_line(lines).spec.policies.time_limit->count() == 1'000'000);
  const auto job = qsub_line(lines, {"-hNc", "-lwalltime=3"});
  BOOST_TEST(job.spec.name == "c");
  BOOST_TEST(job.spec.policies.time_limit->count() == 3'000'000);
  BOOST_TEST(chunks_text(job) == "free 1x1: 1 CPU, 1G of memory");
  BOOST_TEST(qsub_script("#PBS -N a\n#X -N b\ntrue", {"-C", "#X"}).spec.name == "b");
  BOOST_TEST(qsub_line("-N a", {"-C", ""}).spec.name == "job.pbs");
}

BOOST_AUTO_TEST_CASE(dependencies_add_up_unless_the_command_line_has_its_own) {
  const std::string lines = "-W depend=afterok:1\n#PBS -W depend=afterany:2";
  BOOST_TEST(qsub_line(lines).spec.policies.dependencies.terms.size() == 2U);
  const auto job = qsub_line(lines, {"-Wdepend=after:3"});
  BOOST_TEST(job.spec.policies.dependencies.terms.size() == 1U);
}

BOOST_AUTO_TEST_CASE(troupes_options_win_over_a_selection) {
  const std::string script = "#PBS -l select=2:ncpus=4:mem=1gb:ngpus=1\ntrue\n";
  const auto total = [&](const Words& options) {
    return to_text(config::total_of(submit_script(script, options).spec.demand));
  };
  BOOST_TEST(total({}) == "8 CPUs, 2G of memory, 2 gpu");
  BOOST_TEST(total({"--cpus=1"}) == "2 CPUs, 2G of memory, 2 gpu");
  BOOST_TEST(total({"--nodes=3", "--gpus=2"}) == "12 CPUs, 3G of memory, 6 gpu");
  BOOST_TEST(total({"--memory=5G"}) == "8 CPUs, 5G of memory, 2 gpu");
  const auto reading = submit_script(script).reading;
  BOOST_TEST((reading.total_cpus == 8 && reading.gpus == 2 && reading.memory_mib == 1024));
  BOOST_TEST((!reading.name && !reading.output && !reading.nodes));
}

BOOST_AUTO_TEST_CASE(the_defaults_are_those_of_pbs) {
  const auto job = qsub_script("echo", {"-v", "COLOUR,B='1,2'"});
  BOOST_TEST(job.payload.script == "#!/bin/bash\necho");
  BOOST_TEST(job.spec.streams.folder == "/home/ada");
  BOOST_TEST(job.spec.streams.output == "/work/job.pbs.o%j");
  BOOST_TEST(job.spec.streams.error == "/work/job.pbs.e%j");
  BOOST_TEST(job.spec.streams.umask == 077U);
  BOOST_TEST(has(environment_of(job), "B=1,2 COLOUR=red HOME=/home/ada PATH=/usr/local/bin:"));
  BOOST_TEST(
      has(environment_of(job), "PBS_O_PATH=/opt/bin PBS_O_SYSTEM=Linux PBS_O_WORKDIR=/work"));
  BOOST_TEST(!config::contains(encode(job.spec), "red"));
}

BOOST_FIXTURE_TEST_CASE(a_start_time_is_the_next_that_fits, InCentralEurope) {
  const std::pair<const char*, const char*> cases[]{
      {"1500.30", "2031-06-30T13:00:30"}, {"1300", "2031-07-01T11:00"},
      {"311200", "2031-07-31T10:00"},     {"02291200", "2032-02-29T11:00"},
      {"3001011200", "2030-01-01T11:00"}, {"210001011200", "2100-01-01T11:00"}};
  for (const auto& [text, instant] : cases) {
    BOOST_TEST(has(to_text(config::pbs::parse_date_time(text, noon)), instant));
  }
  for (const auto* bad : {"", "900", "2460", "1200.5", "321200", "13011200", "3102301200"}) {
    CHECK_REFUSED(config::pbs::parse_date_time(bad, noon), "expected");
  }
}

BOOST_AUTO_TEST_CASE(what_is_printed_can_be_read_back) {
  check_property([](uint32_t number, uint16_t index) {
    using namespace config::pbs;
    const Duration time = std::chrono::seconds{number / 2};
    RC_ASSERT(parse_walltime(walltime_text(time)).count() == time.count());
    const int64_t bytes = int64_t{number} << (index % 28);
    RC_ASSERT(parse_bytes(bytes_text(bytes)) == bytes);
    const auto named = parse_job_id(job_id_text({JobId{number} + 1, index}));
    RC_ASSERT(named.id == JobId{number} + 1);
    RC_ASSERT(to_text(*named.subjobs) == std::to_string(index));
  });
}

BOOST_AUTO_TEST_CASE(a_selection_books_the_sum_of_its_chunks) {
  check_property([] {
    Words terms;
    Resources sum;
    for (int left = *rc::gen::inRange(1, 6); left > 0; --left) {
      const int64_t count = *rc::gen::inRange(1, 99);
      const int64_t cpus = *rc::gen::inRange(1, 99);
      const int64_t megabytes = *rc::gen::inRange(0, 9999);
      terms.push_back(join({std::to_string(count), "ncpus=" + std::to_string(cpus),
                            "mem=" + std::to_string(megabytes) + "mb"},
                           ":"));
      sum += Resources{cpus * millis_per_cpu, megabytes * mib} * count;
    }
    const auto job = qsub_line("-l select=" + join(terms, "+"));
    RC_ASSERT(to_text(config::total_of(job.spec.demand)) == to_text(sum));
  });
}

BOOST_AUTO_TEST_CASE(any_line_is_read_or_refused_by_its_place) {
  check_property(
      [] {
        const Words pieces{" -l ",      " -W ",
                           " -o ",      " -J ",
                           " -v ",      " -a ",
                           "select=",   "nodes=",
                           "walltime=", "mem=",
                           "ppn=",      "depend=",
                           "afterok",   ":",
                           "+",         ",",
                           "=",         "'",
                           "[",         "]",
                           "$",         "1",
                           "-",         " ",
                           "gb",        "999999999999999999"};
        const auto line =
            join(*rc::gen::resize(8, rc::gen::container<Words>(rc::gen::elementOf(pieces))), "");
        const auto refusal = refusal_of([&] { qsub_line("-h " + line); });
        RC_ASSERT(refusal.empty() || refusal.starts_with("job.pbs:2: "));
      },
      1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
