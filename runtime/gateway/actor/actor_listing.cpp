#include "runtime/gateway/actor/actor_listing.hpp"

#include <algorithm>
#include <queue>

#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/searching.hpp"

namespace troupe {
namespace {

using Walk = Directory::Walk;

bool is_wanted(const Vitals& actor, const api::ListActors& request, Duration clock) {
  const auto has_it = [&](std::string_view text) { return mentions(text, request.containing); };
  return (!request.kind || actor.kind() == *request.kind) &&
         (!request.node || node_hosting(actor.path()).value_or(no_node) == *request.node) &&
         (has_it(actor.path()) || has_it(actor.kind()) || has_it(actor.state())) &&
         (!request.only_troubled || actor.is_overdue(clock) || actor.is_faulty(clock));
}

/// With a slash at its end. "/agents" is no actor, so each node's tree has a root of its own.
std::string_view parent_of(std::string_view path) {
  static const auto agents = at::agent("").path;
  const auto parent = path.substr(0, path.rfind('/') + 1);
  return parent == agents ? "/" : parent;
}

/// An actor's place in a listing. The least goes first.
struct Listed {
  int64_t number = 0;
  std::string_view text;
  uint64_t by_path = 0;
  std::shared_ptr<Vitals> actor;

  bool operator<(const Listed& other) const {
    return std::tie(number, text, by_path) < std::tie(other.number, other.text, other.by_path);
  }
};

Listed place_of(const Vitals& actor, ActorOrder order, Duration clock) {
  switch (order) {
    case ActorOrder::kind: return {.text = actor.kind()};
    case ActorOrder::state: return {.text = actor.state()};
    case ActorOrder::mailbox: return {-int64_t{actor.mailbox}};
    case ActorOrder::processed: return {-static_cast<int64_t>(actor.processed)};
    case ActorOrder::rate: return {-static_cast<int64_t>(actor.rate(clock))};
    case ActorOrder::busy: return {-actor.busy.load().count()};
    case ActorOrder::restarts: return {-int64_t{actor.restarts}};
    default: return {};
  }
}

}  // namespace

std::optional<std::string> node_hosting(std::string_view path) {
  static const auto prefix = at::agent("").path;
  if (!path.starts_with(prefix)) return std::nullopt;
  path.remove_prefix(prefix.size());
  return std::string{path.substr(0, path.find('/'))};
}

std::optional<std::string> node_asked_by(const api::ListActors& request) {
  if (request.node || !request.parent) return request.node;
  if (request.parent->starts_with(at::controller().path)) return no_node;
  return node_hosting(*request.parent);
}

api::ActorPage list_actors(const Directory& directory, const api::ListActors& request,
                           Duration clock) {
  const size_t limit = std::clamp(request.limit, 1U, limits::page_entries);
  const bool is_paged = request.order == ActorOrder::path;
  auto prefix = request.parent.value_or("");
  if (!prefix.ends_with('/')) prefix += '/';

  // A node's actors come before the controller's, of which there may be millions.
  const bool wants_a_node = request.node.value_or(no_node) != no_node;
  const auto controller = at::controller().path;

  api::ActorPage page;
  std::priority_queue<Listed> first;
  directory.walk(std::max(request.after, prefix), [&](const std::shared_ptr<Vitals>& actor) {
    if (!actor->path().starts_with(prefix)) return Walk::stop;
    if (wants_a_node && actor->path() == controller) return Walk::stop;
    // A page may start just before the children of the last page's last actor.
    const bool is_child = parent_of(actor->path()) == prefix;
    if ((is_child || !request.parent) && is_wanted(*actor, request, clock)) {
      auto listed = place_of(*actor, request.order, clock);
      listed.by_path = ++page.matching;
      if (first.size() < limit || listed < first.top()) {
        listed.actor = actor;
        first.push(std::move(listed));
      }
      if (first.size() > limit) first.pop();
      if (is_paged && first.size() == limit) return Walk::stop;
    }
    return request.parent ? Walk::past_its_children : Walk::on;
  });
  for (; !first.empty(); first.pop()) page.actors.push_back(first.top().actor->summary(clock));
  std::ranges::reverse(page.actors);
  if (is_paged && page.actors.size() == limit) page.next = page.actors.back().path;
  return page;
}

}  // namespace troupe
