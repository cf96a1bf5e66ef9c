#include "runtime/daemon/tree/checkup_actor.hpp"

#include <filesystem>

#include "actors/core/spawn.hpp"
#include "protocol/records/version.hpp"
#include "runtime/checkup/machine_checks.hpp"
#include "runtime/link/trust/identity.hpp"

namespace troupe {
namespace {

class CheckupActor : public Actor {
 public:
  using Handle = Interface<>;

  CheckupActor(Birth birth, Home home, std::optional<NodeFacts> node)
      : Actor{std::move(birth)}, home_{std::move(home)}, node_{std::move(node)} {}

 private:
  void start() override { enter("ready"); }

  StatusFields status() const override {
    checkup::Checkup result{std::string{product_version()}, context().config.welcome().config_hash};
    try {
      examine(result.findings);
    } catch (const std::exception& error) {
      result.findings.push_back({checkup::Severity::problem, "daemon", error.what(),
                                 "mend that file, and run `troupe doctor` again"});
    }
    result.clock = now();
    return result.as_fields();
  }

  void examine(checkup::Findings& findings) const {
    checkup::check_permissions(home_, findings);
    checkup::check_disk(home_, findings);
    examine_program(findings);
    examine_http_certificate(findings);
    if (!node_) return checkup::check_controller_hooks(*config(), findings);
    const auto found_before = findings.size();
    checkup::check_node_hooks(*config(), findings);
    if (node_->capacity.millicpus == 0) {
      // No job waits for a login node, so its hooks stop no work.
      for (size_t i = found_before; i < findings.size(); ++i) {
        findings[i].severity = checkup::Severity::warning;
      }
    }
    if (const auto identity = link::load_identity(home_.identity_file())) {
      const auto& certificate = identity->credentials.certificate;
      checkup::check_certificate(certificate.issued_at(), certificate.expires_at(), now(),
                                 findings);
    }
  }

  void examine_http_certificate(checkup::Findings& findings) const {
    constexpr size_t most_bytes = size_t{1} << 20;
    const auto path = checkup::RememberedFlags::in(home_).http_cert;
    if (!path) return;
    try {
      const auto certificate = link::Certificate::from_pem(read_file(*path, most_bytes));
      checkup::check_http_certificate(*path, certificate.issued_at(), certificate.expires_at(),
                                      now(), findings);
    } catch (const std::runtime_error&) {
      findings.push_back({checkup::Severity::problem, "certificate",
                          "no HTTP certificate can be read from " + *path,
                          "put one there in PEM, or the daemon will not start again"});
    }
  }

  static void examine_program(checkup::Findings& findings) {
    const auto program = std::filesystem::read_symlink("/proc/self/exe");
    checkup::check_programs(program.parent_path(), findings);
    if (!program.string().ends_with(" (deleted)")) return;
    findings.push_back({checkup::Severity::warning, "version",
                        "the daemon's program has been replaced since it started",
                        "restart the daemon to finish the upgrade; running jobs go on"});
  }

  Home home_;
  std::optional<NodeFacts> node_;
};

}  // namespace

ChildSpec checkup_actor(const Home& home, const std::optional<NodeFacts>& node) {
  // On a thread of its own, because a hook may lie on a file system that hangs.
  return {checkup::actor_path(node ? std::optional{node->name} : std::nullopt), "checkup",
          [home, node](Birth birth) {
            return spawn<CheckupActor, caf::detached>(std::move(birth), home, node);
          }};
}

}  // namespace troupe
