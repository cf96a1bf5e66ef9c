#pragma once

// Hands a CAF message to a handler by its type. CAF's own list of handlers would take 50 bytes for
// each in every actor, and much of the compiler's time.

#include <caf/behavior.hpp>
#include <caf/type_erased_tuple.hpp>
#include <typeinfo>

namespace troupe::detail {

/// Null unless it is a message of one part.
inline const std::type_info* type_of(const caf::type_erased_tuple& content) {
  return content.size() == 1 ? content.type(0).second : nullptr;
}

/// `content` must hold an M, which `use` may change or take.
template <class M, class Use>
void use_content(caf::type_erased_tuple& content, Use&& use) {
  if (!content.shared()) return void(use(content.get_mutable_as<M>(0)));
  auto own = content.get_as<M>(0);
  use(own);
}

/// A behaviour that leaves all to `host.handle(content)`, which says whether it knew the message.
template <class Host>
class Dispatcher final : public caf::detail::behavior_impl {
 public:
  explicit Dispatcher(Host& host) : host_{host} { begin_ = end_ = nullptr; }

  using behavior_impl::invoke;
  caf::match_case::result invoke(caf::detail::invoke_result_visitor&,
                                 caf::type_erased_tuple& content) override {
    return host_.handle(content) ? caf::match_case::match : caf::match_case::no_match;
  }

 private:
  Host& host_;
};

}  // namespace troupe::detail
