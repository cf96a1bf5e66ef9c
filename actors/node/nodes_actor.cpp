#include "actors/node/nodes_actor.hpp"

#include "actors/core/spawn.hpp"
#include "actors/node/declared.hpp"
#include "actors/node/node_actor.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

class NodesActor : public Supervisor {
 public:
  using Handle = NodesHandle;

  explicit NodesActor(Birth birth)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::persist}} {}

  // A session repeats its Join, and a record made now would hide the stored one.
  void on(Join& join) {
    if (!is_loaded_) return;
    const auto name = join.hello.facts.name;
    know({.facts{name}, .has_joined = true});
    tell(at::node(name), std::move(join));
  }

  void on(RollCall& call) { tell_all(call); }

  void on(Reconfigured& news) {
    if (!is_loaded_) return;
    tell_all(news);
    know_all({});
  }

 private:
  void start() override {
    enter("loading");
    insist(at::store(), LoadNodes{}, [this](LoadedNodes& loaded) {
      know_all(std::move(loaded.nodes));
      is_loaded_ = true;
      enter("supervising");
    });
  }

  void know_all(std::vector<NodeRecord> stored) {
    for (auto& record : known_nodes(std::move(stored), *config())) know(std::move(record));
  }

  void know(NodeRecord record) {
    if (!names_.insert(record.facts.name).second) return;
    adopt(node_actor(std::make_shared<NodeRecord>(std::move(record))));
  }

  void on_child_finished(const std::string& path) override {
    const auto name = path.substr(path.rfind('/') + 1);
    names_.erase(name);
    // It may have been declared again as it left.
    if (group_of(name, *config()) != nullptr) know({.facts{name}});
  }

  template <class M>
  void tell_all(const M& message) {
    for (const auto& name : names_) tell(at::node(name), message);
  }

  std::set<std::string> names_;
  bool is_loaded_ = false;
};

}  // namespace

ChildSpec nodes_actor() {
  return {at::nodes().path, "supervisor",
          [](Birth birth) { return spawn<NodesActor>(std::move(birth)); }};
}

}  // namespace troupe
