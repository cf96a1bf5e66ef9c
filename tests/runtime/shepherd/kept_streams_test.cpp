// The streams that a node keeps: whole for a reader, and in bounded space.

#include <sys/mount.h>

#include "node.hpp"
#include "runtime/shepherd/step/kept_stream.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using shepherd::segment_bytes;
namespace fs = std::filesystem;

struct Keeping : Node {
  shepherd::StreamFiles files_of(const StepId& step) const {
    return shepherd::StreamFiles{spool_file("output", step) + ".out"};
  }

  OutputChunk chunk_at(const StepId& step, uint64_t offset, bool consumes) {
    return std::get<OutputChunk>(read({.step = step, .offset = offset, .consumes = consumes}));
  }

  /// Reads so many bytes without a gap, and calls `check` between reads.
  void consume(const StepId& step, uint64_t length, const std::function<void()>& check) {
    uint64_t offset = 0;
    BOOST_REQUIRE(eventually([&] {
      const auto chunk = chunk_at(step, offset, true);
      BOOST_REQUIRE(chunk.missing == 0);
      check();
      return (offset += chunk.bytes.size()) == length;
    }));
  }

  void await_full_window(const StepId& step) const {
    BOOST_REQUIRE(eventually(
        [&] { return files_of(step).disk_bytes() >= shepherd::window_segments * segment_bytes; }));
  }
};

/// A disk of 32 MiB for the spool. It takes root.
struct SpoolDisk {
  explicit SpoolDisk(std::string folder) : path{std::move(folder)} {
    fs::create_directory(path);
    is_mounted = ::mount("tmpfs", path.c_str(), "tmpfs", 0, "size=32m") == 0;
  }
  ~SpoolDisk() { ::umount2(path.c_str(), MNT_DETACH); }

  static boost::test_tools::assertion_result available(boost::unit_test::test_unit_id) {
    const Scratch scratch;
    return SpoolDisk{scratch / "disk"}.is_mounted;
  }

  std::string path;
  bool is_mounted;
};

BOOST_FIXTURE_TEST_SUITE(kept_streams, Keeping)

BOOST_AUTO_TEST_CASE(a_job_waits_for_its_reader_who_gets_every_byte) {
  const auto step = launch(shell("head -c 100M /dev/zero; echo oops >&2"));
  await_full_window(step);
  BOOST_TEST(inspect(step).phase == StepPhase::running);
  consume(step, 100 * segment_bytes,
          [&] { BOOST_REQUIRE(files_of(step).starts().size() <= shepherd::window_segments + 2); });
  const auto report = reaches(step, StepPhase::ended);
  BOOST_TEST(report.outcome.value().detail == "exited with status 0");
  BOOST_TEST(report.usage.output_bytes == 100 * segment_bytes);
  BOOST_TEST(report.usage.error_bytes == 5U);
  chunk_at(step, 100 * segment_bytes, true);
  BOOST_TEST(chunk_at(step, 0, false).missing == 84 * segment_bytes);
}

BOOST_AUTO_TEST_CASE(without_a_reader_bytes_are_dropped_and_leave_a_gap) {
  const auto step =
      launch(shell("trap '' TERM; head -c 70M /dev/zero; echo 1 >done; " + gate + "echo tail"));
  await_full_window(step);
  send(launcher::Tell{step, StopRequest{}});  // Which shortens its patience.
  pids_in("done");
  consume(step, 64 * segment_bytes, [] {});
  scratch.write("go", "");
  BOOST_TEST(outcome(step).detail.ends_with("all of its output: nobody was reading it"));
  const auto gap = chunk_at(step, 64 * segment_bytes, true);
  BOOST_TEST(gap.bytes.empty());
  BOOST_TEST(gap.missing > 5 * segment_bytes);
  const auto rest = kept(step, OutputStream::out, 64 * segment_bytes + gap.missing);
  BOOST_TEST(rest.ends_with("tail\n"));
  BOOST_TEST(gap.missing + rest.size() == 6 * segment_bytes + 5);
}

BOOST_AUTO_TEST_CASE(the_total_is_bounded_and_the_oldest_finished_stream_goes_first) {
  std::vector<StepId> steps;
  for (int hours = 4; hours > 0; --hours) {
    const auto step = steps.emplace_back(launch(shell("echo x")));
    outcome(step);
    if (steps.size() > 1) send(launcher::Forget{step});
    fs::resize_file(files_of(step).segment(0), 400 * segment_bytes);
    fs::last_write_time(files_of(step).segment(0), fs::file_time_type::clock::now() - hours * 1h);
  }
  start_launcher();
  BOOST_TEST(eventually([&] { return files_of(steps[2]).starts().empty(); }));
  BOOST_TEST(files_of(steps[1]).starts().empty());
  BOOST_TEST(files_of(steps[0]).starts().size() == 1U);
  BOOST_TEST(files_of(steps[3]).starts().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_small_disk_keeps_room_for_the_store,
                     *boost::unit_test::precondition(SpoolDisk::available)) {
  const SpoolDisk disk{scratch / "disk"};
  spool = disk.path + "/spool";
  start_launcher();
  const auto old = launch(shell("head -c 20M /dev/zero"));
  outcome(old);
  send(launcher::Forget{old});
  for (const auto& path : {files_of(old).segment(0), files_of(old).folder()}) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - 1min);
  }
  const auto step = launch(shell("head -c 50M /dev/zero"));
  BOOST_REQUIRE(eventually([&] { return files_of(step).starts().size() > 20; }));
  BOOST_TEST(!fs::exists(files_of(old).folder()));
  consume(step, 50 * segment_bytes,
          [&] { BOOST_REQUIRE(fs::space(disk.path).free > 9 * segment_bytes); });
  BOOST_TEST(outcome(step).detail == "exited with status 0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
