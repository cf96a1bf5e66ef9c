#pragma once

#include "actors/core/directory.hpp"
#include "protocol/records/api.hpp"

namespace troupe {

/// Unset for an actor of the controller.
std::optional<std::string> node_hosting(std::string_view path);
/// Whose daemon must answer: a node's, the controller's (`no_node`), or else any.
std::optional<std::string> node_asked_by(const api::ListActors& request);

/// Asks no actor. `clock` is the time on theirs.
api::ActorPage list_actors(const Directory& directory, const api::ListActors& request,
                           Duration clock);

}  // namespace troupe
