#include "runtime/console/model/readings.hpp"

namespace troupe::console {
namespace {

constexpr std::chrono::seconds silent_after{2};
constexpr std::chrono::seconds pause_after_refusal{1};
constexpr std::chrono::seconds kept_unwanted{10};

}  // namespace

std::vector<Errand> Readings::ask_for(std::vector<Want> wants, Duration clock) {
  clock_ = clock;
  std::vector<Errand> errands;
  for (auto& want : wants) {
    auto& reading = readings_[want.topic];
    if (reading.variant != want.variant) {
      reading.variant = std::move(want.variant);
      reading.refusal.clear();
      reading.is_asked = false;
    }
    reading.wanted_at = clock;
    if (!is_due(reading, want.every)) continue;
    reading.is_asked = reading.is_under_way = true;
    reading.asked_at = clock;
    errands.push_back({new_ticket(), std::move(want.request)});
    topics_by_ticket_.emplace(last_ticket_, std::move(want.topic));
  }
  std::erase_if(readings_, [&](const auto& entry) {
    return !entry.second.is_under_way && clock - entry.second.wanted_at > kept_unwanted;
  });
  return errands;
}

bool Readings::is_due(const Reading& reading, Duration every) const {
  if (reading.is_under_way) return false;
  return !reading.is_asked ||
         clock_ - reading.answered_at >= (reading.refusal.empty() ? every : pause_after_refusal);
}

std::optional<std::string> Readings::receive(uint64_t ticket, api::Response response) {
  auto entry = topics_by_ticket_.extract(ticket);
  if (entry.empty()) return std::nullopt;
  auto& reading = readings_.at(entry.mapped());
  reading.is_under_way = false;
  reading.answered_at = clock_;
  if (reading.wanted_at != clock_) reading.is_asked = false;
  if (!reading.is_asked) return std::nullopt;
  if (auto* refusal = std::get_if<Refusal>(&response)) {
    reading.refusal = std::move(refusal->message);
    return std::nullopt;
  }
  reading.refusal.clear();
  reading.answer = std::move(response);
  return std::move(entry.mapped());
}

std::string Readings::problem(std::string_view topic) const {
  const auto found = readings_.find(topic);
  if (found == readings_.end()) return "";
  const auto& reading = found->second;
  const auto waited = std::chrono::floor<std::chrono::seconds>(clock_ - reading.asked_at);
  return reading.is_under_way && waited >= silent_after ? "silent for " + to_text(waited)
                                                        : reading.refusal;
}

}  // namespace troupe::console
