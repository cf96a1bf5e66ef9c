#pragma once

#include <caf/response_promise.hpp>
#include <caf/sec.hpp>
#include <memory>

namespace troupe {

/// Owed to an actor that asked. Copies share it, and if the last goes unused the asker gets an
/// error at once instead of a timeout later.
template <class T>
class Answer {
 public:
  Answer() = default;
  explicit Answer(caf::response_promise promise)
      : owed_{std::make_shared<Owed>(std::move(promise))} {}

  void operator()(T value) const {
    if (owed_ && owed_->promise.pending()) owed_->promise.deliver(std::move(value));
  }

 private:
  struct Owed {
    explicit Owed(caf::response_promise promise) : promise{std::move(promise)} {}
    Owed(const Owed&) = delete;
    Owed& operator=(const Owed&) = delete;
    ~Owed() {
      if (promise.pending()) promise.deliver(caf::make_error(caf::sec::request_receiver_down));
    }
    caf::response_promise promise;
  };

  std::shared_ptr<Owed> owed_;
};

}  // namespace troupe
