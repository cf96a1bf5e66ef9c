#pragma once

#include "runtime/extensions/actor/extension_actor.hpp"

namespace troupe::hosting {

bool runs_at(const ExtensionConfig& extension, const std::optional<std::string>& node);
/// Like "extension quota: it takes no calls".
std::string about(const std::string& name, const std::string& cause);

/// Supervises the extensions, and puts the questions of the cluster and its users to them.
class ExtensionsActor : public Supervisor {
 public:
  using Handle = ExtensionsHandle;

  ExtensionsActor(Birth birth, Premises premises);

  void on(Reconfigured&);
  void on(Probe&, const Answer<Probe::Answer>& answer);
  void on(SwitchPower& message, const Answer<HookResult>& answer);
  void on(OnBehalf<api::CallExtension>& message, const Answer<Result<api::ExtensionReply>>& answer);
  void on(Filter& filter, const Answer<Filter::Answer>& answer);
  void on(Wrap& wrap, const Answer<Wrapped>& answer);

 private:
  using Then = std::function<void(const Verdict&)>;
  struct Filtering;
  static constexpr SteadyTime whenever = SteadyTime::max();

  void start() override;
  void on_child_finished(const std::string& path) override;
  void adopt_missing();

  SteadyTime users_due() const { return steady_now() + users_wait_for_extensions; }
  std::optional<Refusal> refuse_stranger(const std::string& name) const;
  /// Never `unavailable`, which would have the client ask again.
  static Refusal refusal_for(const std::string& name, const Verdict& verdict);
  /// Calls `then` by the extension's deadline, or by `question.due` if that is sooner.
  void consult(const std::string& name, Consult question, const Then& then);
  /// So a call outlasts a restart that another has caused.
  void keep_asking(const Address<ExtensionHandle>& extension, const Consult& question,
                   SteadyTime asked_at, const Then& then);
  void restart(const std::vector<std::string>& words, bool is_admin,
               const Answer<Result<api::ExtensionReply>>& answer);

  // filtering.cpp
  void filter_from(const std::string& after, const std::shared_ptr<Filtering>& job);
  /// True if the job goes on.
  bool fall_back(const std::string& name, Fallback fallback, const Verdict& verdict,
                 Filtering& job) const;

  // wrapping.cpp
  void drive_from(size_t index, const std::shared_ptr<LaunchSpec>& launch,
                  const std::shared_ptr<Payload>& payload, const Answer<Wrapped>& answer);
  /// Calls `then`, or else gives the answer itself.
  void ask_for_wrapper(const std::string& name, const LaunchSpec& launch, const Task* task,
                       const Answer<Wrapped>& answer, const std::function<void(ext::Words&)>& then);

  Premises premises_;
  std::set<std::string> paths_;  ///< Of its children.
};

}  // namespace troupe::hosting
