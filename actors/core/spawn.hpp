#pragma once

// Hosts an Actor in a typed CAF actor. Only the source file that defines the Actor includes this.

#include <caf/actor_system.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/core/actor.hpp"

namespace troupe {
namespace detail {

/// Its behaviour is derived from the interface, so a missing `on` fails to compile.
template <class Logic>
class Host final : public Logic::Handle::base {
 public:
  using Base = typename Logic::Handle::base;

  template <class... Arguments>
  Host(caf::actor_config& config, Birth birth, Arguments&&... arguments)
      : Base{config}, vitals_{birth.vitals} {
    birth.self = this;
    logic_.emplace(std::move(birth), std::forward<Arguments>(arguments)...);
  }

  // Others can find the actor before it first runs, so nothing sent after its first read is lost.
  void launch(caf::execution_unit* unit, bool lazy, bool hide) override {
    vitals_->attach(this->address());
    Base::launch(unit, lazy, hide);
  }

  using Base::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* unit) override {
    if (!this->getf(Base::is_terminated_flag)) vitals_->count_arrival();
    caf::scheduled_actor::enqueue(std::move(message), unit);
  }

  caf::invoke_message_result consume(caf::mailbox_element& message) override {
    return logic_->consume(message);
  }

  void on_exit() override { logic_.reset(); }

  bool handle(caf::type_erased_tuple& content) {
    const auto* type = type_of(content);
    return type != nullptr && handle(*type, content, typename Base::signatures{});
  }

 private:
  typename Base::behavior_type make_behavior() override {
    logic_->begin();
    return {typename Base::behavior_type::unsafe_init{},
            caf::behavior{caf::behavior::impl_ptr{caf::make_counted<Dispatcher<Host>>(*this)}}};
  }

  template <class... Ms, class... Rs>
  bool handle(const std::type_info& type, caf::type_erased_tuple& content,
              caf::detail::type_list<
                  caf::typed_mpi<caf::detail::type_list<Ms>, caf::output_tuple<Rs>>...>) {
    return ((type == typeid(Ms) && (take<Ms, Rs>(content), true)) || ...);
  }

  template <class M, class R>
  void take(caf::type_erased_tuple& content) {
    if constexpr (std::is_same_v<M, Describe>) {
      vitals_->name_message("Describe");
      this->make_response_promise().deliver(logic_->describe());
    } else if constexpr (std::is_same_v<M, Crash>) {
      vitals_->name_message("Crash");
      logic_->crash();
    } else {
      logic_->note(M::record_name);
      use_content<M>(content, [this](M& message) {
        if constexpr (std::is_void_v<R>) {
          logic_->on(message);
        } else {
          logic_->on(message, Answer<R>{this->make_response_promise()});
        }
      });
    }
  }

  std::shared_ptr<Vitals> vitals_;
  std::optional<Logic> logic_;
};

}  // namespace detail

/// With `caf::detached`, the actor gets a thread of its own and may block.
template <class Logic, caf::spawn_options Options = caf::no_spawn_options, class... Arguments>
caf::actor spawn(Birth birth, Arguments&&... arguments) {
  auto& system = *birth.system;
  return caf::actor_cast<caf::actor>(system.spawn<detail::Host<Logic>, Options>(
      std::move(birth), std::forward<Arguments>(arguments)...));
}

}  // namespace troupe
