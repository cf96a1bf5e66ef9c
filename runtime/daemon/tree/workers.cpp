#include "runtime/daemon/tree/workers.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/policy/work_sharing.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <caf/system_messages.hpp>

#include "runtime/daemon/tree/alarms.hpp"

namespace troupe {
namespace {

/// CAF's clock wakes its thread whenever a timeout is set or cancelled, which every new job does.
/// This one keeps the actors' own timeouts, and passes on the rest. A coordinator can only give a
/// clock with this base.
class ActorClock final : public caf::detail::thread_safe_actor_clock {
 public:
  explicit ActorClock(caf::actor_clock& rest) : rest_{rest} {}

  void stop() { alarms_.stop(); }

  void set_ordinary_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                            uint64_t id) override {
    alarms_.set(key_of(*self, type), due, [actor = caf::strong_actor_ptr{self->ctrl()}, type, id] {
      actor->get()->eq_impl(caf::make_message_id(), actor, nullptr, caf::timeout_msg{type, id});
    });
  }
  void cancel_ordinary_timeout(caf::abstract_actor* self, caf::atom_value type) override {
    alarms_.cancel(key_of(*self, type));
  }
  void cancel_timeouts(caf::abstract_actor* self) override {
    alarms_.cancel_all_of(self->id());
    rest_.cancel_timeouts(self);
  }

  void set_multi_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                         uint64_t id) override {
    rest_.set_multi_timeout(due, self, type, id);
  }
  void set_request_timeout(time_point due, caf::abstract_actor* self, caf::message_id id) override {
    rest_.set_request_timeout(due, self, id);
  }
  void cancel_request_timeout(caf::abstract_actor* self, caf::message_id id) override {
    rest_.cancel_request_timeout(self, id);
  }
  void schedule_message(time_point due, caf::strong_actor_ptr receiver,
                        caf::mailbox_element_ptr content) override {
    rest_.schedule_message(due, std::move(receiver), std::move(content));
  }
  void schedule_message(time_point due, caf::group target, caf::strong_actor_ptr sender,
                        caf::message content) override {
    rest_.schedule_message(due, std::move(target), std::move(sender), std::move(content));
  }
  void cancel_all() override {
    alarms_.cancel_all();
    rest_.cancel_all();
  }

 private:
  static Alarms::Key key_of(const caf::abstract_actor& actor, caf::atom_value type) {
    return {actor.id(), static_cast<uint64_t>(type)};
  }

  caf::actor_clock& rest_;
  Alarms alarms_;
};

/// Work stealing polls, which costs an idle daemon several percent of a core.
class Workers final : public caf::scheduler::coordinator<caf::policy::work_sharing> {
 public:
  explicit Workers(caf::actor_system& system) : coordinator{system} {}

 private:
  ActorClock& clock() noexcept override { return actor_clock_; }

  void stop() override {
    actor_clock_.stop();
    coordinator::stop();
  }

  ActorClock actor_clock_{coordinator::clock()};
};

}  // namespace

void load_workers(caf::actor_system_config& config, unsigned count) {
  config.set("scheduler.max-threads", count);
  config.set("scheduler.max-throughput", 64);
  config.module_factories.emplace_back(
      [](caf::actor_system& system) { return new Workers{system}; });
}

}  // namespace troupe
