#pragma once

#include <map>
#include <optional>

#include "runtime/shepherd/launcher/errands.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {

/// Users' groups, so that an array's elements do not each ask the name service.
class GroupCache {
 public:
  explicit GroupCache(Errands& errands) : errands_{errands} {}

  /// Never waits. If the groups are not known, it has them looked up for the next caller.
  std::optional<Groups> find(const User& user);

 private:
  using Key = std::pair<std::string, gid_t>;
  struct Entry {
    Deadline expiry;
    std::optional<Groups> groups;
  };

  void look_up(const Key& key, const User& user);

  Errands& errands_;
  std::map<Key, Entry> entries_;
};

}  // namespace troupe::shepherd
