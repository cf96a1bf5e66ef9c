#include "runtime/link/actor/authority_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "config/diagnostic.hpp"
#include "protocol/records/codec.hpp"
#include "runtime/link/actor/link_catalogue.hpp"

namespace troupe::link {
namespace {

constexpr std::string_view enrolment_prefix = "enrolment/";
constexpr std::string_view sweep_deadline = "sweep";
/// From its enrolment until the scheduler sees it in session, only this keeps a node's name its
/// own.
constexpr Duration hold_time = std::chrono::seconds{15};
constexpr size_t most_early_requests = 10'000;

Verdict for_good(std::string refusal) {
  return {.refusal = std::move(refusal), .is_lasting = true};
}
Verdict for_now(std::string refusal) { return {.refusal = std::move(refusal)}; }

Verdict name_taken(const std::string& node, std::string_view by) {
  return for_good("the name " + node + " is taken by " + std::string{by} +
                  "; choose another with --name");
}

class AuthorityActor : public Actor {
 public:
  using Handle = RegistrarHandle;

  AuthorityActor(Birth birth, AuthoritySettings settings)
      : Actor{std::move(birth)}, settings_{std::move(settings)} {}

  /// A power program may want a token before the roster is read.
  template <class M>
  void on(M& request, const Answer<typename M::Answer>& answer) {
    if (is_loaded_) return serve(request, answer);
    // Beyond the limit the answer goes unused, which tells the asker to try again.
    if (early_.size() == most_early_requests) return;
    early_.emplace_back([this, request = std::move(request), answer] { serve(request, answer); });
  }

  void on(LinkEnded& ended) {
    const auto hold = holds_.find(ended.node);
    if (hold != holds_.end() && hold->second.key == ended.key) holds_.erase(hold);
  }

 private:
  struct Hold {
    std::string key;
    SteadyTime until;
  };

  void start() override {
    insist(at::store(), LoadDocuments{std::string{enrolment_prefix}}, [this](auto& documents) {
      for (const auto& [name, bytes] : documents.by_name) load(name, bytes);
      is_loaded_ = true;
      enter("serving");
      publish_status();
      for (const auto& request : std::exchange(early_, {})) request();
    });
  }

  void load(const std::string& document, std::string_view bytes) {
    const auto node = document.substr(enrolment_prefix.size());
    try {
      roster_.set(node, decode<Enrolment>(bytes));
    } catch (const DecodeError& error) {
      log(LogLevel::error, node + " must enrol again, as its record is damaged: " + error.what());
    }
  }

  void serve(const NewToken& message, const Answer<NewToken::Answer>& answer) {
    if (!settings_.authority) {
      return answer(Refusal{RefusalKind::wrong_state,
                            "this controller accepts no nodes; start it with --listen ADDR:PORT"});
    }
    answer(settings_.authority->issue_token(message.request, roster_, now()));
  }

  void serve(const RevokeNode& message, const Answer<RevokeNode::Answer>& answer) {
    const auto& node = message.node;
    if (node == settings_.own_node) {
      return answer(Refusal{RefusalKind::invalid,
                            node + " is the controller's own node, and has no certificate; drain "
                                   "it, or start the controller with --no-node"});
    }
    if (roster_.find(node) == nullptr) {
      return answer(
          Refusal{RefusalKind::not_found,
                  "no node has enrolled as " + config::in_quotes(node) + "; see `troupe nodes`"});
    }
    record(node, roster_.revoked(), answer, [this, node, answer] {
      holds_.erase(node);
      tell(links_address(), CutLink{node, "it has been revoked"});
      log(LogLevel::info, "revoked " + node);
      answer(api::Done{});
    });
  }

  void serve(const Vouch& message, const Answer<Verdict>& answer) {
    const auto& [node, certificate, renew] = message;
    const auto& authority = *settings_.authority;
    if (auto objection = authority.objection_to_certificate(certificate, node, roster_, now())) {
      return answer(
          {.refusal = std::move(*objection), .is_lasting = true, .needs_enrolment = true});
    }
    if (node == settings_.own_node) return answer(name_taken(node, "the controller's own node"));
    answer(renew && certificate.renewal_at() <= now() ? certified(node, certificate) : Verdict{});
  }

