#include "runtime/extensions/guest/guest_host.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {
namespace {

JobRef job_named(std::string_view id) {
  const auto job = parse_job_ref(id);
  if (!job) throw ext::Refusal{"'" + std::string{id} + "' is not the id of a job"};
  return *job;
}

}  // namespace

std::string tamed(std::string_view text) {
  return printable(text.substr(0, most_text_bytes)) + (text.size() > most_text_bytes ? "..." : "");
}

void apply_changes(const Effects& effects, ext::Texts& state) {
  for (const auto& [key, value] : effects.state) {
    value ? void(state[key] = *value) : void(state.erase(key));
  }
}

GuestHost::GuestHost(GuestSetup setup, Daemon daemon)
    : setup_{std::move(setup)}, daemon_{std::move(daemon)} {
  for (const auto& [key, value] : setup_.state) settled_bytes_ += key.size() + value.size();
  state_bytes_ = settled_bytes_;
}

Effects GuestHost::settle(bool keeps_state) {
  if (!keeps_state) {
    effects_.state.clear();
    state_bytes_ = settled_bytes_;
  }
  apply_changes(effects_, setup_.state);
  settled_bytes_ = state_bytes_;
  return std::exchange(effects_, {});
}

void GuestHost::require_own_thread() const {
  if (std::this_thread::get_id() == thread_) return;
  throw std::logic_error{"the host was used from another thread than the extension's own"};
}

// ---- The state

std::optional<std::string> GuestHost::get(std::string_view key) const {
  require_own_thread();
  if (const auto changed = effects_.state.find(key); changed != effects_.state.end()) {
    return changed->second;
  }
  const auto found = setup_.state.find(key);
  return found == setup_.state.end() ? std::nullopt : std::optional{found->second};
}

ext::Texts GuestHost::all() const {
  require_own_thread();
  auto state = setup_.state;
  apply_changes(effects_, state);
  return state;
}

void GuestHost::set(std::string_view key, std::string_view value) {
  change(key, std::string{value});
}
void GuestHost::erase(std::string_view key) { change(key, std::nullopt); }

void GuestHost::change(std::string_view key, std::optional<std::string> value) {
  const auto before = get(key);
  if (before == value) return;
  const auto bytes_of = [&](const auto& held) { return held ? key.size() + held->size() : 0; };
  const auto bytes = state_bytes_ - bytes_of(before) + bytes_of(value);
  if (bytes > most_state_bytes) {
    throw std::length_error{"an extension's state can have at most " + size_text(most_state_bytes)};
  }
  state_bytes_ = bytes;
  effects_.state[std::string{key}] = std::move(value);
}

// ---- The actor

void GuestHost::show(std::string_view key, std::string_view value) {
  require_own_thread();
  const auto name = tamed(key);
  if (!value.empty() && shown_.size() == most_shown_keys && !shown_.contains(name)) {
    throw std::length_error{"an extension can show at most " + counted(most_shown_keys, "key")};
  }
  value.empty() ? void(shown_.erase(name)) : void(shown_[name] = tamed(value));
  effects_.shown = shown_;
}

void GuestHost::set_timer(std::string_view name, Duration delay) {
  require_own_thread();
  effects_.timers[std::string{name}] = std::clamp(delay, Duration{}, limits::longest_duration);
}

void GuestHost::cancel_timer(std::string_view name) {
  require_own_thread();
  effects_.timers[std::string{name}].reset();
}

// ---- The cluster

template <class Request>
typename Request::Answer GuestHost::ask(Request request) {
  require_own_thread();
  if constexpr (!std::is_same_v<Request, api::ShowJob>) effects_.has_acted = true;
  auto response = daemon_.ask(std::move(request));
  if (const auto* refusal = std::get_if<Refusal>(&response)) throw ext::Refusal{refusal->message};
  return std::get<typename Request::Answer>(std::move(response));
}

ext::Job GuestHost::job(std::string_view id) {
  return job_of(ask(api::ShowJob{job_named(id)}).job);
}

std::string GuestHost::submit(const ext::NewJob& job) {
  return std::to_string(ask(submit_of(job)).id);
}

void GuestHost::update(std::string_view id, const ext::Terms& terms) {
  const auto before = job(id).terms;
  if (terms.executor != before.executor || terms.reservation != before.reservation) {
    throw ext::Refusal{"the executor and the reservation of a job cannot be updated"};
  }
  const auto ref = job_named(id);
  if (const auto changes = changes_between(before, terms); !changes.is_empty())
    ask(api::Act{ref, changes});
  if (terms.hold == before.hold) return;
  ask(api::Act{ref, terms.hold ? command::Any{command::Hold{}} : command::Release{}});
}

void GuestHost::requeue(std::string_view id, bool hold) {
  ask(api::Act{job_named(id), command::Requeue{hold}});
}

void GuestHost::cancel(std::string_view id) { ask(api::Act{job_named(id), command::Cancel{}}); }

void GuestHost::drain(std::string_view node, std::string_view reason) {
  ask(api::ActOnNode{std::string{node}, node_command::Drain{std::string{reason}}});
}

void GuestHost::resume(std::string_view node) {
  ask(api::ActOnNode{std::string{node}, node_command::Resume{}});
}

std::string GuestHost::node_token(const ext::Words& nodes, Duration lifetime) {
  if (nodes.empty()) throw std::invalid_argument{"a token needs the names of its nodes"};
  return ask(api::IssueToken{nodes, lifetime}).text;
}

}  // namespace troupe::hosting
