#include "runtime/daemon/tree/succession.hpp"

#include <spdlog/spdlog.h>

#include "runtime/daemon/tree/claimant.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_interval = 250ms;
/// For taking the actors down. What they would do is stopped the moment that the tenure ends.
constexpr Duration tenure_check_interval = 100ms;
constexpr int renewals_per_lease = 10;
constexpr Duration join_patience = 3s;

}  // namespace

Succession::Succession(DaemonSettings settings)
    : settings_{std::move(settings)},
      self_{claimant_for(settings_)},
      lease_{postgres::Url{settings_.store_url.value()}, settings_.lease_time},
      standby_{settings_} {
  settings_.store_url.reset();
  settings_.port = standby_.port();
  thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
}

Succession::~Succession() {
  thread_.request_stop();
  thread_.join();
  stop_following();
}

bool Succession::is_ready() {
  const std::scoped_lock lock{mutex_};
  if (failure_) std::rethrow_exception(failure_);
  return has_started_;
}

void Succession::serve(Call call) {
  const std::scoped_lock lock{mutex_};
  const bool is_active = post_.tenure && post_.tenure->is_held();
  const bool follows = post_.daemon != nullptr && !post_.tenure;
  // A follower would present itself as a node, which it may not be.
  if (is_active || (follows && (settings_.node || !Standby::answers(call.request)))) {
    return post_.daemon->serve(std::move(call));
  }
  standby_.serve(call);
}

void Succession::run(const std::stop_token& stop) {
  for (; !stop.stop_requested(); pause(look_interval, stop)) {
    try {
      if (const auto tenure = lease_.take(self_)) {
        reign(tenure, stop);
      } else if (const auto active = lease_.holder()) {
        stand_by(*active, stop);
      }
    } catch (const std::exception& error) {
      if (!has_started_) {
        const std::scoped_lock lock{mutex_};
        failure_ = std::current_exception();
        return;
      }
      standby_.note_trouble(error.what());
    }
  }
}

void Succession::reign(const std::shared_ptr<postgres::Tenure>& tenure,
                       const std::stop_token& stop) {
  std::exception_ptr failure;
  try {
    const std::jthread renewer{[&](const std::stop_token& done) { keep_renewing(*tenure, done); }};
    act_as_controller(tenure, stop);
  } catch (const std::exception& error) {
    if (has_started_) spdlog::error("cannot take over: {}", error.what());
    failure = std::current_exception();
  }
  try {
    lease_.release(*tenure);
  } catch (const StoreError&) {
    // It runs out by itself.
  }
  if (!failure) return;
  // Another controller may fare better.
  if (has_started_) pause(settings_.lease_time, stop);
  std::rethrow_exception(failure);
}

void Succession::act_as_controller(const std::shared_ptr<postgres::Tenure>& tenure,
                                   const std::stop_token& stop) {
  stop_following();
  standby_.step_aside();
  auto settings = settings_;
  settings.tenure = tenure;
  settings.takes_over = has_started_;
  Daemon controller{settings};
  const auto withdraw = [](Succession* self) { self->appoint({}); };
  const std::unique_ptr<Succession, decltype(withdraw)> appointment{this, withdraw};
  appoint({&controller, tenure});
  spdlog::info("this controller is the active one, in epoch {}", tenure->cluster.epoch);
  standby_.study_store();

  const auto goes_on = [&] { return tenure->is_held() && !stop.stop_requested(); };
  while (goes_on() && !controller.is_ready()) pause(2ms, stop);
  has_started_ = true;
  while (goes_on()) pause(tenure_check_interval, stop);
  if (!tenure->is_held()) spdlog::warn("this controller has lost the lease, and stops acting");
}

void Succession::keep_renewing(postgres::Tenure& tenure, const std::stop_token& stop) {
  for (bool is_failing = false; !stop.stop_requested();) {
    try {
      lease_.renew(tenure);
      is_failing = false;
    } catch (const StoreError& error) {
      if (!std::exchange(is_failing, true))
        spdlog::warn("cannot renew the lease: {}", error.what());
    }
    pause(settings_.lease_time / renewals_per_lease, stop);
  }
}

void Succession::stand_by(const postgres::Claimant& active, const std::stop_token& stop) {
  standby_.note_active(active);
  if (!follower_ || followed_ != active.address) follow(active.address, stop);
  if (!has_started_) standby_.warn_at_start();
  has_started_ = true;
}

void Succession::follow(const std::string& address, const std::stop_token& stop) {
  stop_following();
  auto settings = settings_;
  settings.listen.reset();
  settings.dialer = standby_.dialer_for(address);
  if (!settings.dialer) return;
  follower_ = std::make_unique<Daemon>(settings);
  followed_ = address;
  appoint({follower_.get()});
  const auto deadline = std::chrono::steady_clock::now() + join_patience;
  while (!has_started_ && !follower_->is_ready() && std::chrono::steady_clock::now() < deadline) {
    pause(5ms, stop);
  }
}

void Succession::stop_following() {
  appoint({});
  follower_.reset();
}

void Succession::appoint(Post post) {
  const std::scoped_lock lock{mutex_};
  post_ = std::move(post);
}

void Succession::pause(Duration time, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  paused_.wait_for(lock, stop, time, [] { return false; });
}

}  // namespace troupe
