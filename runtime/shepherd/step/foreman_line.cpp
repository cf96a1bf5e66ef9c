#include "runtime/shepherd/step/foreman_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "protocol/records/codec.hpp"
#include "protocol/records/frame.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/spool/step_records.hpp"

namespace troupe::shepherd {
namespace {

// Each report costs the controller a commit. So one waits for the rest of its burst, and a job that
// has just ended needs only its last.
constexpr std::chrono::milliseconds burst_length{20};
constexpr std::chrono::milliseconds least_report_interval{200};

constexpr size_t most_news_bytes = size_t{128} << 10;

Outcome believed(const Outcome& claimed) {
  const bool is_plausible =
      claimed.state == JobState::succeeded || claimed.state == JobState::launch_failed;
  Outcome outcome{.state = is_plausible ? claimed.state : JobState::failed,
                  .detail = printable(claimed.detail)};
  if (claimed.exit_status) outcome.exit_status = std::clamp(*claimed.exit_status, 0, 255);
  if (claimed.signal) outcome.signal = std::clamp(*claimed.signal, 1, 127);
  return outcome;
}

}  // namespace

void tell_shepherd(int line, const ForemanNews& news) {
  const auto body = encode(news);
  const FrameHeader header{.body_bytes = static_cast<uint32_t>(body.size())};
  std::ignore = write_all(line, header.bytes() + body);
}

Fd ForemanLine::open(const std::vector<Task>& tasks) {
  names_.reserve(tasks.size());
  for (const auto& task : tasks) names_.push_back(task.name);
  auto pipe = Pipe::open();
  pipe_ = std::move(pipe.read);
  return std::move(pipe.write);
}

void ForemanLine::listen(std::vector<TaskReport>& reports) {
  // More than the pipe holds, but an endless speaker keeps the shepherd from nothing.
  for (size_t heard = 0; pipe_ && heard < most_news_bytes;) {
    std::array<char, 4096> block;
    const auto count = ::read(pipe_.get(), block.data(), block.size());
    if (count == 0) pipe_.reset();
    if (count <= 0) return;
    heard += count;
    unread_.append(block.data(), count);
    try {
      take_frames(reports);
    } catch (const DecodeError&) {
      pipe_.reset();
    }
  }
}

void ForemanLine::take_frames(std::vector<TaskReport>& reports) {
  while (unread_.size() >= FrameHeader::size) {
    const size_t length = FrameHeader::parse(unread_).body_bytes;
    if (length > most_news_bytes) throw DecodeError{"it is too long"};
    if (unread_.size() < FrameHeader::size + length) return;
    auto news = decode<ForemanNews>(std::string_view{unread_}.substr(FrameHeader::size, length));
    unread_.erase(0, FrameHeader::size + length);
    for (auto& report : news.tasks) accept(std::move(report), reports);
    if (news.outcome) outcome_ = believed(*news.outcome);
  }
}

void ForemanLine::accept(TaskReport report, std::vector<TaskReport>& reports) {
  if (std::ranges::count(names_, report.name) == 0) return;
  for (auto& event : std::exchange(report.events, {})) add_event(report, std::move(event));
  const auto known = std::ranges::find(reports, report.name, &TaskReport::name);
  auto& kept = known != reports.end() ? *known : reports.emplace_back();
  report.serial = kept.serial + 1;
  kept = std::move(report);
  news_due_at_ = std::min(news_due_at_, std::max(Clock::now() + burst_length, quiet_until_));
}

void ForemanLine::note_published() {
  news_due_at_ = never;
  quiet_until_ = Clock::now() + least_report_interval;
}

}  // namespace troupe::shepherd