  void serve(const Enrol& message, const Answer<Verdict>& answer) {
    if (auto refusal = refusal_of(message)) return answer(std::move(*refusal));
    // Without a link it is in no session, and a fleet that boots need not list itself n times.
    if (!context().directory.vitals(link_address(message.node).path)) return enrol(message, answer);
    ask(
        at::scheduler(), DescribeNodes{},
        [this, message, answer](Result<api::NodeList>& result) {
          const auto* list = std::get_if<api::NodeList>(&result);
          if (list == nullptr) return answer(for_now(std::get<Refusal>(result).message));
          const auto holds_the_name = [&](const NodeStatus& each) {
            return each.record.facts.name == message.node && each.in_session &&
                   each.liveness == Liveness::responding;
          };
          if (std::ranges::any_of(list->nodes, holds_the_name)) {
            return answer(name_taken(message.node, "a node that is responding"));
          }
          if (auto refusal = refusal_of(message)) return answer(std::move(*refusal));
          enrol(message, answer);
        },
        [answer] { answer(for_now(restarting().message)); });
  }

  std::optional<Verdict> refusal_of(const Enrol& message) const {
    const auto& [node, token, applicant] = message;
    if (auto objection = settings_.authority->objection_to_token(token, node, roster_, now())) {
      return for_good(std::move(*objection));
    }
    if (node == settings_.own_node) return name_taken(node, "the controller's own node");
    const auto hold = holds_.find(node);
    if (hold != holds_.end() && hold->second.until > steady_now() &&
        hold->second.key != applicant.key_fingerprint()) {
      return name_taken(node, "a node that enrolled less than " + to_text(hold_time) + " ago");
    }
    return std::nullopt;
  }

  void enrol(const Enrol& message, const Answer<Verdict>& answer) {
    const auto key = message.applicant.key_fingerprint();
    const auto refuse = [answer](const Refusal& refusal) { answer(for_now(refusal.message)); };
    record(message.node, roster_.enrolled(message.node, key), refuse, [this, message, key, answer] {
      if (holds_.empty()) arm(sweep_deadline, hold_time);
      holds_[message.node] = {key, steady_now() + hold_time};
      tell(links_address(), CutLink{message.node, "another daemon has enrolled under its name"});
      answer(certified(message.node, message.applicant));
    });
  }

  Verdict certified(const std::string& node, const Certificate& holder) const {
    const auto certificate =
        settings_.authority->certify(node, holder, now(), settings_.certificate_lifetime);
    return {.cluster = context().cluster.id, .certificate = certificate.pem()};
  }

  /// One change of a name at a time, so that each is judged by the last one's outcome.
  void record(const std::string& node, const Enrolment& enrolment,
              const std::function<void(Refusal)>& refuse, const std::function<void()>& then) {
    if (!being_saved_.insert(node).second) {
      return refuse({RefusalKind::unavailable, "the enrolment of " + node + " is being changed"});
    }
    ask(
        at::store(), SaveDocument{std::string{enrolment_prefix} + node, encode(enrolment)},
        [this, node, enrolment, refuse, then](Result<api::Done>& result) {
          being_saved_.erase(node);
          if (const auto* refusal = std::get_if<Refusal>(&result)) return refuse(*refusal);
          roster_.set(node, enrolment);
          publish_status();
          then();
        },
        [this, node, refuse] {
          being_saved_.erase(node);
          refuse(restarting());
        });
  }

  void on_deadline(std::string_view) override {
    std::erase_if(holds_, [&](const auto& hold) { return hold.second.until <= steady_now(); });
    if (!holds_.empty()) arm(sweep_deadline, hold_time);
  }

  StatusFields status() const override {
    return {{"names", static_cast<int64_t>(roster_.size())},
            {"revocations", static_cast<int64_t>(roster_.revocations())}};
  }

  AuthoritySettings settings_;
  bool is_loaded_ = false;
  std::vector<std::function<void()>> early_;
  Roster roster_;
  std::set<std::string> being_saved_;
  std::map<std::string, Hold> holds_;
};

}  // namespace

ChildSpec authority_actor(AuthoritySettings settings) {
  return {at::authority().path, "authority", [settings = std::move(settings)](Birth birth) {
            return spawn<AuthorityActor>(std::move(birth), settings);
          }};
}

}  // namespace troupe::link
