#include <algorithm>

#include "actors/core/spawn.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/gateway/actor/desk.hpp"
#include "runtime/link/trust/crypto.hpp"
#include "runtime/posix/logins.hpp"

namespace troupe {
namespace {

constexpr std::string_view bearer_documents = "bearer/";
constexpr size_t secret_bytes = 24;
constexpr size_t id_digits = 12;

/// A token is all chance, so a fast hash keeps it as safe as a slow one would.
std::string digest_of(const std::string& token) { return link::seal_of("bearer", token); }

Result<User> user_named(const std::string& name) {
  if (const auto login = find_login(name)) return login->user;
  return Refusal{RefusalKind::invalid,
                 "the controller knows no user '" + printable(name.substr(0, 64)) + "'"};
}

/// It has a thread of its own, since the user database may be across a network.
class UsersActor : public Actor {
 public:
  using Handle = UsersHandle;

  UsersActor(Birth birth, DaemonFacts daemon)
      : Actor{std::move(birth)}, daemon_{std::move(daemon)} {}

  void on(LookUpUser& question, const Answer<Result<User>>& answer) {
    answer(user_named(question.name));
  }

  void on(OnBehalf<api::Authenticate>& call, const Answer<Result<api::Identity>>& answer) {
    if (!is_loaded_) return answer(restarting());
    const auto found = bearers_.find(digest_of(call.request.token));
    if (found == bearers_.end()) {
      return answer(Refusal{RefusalKind::forbidden, "the token is unknown, or has been revoked"});
    }
    const auto& bearer = found->second;
    if (bearer.expires_at > now()) {
      return answer(api::Identity{bearer, is_admin(bearer.user, daemon_, *config())});
    }
    answer(Refusal{RefusalKind::forbidden, "the token expired at " + to_text(bearer.expires_at)});
  }

  void on(OnBehalf<api::CreateBearer>& call, const Answer<Result<api::NewBearer>>& answer) {
    if (!is_loaded_) return answer(restarting());
    const auto& request = call.request;
    if (const auto fault = objection_to(call)) return answer(*fault);
    const bool is_own = request.user.empty() || request.user == call.user.name;
    const auto named = is_own ? Result<User>{call.user} : user_named(request.user);
    if (const auto* refusal = std::get_if<Refusal>(&named)) return answer(*refusal);
    const auto& user = std::get<User>(named);
    if (!make_room_for(user)) {
      return answer(Refusal{RefusalKind::over_limit,
                            user.name + " has " + counted(limits::tokens_per_user, "token") +
                                " already; revoke some with `troupe token revoke`"});
    }
    const auto token = "troupe_" + link::random_hex(secret_bytes);
    const auto digest = digest_of(token);
    const auto& bearer = bearers_[digest] = {
        digest.substr(0, id_digits), user, request.label, now(), now() + request.lifetime,
        request.is_for_shell};
    save(digest, encode(bearer),
         [this, answer, digest,
          made = api::NewBearer{token, bearer, daemon_.http_url}](const Result<api::Done>& saved) {
           if (std::holds_alternative<api::Done>(saved)) return answer(made);
           bearers_.erase(digest);
           answer(std::get<Refusal>(saved));
         });
  }

  void on(OnBehalf<api::ListBearers>& call, const Answer<Result<api::BearerList>>& answer) {
    if (!is_loaded_) return answer(restarting());
    api::BearerList list;
    for (const auto& [digest, bearer] : bearers_) {
      const bool may_see = call.is_admin || bearer.user.uid == call.user.uid;
      if (may_see && bearer.expires_at > now()) list.bearers.push_back(bearer);
    }
    std::ranges::sort(list.bearers, {}, &Bearer::created_at);
    answer(std::move(list));
  }

  // It stays valid until its removal is on disk, so that a restart cannot bring it back.
  void on(OnBehalf<api::RevokeBearer>& call, const Answer<Result<api::Done>>& answer) {
    if (!is_loaded_) return answer(restarting());
    const auto& id = call.request.id;
    const auto found = bearers_.lower_bound(id);
    if (found == bearers_.end() || found->second.id != id ||
        (!call.is_admin && found->second.user.uid != call.user.uid)) {
      return answer(Refusal{RefusalKind::not_found, "you have no token with the id '" +
                                                        printable(id.substr(0, id_digits * 2)) +
                                                        "'; see `troupe token list`"});
    }
    save(found->first, std::nullopt,
         [this, answer, digest = found->first](const Result<api::Done>& saved) {
           if (std::holds_alternative<api::Done>(saved)) bearers_.erase(digest);
           answer(saved);
         });
  }

 private:
  void start() override {
    enter("loading");
    insist(at::store(), LoadDocuments{std::string{bearer_documents}}, [this](auto& documents) {
      for (const auto& [name, bytes] : documents.by_name) {
        bearers_[name.substr(bearer_documents.size())] = decode<Bearer>(bytes);
      }
      is_loaded_ = true;
      enter("serving");
    });
  }

  std::optional<Refusal> objection_to(const OnBehalf<api::CreateBearer>& call) const {
    const auto& request = call.request;
    if (request.needs_http && daemon_.http_url.empty()) {
      return Refusal{RefusalKind::wrong_state, "the controller does not serve HTTP"};
    }
    if (!call.is_admin && !request.user.empty() && request.user != call.user.name) {
      return only_admins_may("make a token for another user");
    }
    if (request.lifetime <= Duration::zero() || request.lifetime > limits::token_lifetime) {
      return Refusal{RefusalKind::invalid, "a token's lifetime must be above 0, and at most " +
                                               to_text(limits::token_lifetime)};
    }
    if (request.label.size() <= limits::key_bytes) return std::nullopt;
    return Refusal{RefusalKind::invalid,
                   "a token's label may have at most " + counted(limits::key_bytes, "byte")};
  }

  /// Drops the user's expired tokens and, if need be, the oldest that a shell was given.
  bool make_room_for(const User& user) {
    size_t valid = 0;
    std::vector<std::string> dropped;
    const decltype(bearers_)::value_type* oldest = nullptr;
    for (const auto& entry : bearers_) {
      const auto& bearer = entry.second;
      if (bearer.user.uid != user.uid) continue;
      bearer.expires_at > now() ? void(++valid) : dropped.push_back(entry.first);
      const bool is_older = oldest == nullptr || bearer.created_at < oldest->second.created_at;
      if (bearer.is_for_shell && is_older) oldest = &entry;
    }
    const bool is_full = valid >= limits::tokens_per_user;
    if (is_full && oldest != nullptr) dropped.push_back(oldest->first);
    for (const auto& digest : dropped) {
      bearers_.erase(digest);
      save(digest, std::nullopt, [](const Result<api::Done>&) {});
    }
    return !is_full || oldest != nullptr;
  }

  void save(const std::string& digest, std::optional<std::string> bytes,
            const std::function<void(const Result<api::Done>&)>& then) {
    relay(at::store(), SaveDocument{std::string{bearer_documents} + digest, std::move(bytes)},
          then);
  }

  StatusFields status() const override { return {{"tokens", std::ssize(bearers_)}}; }

  DaemonFacts daemon_;
  std::map<std::string, Bearer> bearers_;  ///< By digest.
  bool is_loaded_ = false;
};

}  // namespace

ChildSpec users_actor(DaemonFacts daemon) {
  return {at::users().path, "users", [daemon = std::move(daemon)](Birth birth) {
            return spawn<UsersActor, caf::detached>(std::move(birth), daemon);
          }};
}

}  // namespace troupe
