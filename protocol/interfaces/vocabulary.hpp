#pragma once

// How records travel as CAF messages, and what every actor understands.

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>
#include <variant>

#include "protocol/records/actor_status.hpp"

/// Names a message that never leaves its process, and so needs no list of fields.
#define TROUPE_MESSAGE(Name) static constexpr std::string_view record_name = #Name;

namespace troupe {

template <class T>
concept Message = requires {
  T::record_name;
};

}  // namespace troupe

// Within a process, messages move as they are. CAF needs no serialiser for them.
template <troupe::Message T>
struct caf::allowed_unsafe_message_type<T> : std::true_type {};
template <class... Ts>
struct caf::allowed_unsafe_message_type<std::variant<Ts...>> : std::true_type {};

namespace troupe {

template <class M>
using Takes = caf::reacts_to<M>;
template <class M>
using Answers = typename caf::replies_to<M>::template with<typename M::Answer>;

/// Asks for an actor's state, deadlines and last messages.
struct Describe {
  using Answer = ActorDetail;
  TROUPE_MESSAGE(Describe)
};

/// Fails an actor, as a drill for its supervisor.
struct Crash {
  TROUPE_MESSAGE(Crash)
};

/// An actor's interface: its own messages, and those that all have in common.
template <class... Own>
using Interface = caf::typed_actor<Own..., Answers<Describe>, Takes<Crash>>;

/// Where to find an actor of some interface. Unlike a handle, it outlasts restarts.
template <class Handle>
struct Address {
  std::string path;
};

}  // namespace troupe
