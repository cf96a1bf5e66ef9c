#include "actors/configuration_actor.hpp"

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

class ConfigurationActor : public Actor {
 public:
  using Handle = ConfigurationHandle;
  using Actor::Actor;

  void on(Configure& request, const Answer<Configure::Answer>& answer) {
    if (is_catching_up_) return answer(restarting());
    ask(
        at::store(), SaveDocument{std::string{config_document}, encode(*request.config)},
        [this, answer, config = request.config](Result<api::Done>& result) {
          if (std::holds_alternative<Refusal>(result)) return answer(result);
          const bool is_same = encode(*config) == encode(*this->config());
          if (!is_same) put_in_force(config);
          answer(api::Done{is_same ? "this configuration was in force already" : ""});
        },
        [this] { catch_up(); });
  }

 private:
  void start() override {
    enter("serving");
    publish_status();
    if (is_restart()) catch_up();
  }

  /// A configuration may have been stored without being put in force.
  void catch_up() {
    is_catching_up_ = true;
    const std::string name{config_document};
    insist(at::store(), LoadDocuments{name}, [this, name](LoadedDocuments& loaded) {
      is_catching_up_ = false;
      const auto stored = loaded.by_name.find(name);
      if (stored == loaded.by_name.end()) return;
      put_in_force(std::make_shared<const ClusterConfig>(decode<ClusterConfig>(stored->second)));
    });
  }

  void put_in_force(std::shared_ptr<const ClusterConfig> config) {
    context().config.set(std::move(config));
    publish_status();
    log(LogLevel::info, "configuration " + context().config.welcome().config_hash + " is in force");
    tell(at::scheduler(), Reconfigured{});
    tell(at::nodes(), Reconfigured{});
    tell(at::aftermath(), Reconfigured{});
    tell(at::extensions(), Reconfigured{});
  }

  StatusFields status() const override {
    return {{"hash", context().config.welcome().config_hash}};
  }

  bool is_catching_up_ = false;
};

}  // namespace

ChildSpec configuration_actor() {
  return {at::configuration().path, "configuration",
          [](Birth birth) { return spawn<ConfigurationActor>(std::move(birth)); }};
}

}  // namespace troupe
