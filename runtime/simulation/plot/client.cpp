#include "runtime/simulation/plot/client.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;

void Client::send(const User& user, const std::string& deed, api::Request request, Then then) {
  world_.scene.note(user.name, deed);
  errands_[++last_number_] = {user, deed, std::move(request), std::move(then)};
  try_once(last_number_);
}

void Client::after(Duration delay, std::function<void()> action) {
  ++postponed_;
  world_.scene.agenda.after(delay, [this, action = std::move(action)] {
    --postponed_;
    action();
  });
}

std::optional<std::string> Client::unfinished() const {
  if (errands_.empty())
    return postponed_ > 0 ? std::optional{"users have more to do"} : std::nullopt;
  const auto& errand = errands_.begin()->second;
  return errand.user.name + ", who " + errand.deed + ", has no answer";
}

void Client::try_once(uint64_t number) {
  const auto& errand = errands_.at(number);
  world_.call(errand.user, errand.request,
              [this, number](const api::Response& response) { on_response(number, response); });
}

void Client::on_response(uint64_t number, const api::Response& response) {
  auto& scene = world_.scene;
  const auto* refusal = std::get_if<Refusal>(&response);
  if (refusal != nullptr &&
      (refusal->kind == RefusalKind::unavailable || refusal->kind == RefusalKind::storage)) {
    const auto pause = backoff(20ms, errands_.at(number).tries++, 8s);
    return scene.agenda.after(scene.dice.between(pause / 2, pause),
                              [this, number] { try_once(number); });
  }
  const auto errand = std::move(errands_.extract(number).mapped());
  const auto* accepted = std::get_if<api::Accepted>(&response);
  const auto result = refusal != nullptr    ? "refused: " + refusal->message
                      : accepted != nullptr ? "job " + std::to_string(accepted->id)
                                            : "done";
  scene.note(errand.user.name, "(" + errand.deed + ") " + result);
  if (errand.then) errand.then(response);
}

}  // namespace troupe::simulation
