#include "actors/job/inbox.hpp"

namespace troupe {
namespace {

constexpr size_t most_letters_before_a_command = 256;

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::move_iterator{from.begin()}, std::move_iterator{from.end()});
}

/// Whether `later` could be folded into `waiting`.
bool merge(input::Any& waiting, input::Any& later) {
  if (waiting.index() != later.index()) return false;
  if (auto* offer = std::get_if<Offer>(&waiting)) {
    auto& more = std::get<Offer>(later);
    if (offer->ticket != more.ticket || offer->term != more.term) return false;
    append(offer->placements, more.placements);
  } else if (auto* news = std::get_if<input::News>(&waiting)) {
    append(news->items, std::get<input::News>(later).items);
  } else if (auto* report = std::get_if<NodeReport>(&waiting)) {
    auto& newer = std::get<NodeReport>(later);
    if (report->node != newer.node || report->report.step != newer.report.step) return false;
    if (!report->report.outcome) *report = std::move(newer);
  } else if (const auto* lost = std::get_if<NodeLost>(&waiting)) {
    const auto& again = std::get<NodeLost>(later);
    return lost->node == again.node && lost->attempt == again.attempt &&
           lost->is_reachable == again.is_reachable;
  } else if (auto* order = std::get_if<Preempt>(&waiting)) {
    *order = std::get<Preempt>(later);
  } else if (const auto* deadline = std::get_if<JobDeadline>(&waiting)) {
    return *deadline == std::get<JobDeadline>(later);
  }
  return true;
}

}  // namespace

void JobInbox::add(input::Any input) {
  for (auto& letter : letters_) {
    if (merge(letter.input, input)) return;
  }
  letters_.push_back({std::move(input), {}});
}

void JobInbox::add(input::Command command, std::function<void(Result<api::Done>)> answer) {
  if (letters_.size() >= most_letters_before_a_command) {
    return answer(Refusal{RefusalKind::unavailable, "the job has too many commands waiting"});
  }
  letters_.push_back({std::move(command), std::move(answer)});
}

void JobInbox::refuse_commands(const Refusal& refusal) {
  std::erase_if(letters_, [&](const Letter& letter) {
    if (letter.answer) letter.answer(refusal);
    return letter.answer != nullptr;
  });
}

JobInbox::Letter JobInbox::take() {
  auto first = std::move(letters_.front());
  letters_.erase(letters_.begin());
  if (letters_.empty()) letters_.shrink_to_fit();
  return first;
}

}  // namespace troupe
