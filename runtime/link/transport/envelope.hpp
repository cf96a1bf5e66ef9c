#pragma once

// What crosses a link: each message is one Envelope, as msgpack with named fields.

#include "protocol/records/api.hpp"
#include "protocol/records/link.hpp"

namespace troupe::link {
namespace letter {

/// Asks for a Receipt.
struct Ping {
  TROUPE_RECORD(Ping)
};

struct Receipt {
  uint64_t bytes = 0;  ///< Of all messages so far.
  TROUPE_RECORD(Receipt, bytes)
};

struct Opened {
  uint64_t session = 0;
  Welcome welcome;
  TROUPE_RECORD(Opened, session, welcome)
};

struct Closed {
  uint64_t session = 0;
  std::string cause;
  TROUPE_RECORD(Closed, session, cause)
};

/// A question, like an OutputQuery.
struct Call {
  User user;
  api::Request request;
  TROUPE_RECORD(Call, user, request)
};

struct Reply {
  api::Response response;
  TROUPE_RECORD(Reply, response)
};

struct Renewal {
  std::string certificate;
  TROUPE_RECORD(Renewal, certificate)
};

}  // namespace letter

using Letter =
    std::variant<letter::Ping, letter::Receipt, Hello, letter::Opened, letter::Closed, ToNode,
                 FromNode, letter::Call, OutputQuery, letter::Reply, letter::Renewal>;

struct Envelope {
  Letter letter;
  std::optional<uint64_t> question;  ///< It wants a Reply that `answers` this number.
  std::optional<uint64_t> answers;
  /// Numbers the payload of a Prepare, which is left out if the last Prepare had the same.
  std::optional<uint64_t> payload;
  TROUPE_RECORD(Envelope, letter, question, answers, payload)
};

}  // namespace troupe::link
