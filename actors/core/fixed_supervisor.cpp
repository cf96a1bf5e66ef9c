#include "actors/core/spawn.hpp"
#include "actors/core/supervisor.hpp"

namespace troupe {
namespace {

class FixedSupervisor : public Supervisor {
 public:
  using Handle = Interface<>;

  FixedSupervisor(Birth birth, RestartPolicy policy, std::vector<ChildSpec> children)
      : Supervisor{std::move(birth), policy}, children_{std::move(children)} {}

 private:
  void start() override {
    for (auto& child : children_) adopt(std::move(child));
    enter("supervising");
    publish_status();
  }

  std::vector<ChildSpec> children_;
};

}  // namespace

ChildSpec supervisor(std::string path, RestartPolicy policy, std::vector<ChildSpec> children) {
  policy.ordered = true;
  return {std::move(path), "supervisor", [policy, children = std::move(children)](Birth birth) {
            return spawn<FixedSupervisor>(std::move(birth), policy, children);
          }};
}

}  // namespace troupe
