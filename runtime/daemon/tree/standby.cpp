#include "runtime/daemon/tree/standby.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "protocol/records/text.hpp"
#include "runtime/daemon/tree/stored_authority.hpp"
#include "runtime/link/trust/crypto.hpp"
#include "runtime/posix/wall_clock.hpp"
#include "runtime/store/actor/startup_config.hpp"

namespace troupe {
namespace {

const char* const while_changing = "the active controller is changing";

/// A standby enrols by itself, so it needs no one's help to replace that file.
void discard_if_damaged(const std::string& identity_file) {
  try {
    link::load_identity(identity_file);
  } catch (const std::runtime_error&) {
    if (::unlink(identity_file.c_str()) != 0) throw_errno("cannot remove " + identity_file);
    spdlog::warn("{} was damaged, so this standby enrols again", printable(identity_file));
  }
}

/// For a standby that has no node. It keeps its name, so as not to fill the roster.
std::string name_without_node(const std::string& identity_file) {
  constexpr std::string_view prefix = "standby-";
  const auto identity = link::load_identity(identity_file);
  const auto name = identity ? identity->credentials.certificate.name() : "";
  return name.starts_with(prefix) ? name : std::string{prefix} + link::random_hex(4);
}

/// Whoever can read the store is the authority, so no revocation could keep a controller out.
link::Invitation invitation_for(const std::string& name, const link::Authority& authority) {
  link::Roster after_all_revocations;
  after_all_revocations.set(name, {.revocation = INT64_MAX});
  auto token = authority.issue_token({{name}}, after_all_revocations, wall_clock());
  if (const auto* refusal = std::get_if<Refusal>(&token))
    throw std::runtime_error{refusal->message};
  return {std::move(std::get<api::Token>(token).text), authority.certificate().fingerprint()};
}

}  // namespace

Standby::Standby(DaemonSettings settings)
    : settings_{std::move(settings)},
      port_{settings_.listen ? std::make_shared<const Fd>(link::listen_on(*settings_.listen))
                             : nullptr},
      store_{open_postgres_reader(postgres::Url{settings_.store_url.value()},
                                  {settings_.lease_time, settings_.lease_time})},
      reason_{while_changing} {}

bool Standby::answers(const api::Request& request) {
  return std::holds_alternative<api::Ping>(request) ||
         std::holds_alternative<api::Shutdown>(request);
}

void Standby::serve(const Call& call) const {
  const std::scoped_lock lock{mutex_};
  const bool is_lasting = cause_ == Cause::another_is_unreachable;
  if (std::holds_alternative<api::Ping>(call.request)) {
    const auto node =
        settings_.node && !is_lasting ? std::optional{settings_.node->name} : std::nullopt;
    return call.reply(api::DaemonInfo{std::string{product_version()}, ::getpid(), cluster_, config_,
                                      false, node, settings_.http_url});
  }
  if (std::holds_alternative<api::Shutdown>(call.request)) {
    if (call.user.uid != 0 && call.user.uid != ::geteuid()) {
      return call.reply(
          Refusal{RefusalKind::forbidden, "only root or its own user may stop a standby"});
    }
    call.reply(api::Done{});
    return settings_.shut_down();
  }
  auto kind = is_lasting ? RefusalKind::wrong_state : RefusalKind::unavailable;
  // Those who wait for a job hold on, but a new one is refused at once, as on a full disk.
  if (cause_ == Cause::trouble && std::holds_alternative<api::Submit>(call.request)) {
    kind = RefusalKind::storage;
  }
  call.reply(Refusal{kind, "this controller stands by: " + reason_});
}

void Standby::study_store() {
  if (!authority_) authority_ = find_authority(*store_);
  auto config = config_in_force(*store_);
  const std::scoped_lock lock{mutex_};
  if (config) config_ = std::move(*config);
}

void Standby::note_active(const postgres::Claimant& active) {
  study_store();
  {
    const std::scoped_lock lock{mutex_};
    cluster_ = active.cluster;
  }
  const auto who = "the active one is " + printable(active.name);
  if (active.address.empty()) {
    return note(Cause::another_is_unreachable,
                who + ", which has no --listen; give your commands there");
  }
  note(Cause::another_is_active, who + ", at " + printable(active.address));
}

void Standby::note_trouble(const std::string& trouble) { note(Cause::trouble, trouble); }

void Standby::note(Cause cause, const std::string& reason) {
  if (port_ && authority_ && !doorman_) {
    doorman_.emplace(
        port_->get(),
        link::TlsContext::for_controller(authority_->controller_credentials(wall_clock()),
                                         authority_->certificate()),
        link::Listener::Callbacks{[this](link::Arrival arrival) { turn_away(arrival); },
                                  [](const std::string&, const std::string&) {}});
  }
  const std::scoped_lock lock{mutex_};
  cause_ = cause;
  if (std::exchange(reason_, reason) == reason) return;
  spdlog::log(cause == Cause::trouble ? spdlog::level::warn : spdlog::level::info,
              "standing by: {}", reason);
}

void Standby::step_aside() {
  doorman_.reset();
  const std::scoped_lock lock{mutex_};
  cause_ = Cause::changing;
  reason_ = while_changing;
}

void Standby::turn_away(link::Arrival& arrival) const {
  link::Verdict verdict{.refusal = "it stands by"};
  if (arrival.certificate.is_issued_by(authority_->certificate(), link::Role::node)) {
    const std::scoped_lock lock{mutex_};
    verdict.refusal += ": " + reason_;
  }
  link::send_verdict(arrival.stream, verdict);
}

void Standby::warn_at_start() {
  settings_.warn("this controller stands by: " + reason_);
  if (!enrolment_trouble_.empty()) {
    settings_.warn("it has not joined that one yet, and keeps trying: " + enrolment_trouble_);
  }
  if (authority_ && !port_) {
    settings_.warn(
        "this cluster accepts nodes, and none could reach this controller once it takes over; "
        "start it with --listen ADDR:PORT");
  }
  if (!settings_.config || !would_replace_config(*store_, *settings_.config)) return;
  settings_.warn(
      "--config differs from the cluster's configuration, which a standby leaves as it is; to "
      "change that, use `troupe config apply`");
}

std::shared_ptr<link::Dialer> Standby::dialer_for(const std::string& address) {
  if (address.empty() || !authority_) return nullptr;
  try {
    const auto file = settings_.home.path + "/standby-identity";
    discard_if_damaged(file);
    const auto name = settings_.node ? settings_.node->name : name_without_node(file);
    auto dialer = std::make_shared<link::Dialer>(link::JoinSettings{
        .controllers = {link::HostPort::parse(address)},
        .node = name,
        .identity_file = file,
        .invite = [name, authority = authority_] { return invitation_for(name, *authority); },
        .has_standbys = true});
    if (dialer->needs_enrolment()) dialer->enrol(link::Alarm{});
    enrolment_trouble_.clear();
    return dialer;
  } catch (const std::runtime_error& error) {
    if (std::exchange(enrolment_trouble_, error.what()) != error.what()) {
      spdlog::warn("cannot join the active controller yet: {}", error.what());
    }
    return nullptr;
  }
}

}  // namespace troupe
