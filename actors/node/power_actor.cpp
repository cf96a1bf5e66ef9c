#include "actors/node/power_actor.hpp"

#include "actors/core/spawn.hpp"
#include "actors/node/power_queue.hpp"
#include "protocol/interfaces/extensions.hpp"

namespace troupe {
namespace {

/// Long enough for the wishes that one decision causes to share a batch.
constexpr Duration gathering = std::chrono::milliseconds{50};
/// While the rates hold wishes back, batches leave this far apart.
constexpr Duration rationing = std::chrono::seconds{2};

/// Has nothing to recover: a node repeats its wish until it hears that the program has begun.
class PowerActor : public Actor {
 public:
  using Handle = PowerHandle;
  using Actor::Actor;

  void on(PowerWish& wish) {
    const bool was_idle = queue_.size() == 0;
    if (!queue_.add(wish)) return tell(at::node(wish.node), PowerProgress{wish.serial});
    if (was_idle && queue_.size() > 0) arm("next batch", gathering);
  }

 private:
  void start() override { enter("serving"); }

  void on_deadline(std::string_view name) override {
    const auto settings = config();
    if (context().directory.find(at::power_provider())) {
      for (auto& batch : queue_.take(*settings, steady_clock())) {
        const auto& pool = settings->power.at(batch.pool);
        const auto timeout = std::max(pool.resume_timeout, pool.suspend_timeout);
        if (pool.provider.empty()) {
          run(std::move(batch), at::power_provider(), timeout);
        } else {
          run(std::move(batch), {at::extensions().path},
              settings->extensions.at(pool.provider).deadline);
        }
      }
    }
    if (queue_.size() > 0) arm(name, rationing);
    publish_status();
  }

  void run(PowerQueue::Batch batch, const Address<PowerProviderHandle>& provider,
           Duration timeout) {
    SwitchPower request{batch.pool, batch.action};
    for (const auto& wish : batch.wishes) {
      request.nodes.push_back(wish.node);
      tell(at::node(wish.node), PowerProgress{wish.serial});
    }
    const auto tell_all = [this, wishes = std::move(batch.wishes)](PowerProgress progress) {
      for (const auto& wish : wishes) {
        progress.serial = wish.serial;
        tell(at::node(wish.node), progress);
      }
    };
    ask(
        provider, std::move(request),
        [tell_all](const HookResult& result) { tell_all({.result = result}); },
        [tell_all] { tell_all({.is_cut_off = true}); }, timeout + patience);
  }

  StatusFields status() const override {
    return {{"waiting", static_cast<int64_t>(queue_.size())}};
  }

  PowerQueue queue_;
};

}  // namespace

ChildSpec power_actor() {
  return {at::power().path, "power",
          [](Birth birth) { return spawn<PowerActor>(std::move(birth)); }};
}

}  // namespace troupe
