#pragma once

#include <thread>

#include "protocol/records/api.hpp"
#include "runtime/extensions/guest/call.hpp"
#include "runtime/extensions/guest/settings_table.hpp"

namespace troupe::hosting {

struct GuestSetup {
  std::string name;
  std::string node;  ///< Empty on the controller.
  std::string home;
  ExtensionConfig config;
  ext::Texts state;
};

/// The daemon as an extension sees it. It lives on the extension's thread.
class GuestHost final : public ext::Host, private ext::State {
 public:
  struct Daemon {
    std::function<void(bool is_warning, const std::string&)> log;
    /// Blocks. Throws ext::Unavailable rather than give a refusal that will pass.
    std::function<api::Response(const api::Request&)> ask;
  };

  GuestHost(GuestSetup setup, Daemon daemon);

  /// Ends a call. Its changes to the state are kept, or undone.
  Effects settle(bool keeps_state);

  const std::string& name() const override { return setup_.name; }
  const std::string& node() const override { return setup_.node; }
  const std::string& home() const override { return setup_.home; }
  const ext::Settings& settings() const override { return settings_; }
  ext::State& state() override { return *this; }

  void log(std::string_view text) override { daemon_.log(false, tamed(text)); }
  void warn(std::string_view text) override { daemon_.log(true, tamed(text)); }
  void show(std::string_view key, std::string_view value) override;
  void set_timer(std::string_view name, Duration delay) override;
  void cancel_timer(std::string_view name) override;

  ext::Job job(std::string_view id) override;
  std::string submit(const ext::NewJob& job) override;
  void update(std::string_view id, const ext::Terms& terms) override;
  void requeue(std::string_view id, bool hold) override;
  void cancel(std::string_view id) override;
  void drain(std::string_view node, std::string_view reason) override;
  void resume(std::string_view node) override;
  std::string node_token(const ext::Words& nodes, Duration lifetime) override;

 private:
  std::optional<std::string> get(std::string_view key) const override;
  ext::Texts all() const override;
  void set(std::string_view key, std::string_view value) override;
  void erase(std::string_view key) override;

  void change(std::string_view key, std::optional<std::string> value);
  void require_own_thread() const;
  template <class Request>
  typename Request::Answer ask(Request request);

  GuestSetup setup_;  ///< Its state is as the last call left it.
  Daemon daemon_;
  SettingsTable settings_{setup_.config};
  std::thread::id thread_ = std::this_thread::get_id();
  Effects effects_;
  StatusFields shown_;
  size_t settled_bytes_ = 0;
  size_t state_bytes_ = 0;
};

/// Carries out `Effects::state`.
void apply_changes(const Effects& effects, ext::Texts& state);

}  // namespace troupe::hosting
