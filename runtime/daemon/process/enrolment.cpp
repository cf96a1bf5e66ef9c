#include "runtime/daemon/process/enrolment.hpp"

namespace troupe {
namespace {

void enrol_patiently(link::Dialer& dialer, const StopSignals& stop) {
  using namespace std::chrono_literals;
  // Enough for a controller to restart.
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  const link::Alarm never;
  for (unsigned tries = 0;; ++tries) {
    try {
      return dialer.enrol(never);
    } catch (const link::JoinError& error) {
      // One try can use up the time, when many nodes start at once.
      if (error.is_lasting() || (tries > 0 && std::chrono::steady_clock::now() >= deadline)) throw;
    }
    stop.sleep(backoff(50ms, tries, 500ms));
  }
}

}  // namespace

std::shared_ptr<link::Dialer> enrolled_dialer(const Flags& flags, const std::string& node,
                                              const Home& home, const StopSignals& stop,
                                              StartupNotice& notice) {
  link::JoinSettings settings{
      {}, node, home.identity_file(), flags.token_file, home.path + "/epoch"};
  settings.has_standbys = flags.join.size() > 1;
  for (const auto& text : flags.join) settings.controllers.push_back(link::HostPort::parse(text));
  auto dialer = std::make_shared<link::Dialer>(std::move(settings));
  try {
    if (dialer->needs_enrolment()) enrol_patiently(*dialer, stop);
  } catch (const link::JoinError& error) {
    if (!dialer->has_certificate()) throw;
    notice.warn("the token is not of this node's cluster, and has not enrolled it in another: " +
                std::string{error.what()});
  }
  return dialer;
}

}  // namespace troupe
