#include "runtime/console/model/output_tail.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe::console {
namespace {

constexpr uint64_t output_bytes_kept = uint64_t{64} << 10;

/// A progress bar leaves only its last state.
std::string as_left_on_screen(std::string_view line) {
  constexpr size_t tab_stop = 8;
  while (line.ends_with('\r')) line.remove_suffix(1);
  line.remove_prefix(line.rfind('\r') + 1);
  std::string text;
  for (const char c : line) {
    c == '\t' ? text.append(tab_stop - text.size() % tab_stop, ' ') : text.append(1, c);
  }
  return text;
}

}  // namespace

std::optional<Want> OutputTail::follow(const Job& job, OutputStream stream) {
  using namespace std::chrono_literals;
  const auto attempt = std::find_if(job.attempts.rbegin(), job.attempts.rend(),
                                    [](const Attempt& each) { return !each.steps.empty(); });
  if (attempt == job.attempts.rend()) {
    *this = {};
    return std::nullopt;
  }
  auto subject =
      join({to_text(AttemptId{job.id, attempt->number}), std::string{name_of(stream)}}, " ");
  if (subject != subject_) *this = {};
  subject_ = std::move(subject);
  // A silent node holds up only its own jobs' output.
  topic_ = "output on " + attempt->steps.front().node;
  const Duration pause = attempt->outcome ? 10s : 500ms;
  return Want{topic_, api::ReadOutput{job.ref(), attempt->number, stream, end_ + leap_},
              attempt->outcome ? subject_ + " ended" : subject_, is_behind_ ? 0s : pause};
}

void OutputTail::take(const std::string& topic, const Readings& readings) {
  const auto* chunk = readings.get<OutputChunk>(topic);
  if (topic == topic_ && chunk != nullptr) take_chunk(*chunk);
}

void OutputTail::take_chunk(const OutputChunk& chunk) {
  const auto size = chunk.bytes.size();
  const bool is_long = size >= output_bytes_kept;
  is_known_ = true;
  is_behind_ = is_long || leap_ > 0 || chunk.missing > 0;
  if (size == 0 && chunk.missing == 0) {
    leap_ = leap_ / 4 < limits::output_chunk_bytes ? 0 : leap_ / 4;
    return;
  }
  if (leap_ > 0 || chunk.missing > 0) text_.clear();
  end_ += leap_ + size + chunk.missing;
  if (leap_ > 0 && size > 0 && !is_long) {
    // It has landed so near the end that there is little to show, and so steps back.
    end_ -= output_bytes_kept - 1;
    leap_ = 0;
    return;
  }
  text_ += chunk.bytes;
  text_.erase(0, text_.size() - std::min(text_.size(), output_bytes_kept));
  leap_ = is_long ? std::max<uint64_t>(leap_ * 2, limits::output_chunk_bytes) : 0;
}

std::vector<Line> OutputTail::lines(size_t most) const {
  std::vector<Line> lines;
  std::string_view rest = text_;
  if (rest.empty()) return lines;
  if (rest.ends_with('\n')) rest.remove_suffix(1);
  for (size_t start = 1; start > 0 && lines.size() < most;) {
    start = rest.rfind('\n') + 1;
    const bool is_cut = start == 0 && end_ > text_.size();
    lines.push_back(
        {Span{(is_cut ? "…" : "") + as_left_on_screen(rest.substr(start)), ink::plain}});
    rest = rest.substr(0, start - 1);
  }
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace troupe::console
