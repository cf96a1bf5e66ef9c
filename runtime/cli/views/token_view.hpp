#pragma once

// Tokens as users see them. These field names are public: scripts rely on them.

#include "protocol/records/api.hpp"

namespace troupe::cli {

/// An entry of `troupe token list`.
struct BearerView {
  std::string id;
  std::string user;
  std::string label;
  Instant created_at;
  Instant expires_at;
  TROUPE_RECORD(BearerView, id, user, label, created_at, expires_at)
};

struct NewBearerView : BearerView {
  std::string token;
  TROUPE_RECORD(NewBearerView, token, id, user, label, created_at, expires_at)
};

/// What `troupe node token` gives.
struct EnrolmentView {
  std::string token;
  Instant expires_at;
  TROUPE_RECORD(EnrolmentView, token, expires_at)
};

inline BearerView bearer_view(const Bearer& bearer) {
  return {bearer.id, bearer.user.name, bearer.label, bearer.created_at, bearer.expires_at};
}

}  // namespace troupe::cli
