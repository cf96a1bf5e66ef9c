#include "runtime/tasks/pipeline.hpp"

#include <cerrno>

#include "protocol/records/frame.hpp"
#include "runtime/client/requests.hpp"

namespace troupe::tasks {
namespace {

using namespace std::chrono_literals;

/// A restart takes less, and should leave no trace in a job's output.
constexpr Duration brief_outage = 10s;
constexpr Duration longest_outage = 30min;
constexpr Duration longest_silence = 30s + long_poll;

Duration pause_after(unsigned tries) { return backoff(5ms, tries, 250ms); }

}  // namespace

Pipeline::Pipeline(Home home, OnOutage on_outage)
    : home_{std::move(home)}, on_outage_{std::move(on_outage)} {}

void Pipeline::ask(api::Request request, Take take, Duration delay) {
  waiting_.push_back({std::move(request), std::move(take), Deadline{delay}});
}

void Pipeline::forget() {
  waiting_.clear();
  open_.clear();
}

void Pipeline::send() {
  if (!connection_ && (waiting_.empty() || !connect())) return;
  if (open_.empty()) answer_due_ = Deadline{longest_silence};
  for (auto call = waiting_.begin(); call != waiting_.end() && has_room();) {
    if (!call->not_before.has_passed()) {
      ++call;
      continue;
    }
    unsent_ += request_frame(++request_id_, call->request);
    open_.emplace(request_id_, std::move(*call));
    call = waiting_.erase(call);
  }
  if (unsent_.empty()) return;
  // A failure shows in `receive`, after whatever the daemon said as it hung up.
  const auto count =
      ::send(connection_->descriptor(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (count > 0) unsent_.erase(0, count);
}

bool Pipeline::connect() {
  if (!next_dial_.has_passed()) return false;
  next_dial_ = Deadline{pause_after(dials_++)};
  try {
    connection_.emplace(home_);
  } catch (const client::NoDaemon&) {
    note_outage("no daemon serves " + home_.path);
    return false;
  } catch (const client::Unanswered& error) {
    note_outage(error.what());
    return false;
  }
  client::require_trusted(connection_->listener(), home_);
  return true;
}

void Pipeline::receive() {
  std::array<char, size_t{64} << 10> block;
  while (connection_) {
    const auto count = ::recv(connection_->descriptor(), block.data(), block.size(), 0);
    if (count < 0 && errno == EAGAIN) break;
    if (count <= 0) return hang_up("the daemon in " + home_.path + " hung up");
    answer_due_ = Deadline{longest_silence};
    received_.append(block.data(), count);
    take_answers();
  }
  if (!open_.empty() && answer_due_.has_passed()) {
    hang_up("the daemon in " + home_.path + " does not answer");
  }
}

void Pipeline::take_answers() {
  while (received_.size() >= FrameHeader::size) {
    const auto header = FrameHeader::parse(received_);
    if (header.body_bytes > limits::frame_bytes) {
      throw std::runtime_error{home_.socket() + " does not speak Troupe's protocol"};
    }
    if (received_.size() < FrameHeader::size + header.body_bytes) return;
    auto response =
        parse_response(std::string_view{received_}.substr(FrameHeader::size, header.body_bytes));
    received_.erase(0, FrameHeader::size + header.body_bytes);
    take_answer(header.request_id, response);
  }
}

void Pipeline::take_answer(uint64_t request_id, api::Response& response) {
  const auto* refusal = std::get_if<Refusal>(&response);
  if (request_id == 0 && refusal != nullptr) {
    if (refusal->kind != RefusalKind::over_limit) throw client::Refused{*refusal};
    return hang_up(refusal->message);
  }
  auto entry = open_.extract(request_id);
  if (entry.empty()) return;
  dials_ = 0;
  auto& call = entry.mapped();
  if (refusal != nullptr && refusal->kind == RefusalKind::unavailable) {
    call.not_before = Deadline{pause_after(call.tries++)};
    waiting_.push_back(std::move(call));
    return note_outage(refusal->message);
  }
  outage_.reset();
  if (call.take) call.take(response);
}

void Pipeline::hang_up(const std::string& cause) {
  connection_.reset();
  unsent_.clear();
  received_.clear();
  const auto later_ones = waiting_.begin();
  for (auto& [id, call] : open_) {
    if (api::is_idempotent(call.request)) waiting_.insert(later_ones, std::move(call));
  }
  open_.clear();
  if (!waiting_.empty()) note_outage(cause);
}

void Pipeline::note_outage(const std::string& cause) {
  if (!outage_) outage_ = Outage{Deadline{brief_outage}, Deadline{longest_outage}};
  if (outage_->hopeless.has_passed()) {
    throw client::Unanswered{cause + "; gave up after " + to_text(longest_outage), true};
  }
  if (!outage_->worth_telling || !outage_->worth_telling->has_passed()) return;
  outage_->worth_telling.reset();
  on_outage_(cause + "; waiting up to " + to_text(longest_outage));
}

pollfd Pipeline::watched() const {
  return {.fd = connection_ ? connection_->descriptor() : -1,
          .events = static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT)};
}

Duration Pipeline::idle_time() const {
  if (!connection_) return waiting_.empty() ? at_leisure : next_dial_.remaining();
  auto time = open_.empty() ? at_leisure : answer_due_.remaining();
  if (!has_room()) return time;
  for (const auto& call : waiting_) time = std::min(time, call.not_before.remaining());
  return time;
}

}  // namespace troupe::tasks
