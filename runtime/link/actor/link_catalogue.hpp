#pragma once

// What the controller's own link actors tell each other.

#include "protocol/interfaces/catalogue.hpp"
#include "runtime/link/actor/wire.hpp"
#include "runtime/link/transport/listener.hpp"

namespace troupe::link {

struct Enrol {
  using Answer = Verdict;
  std::string node;
  std::string token;
  Certificate applicant;
  TROUPE_MESSAGE(Enrol)
};

struct Vouch {
  using Answer = Verdict;
  std::string node;
  Certificate certificate;
  bool renew = false;  ///< If that is due.
  TROUPE_MESSAGE(Vouch)
};

struct LinkEnded {
  std::string node;
  std::string key;
  TROUPE_MESSAGE(LinkEnded)
};

struct Arrived {
  std::shared_ptr<Arrival> arrival;
  TROUPE_MESSAGE(Arrived)
};

struct TurnedAway {
  std::string address;
  std::string cause;
  TROUPE_MESSAGE(TurnedAway)
};

struct CutLink {
  std::string node;
  std::string cause;
  TROUPE_MESSAGE(CutLink)
};

struct TestLink {
  TROUPE_MESSAGE(TestLink)
};

// clang-format off

/// An AuthorityHandle that also judges the nodes that arrive.
using RegistrarHandle = Interface<
    Answers<NewToken>,
    Answers<RevokeNode>,
    Answers<Enrol>,
    Answers<Vouch>,
    Takes<LinkEnded>>;        // the name is no longer held for that key

/// Listens, and supervises one link for each connected node.
using LinksHandle = Interface<
    Takes<Arrived>,           // from its listener
    Takes<TurnedAway>,        // from its listener
    Takes<CutLink>>;

/// A NodeEndHandle that stands for a session on another machine.
using LinkHandle = Interface<
    Takes<Joined>,
    Takes<ToNode>,
    Takes<SessionClosed>,
    Answers<FetchOutput>,
    Answers<RemoteCall>,
    Takes<CutLink>,
    Takes<TestLink>,          // a machine that has rebooted answers with a reset
    Takes<FromWire>,
    Takes<WireClosed>>;

// clang-format on

inline Address<RegistrarHandle> registrar_address() { return {at::authority().path}; }
inline Address<LinksHandle> links_address() { return {at::controller().path + "/links"}; }
inline Address<LinkHandle> link_address(const std::string& node) {
  return {links_address().path + '/' + node};
}

}  // namespace troupe::link
