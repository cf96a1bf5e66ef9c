#include "runtime/link/transport/dialer.hpp"

#include "protocol/records/text.hpp"
#include "runtime/link/trust/crypto.hpp"
#include "runtime/link/trust/names.hpp"

namespace troupe::link {
namespace {

/// The port of a frozen controller still accepts connections.
constexpr Duration brief_handshake_patience = std::chrono::seconds{2};

Certificate certificate_for(const std::string& node, const Key& key, const std::string& pem) {
  auto certificate = Certificate::from_pem(pem);
  if (certificate.name() == node && certificate.is_for(key)) return certificate;
  throw std::runtime_error{"the controller has sent a certificate that is not this node's"};
}

}  // namespace

Dialer::Dialer(JoinSettings settings)
    : settings_{std::move(settings)},
      instance_{random_hex(8)},
      identity_{load_identity(settings_.identity_file)},
      epochs_{settings_.epoch_file} {
  if (identity_ && identity_->credentials.certificate.name() != settings_.node) {
    earlier_name_ = printable(identity_->credentials.certificate.name());
    identity_.reset();
  }
}

bool Dialer::needs_enrolment() const {
  if (!identity_) return true;
  try {
    return invitation().authority != identity_->authority;
  } catch (const JoinError&) {
    return false;
  }
}

void Dialer::enrol(const Alarm& cancelled) { enrol_with(invitation(), cancelled); }

TlsStream Dialer::connect(const Alarm& cancelled) {
  const auto with_certificate = [&] {
    auto reception = approach_any(identity().credentials, identity().authority, "", cancelled);
    // Once this link has dropped, its controller is the least likely to answer.
    if (settings_.has_standbys) ++first_choice_;
    return std::move(reception.stream);
  };
  try {
    return with_certificate();
  } catch (const JoinError& refusal) {
    if (refusal.kind != JoinError::Kind::certificate_refused) throw;
    try {
      const auto invited = invitation();
      // The running daemon's spool belongs to its cluster.
      if (invited.authority != identity().authority) {
        throw JoinError{JoinError::Kind::refused,
                        "the token is of another cluster; restart the daemon to join that one"};
      }
      enrol_with(invited, cancelled);
    } catch (const JoinError& error) {
      throw JoinError{error.kind,
                      std::string{refusal.what()} + ". It cannot enrol again: " + error.what()};
    }
  }
  return with_certificate();
}

void Dialer::keep(const std::string& certificate) {
  auto renewed = identity();
  renewed.credentials.certificate =
      certificate_for(settings_.node, renewed.credentials.key, certificate);
  identity_ = renewed;
  save_identity(settings_.identity_file, renewed);
}

const Identity& Dialer::identity() const {
  if (!identity_) throw std::logic_error{"this node has not enrolled"};
  return *identity_;
}

Invitation Dialer::invitation() const {
  try {
    if (settings_.invite) return settings_.invite();
    if (settings_.token_file) return read_token_file(*settings_.token_file);
    throw std::runtime_error{"give --token-file a file with what `troupe node token` prints"};
  } catch (const std::runtime_error& error) {
    if (identity_) throw JoinError{JoinError::Kind::refused, error.what()};
    const auto other = earlier_name_.empty() ? "" : " (only --name " + earlier_name_ + " has)";
    throw JoinError{JoinError::Kind::refused, settings_.node + " has not enrolled from this home" +
                                                  other + ": " + error.what()};
  }
}

void Dialer::enrol_with(const Invitation& invitation, const Alarm& cancelled) {
  if (!applicant_) applicant_ = Credentials::self_signed({.name = settings_.node});
  const auto applicant = *applicant_;
  const auto verdict =
      approach_any(applicant, invitation.authority, invitation.token, cancelled).verdict;
  try {
    // It names a folder.
    if (const auto fault = name_fault(verdict.cluster)) {
      throw std::runtime_error{"the cluster's id " + *fault};
    }
    const Identity enrolled{
        verdict.cluster,
        invitation.authority,
        {applicant.key, certificate_for(settings_.node, applicant.key, verdict.certificate)}};
    save_identity(settings_.identity_file, enrolled);
    identity_ = enrolled;
    applicant_.reset();
  } catch (const std::runtime_error& error) {
    throw JoinError{JoinError::Kind::refused, error.what()};
  }
}

Reception Dialer::approach_any(const Credentials& own, const std::string& authority,
                               const std::string& token, const Alarm& cancelled) {
  const auto tls = TlsContext::for_node(own);
  const Greeting greeting{.node = settings_.node, .instance = instance_, .token = token};
  const auto& controllers = settings_.controllers;
  const auto patience = settings_.has_standbys ? brief_handshake_patience : verdict_patience;
  auto most_telling = JoinError::Kind::unreachable;
  std::vector<std::string> causes;
  for (size_t tried = 0; tried < controllers.size(); ++tried) {
    const auto place = (first_choice_ + tried) % controllers.size();
    try {
      auto reception = approach(controllers[place], tls, authority, greeting, cancelled, patience);
      if (const auto objection = epochs_.objection_to(authority, reception.verdict.epoch)) {
        throw JoinError{JoinError::Kind::refused_for_now, "the controller at " +
                                                              controllers[place].text() +
                                                              " has been succeeded: " + *objection};
      }
      first_choice_ = place;
      return reception;
    } catch (const JoinError& error) {
      most_telling = std::max(most_telling, error.kind);
      causes.emplace_back(error.what());
    }
  }
  throw JoinError{most_telling, join(causes, "; ")};
}

}  // namespace troupe::link
