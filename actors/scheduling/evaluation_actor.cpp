#include "actors/scheduling/evaluation_actor.hpp"

#include "actors/core/spawn.hpp"
#include "actors/scheduling/plan.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

class EvaluationActor : public Actor {
 public:
  using Handle = EvaluationHandle;
  using Actor::Actor;

  void on(Evaluate& request, const Answer<Proposed>& answer) {
    enter("planning");
    last_ = std::make_shared<const Plan>(evaluate(*request.snapshot, now()));
    ++passes_;
    enter("idle");
    answer({last_});
  }

 private:
  void start() override { enter("idle"); }

  StatusFields status() const override {
    return {{"passes", passes_},
            {"last_proposed", std::ssize(last_->proposals)},
            {"last_shapes_waiting", std::ssize(last_->verdicts)}};
  }

  std::shared_ptr<const Plan> last_ = std::make_shared<const Plan>();
  int64_t passes_ = 0;
};

}  // namespace

ChildSpec evaluation_actor() {
  return {at::evaluation().path, "evaluation",
          [](Birth birth) { return spawn<EvaluationActor>(std::move(birth)); }};
}

}  // namespace troupe
