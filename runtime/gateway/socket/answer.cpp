#include "runtime/gateway/socket/answer.hpp"

#include <utility>

#include "protocol/records/frame.hpp"
#include "protocol/records/text.hpp"

namespace troupe {

Answer::Answer(const Ticket& ticket, const api::Response& response)
    : ticket{ticket},
      frame{response_frame(ticket.request_id, response)},
      is_expendable{!std::holds_alternative<api::Accepted>(response) &&
                    !std::holds_alternative<api::Done>(response) &&
                    !std::holds_alternative<Refusal>(response)} {
  if (frame.size() <= FrameHeader::size + limits::frame_bytes) return;
  const auto message = "the answer takes " + size_text(frame.size()) + ", above the limit of " +
                       size_text(limits::frame_bytes) + "; ask for less at a time";
  frame = response_frame(ticket.request_id, Refusal{RefusalKind::over_limit, message});
}

void AnswerQueue::push(Answer answer) {
  const std::lock_guard lock{mutex_};
  if (!wake_) return;
  answers_.push_back(std::move(answer));
  if (answers_.size() == 1) wake_();
}

std::vector<Answer> AnswerQueue::take() {
  const std::lock_guard lock{mutex_};
  return std::exchange(answers_, {});
}

void AnswerQueue::close() {
  const std::lock_guard lock{mutex_};
  wake_ = nullptr;
}

}  // namespace troupe
