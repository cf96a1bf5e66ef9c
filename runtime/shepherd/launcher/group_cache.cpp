#include "runtime/shepherd/launcher/group_cache.hpp"

#include <stdexcept>

#include "protocol/records/codec.hpp"

namespace troupe::shepherd {
namespace {

/// How long a change of membership can go unnoticed.
constexpr std::chrono::seconds lifetime{10};

}  // namespace

std::optional<Groups> GroupCache::find(const User& user) {
  if (!must_become(user)) return std::nullopt;
  const auto now = Clock::now();
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.expiry < now; });
  const auto [entry, is_new] = entries_.try_emplace({user.name, user.gid}, Entry{now + lifetime});
  if (is_new) look_up(entry->first, user);
  return entry->second.groups;
}

void GroupCache::look_up(const Key& key, const User& user) {
  const auto remember = [this, key](const std::optional<std::string>& answer) {
    const auto entry = entries_.find(key);
    if (answer && entry != entries_.end()) entry->second.groups = decode<Groups>(*answer);
  };
  try {
    errands_.start([&] { return encode(look_up_groups(user)); }, lifetime, remember);
  } catch (const std::runtime_error&) {
    // Until the entry expires, each job looks for itself.
  }
}

}  // namespace troupe::shepherd
