#pragma once

#include "actors/core/directory.hpp"
#include "protocol/records/api.hpp"

namespace troupe {

/// Unset for an actor of the controller.
std::optional<std::string> node_hosting(std::string_view path);

/// Asks no actor. `clock` is the time on theirs.
api::ActorPage list_actors(const Directory& directory, const api::ListActors& request,
                           Duration clock);

}  // namespace troupe
