#pragma once

#include <functional>
#include <mutex>

#include "protocol/records/api.hpp"

namespace troupe {

/// Which request an answer belongs to.
struct Ticket {
  uint64_t connection = 0;
  uint64_t request_id = 0;
  size_t request_bytes = 0;  ///< Decoded.
};

/// A response, ready to be sent.
struct Answer {
  /// A response too large for a frame becomes a Refusal.
  Answer(const Ticket& ticket, const api::Response& response);

  Ticket ticket;
  std::string frame;
  /// It only tells what was asked, so a refusal in its place hides nothing that was done.
  bool is_expendable;
};

/// Carries answers from any thread to the server's. Replies share it, so it outlives the server.
class AnswerQueue {
 public:
  /// `wake` is called, on the answering thread, when the queue ceases to be empty.
  explicit AnswerQueue(std::function<void()> wake) : wake_{std::move(wake)} {}

  void push(Answer answer);
  std::vector<Answer> take();
  /// Drops all later answers.
  void close();

 private:
  std::mutex mutex_;
  std::function<void()> wake_;
  std::vector<Answer> answers_;
};

}  // namespace troupe
