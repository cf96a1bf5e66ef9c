#include "actors/core/directory.hpp"

namespace troupe {

std::shared_ptr<Vitals> Directory::enter(std::string path, std::string_view kind) {
  const std::scoped_lock lock{mutex_};
  auto& totals = kinds_[kind];
  if (!totals) totals.reset(new KindTotals{kind});
  auto vitals = std::make_shared<Vitals>(std::move(path), totals);
  const auto [entry, is_new] = entries_.emplace(vitals->path(), vitals);
  if (!is_new) throw std::logic_error{"two actors at " + vitals->path()};
  index_.emplace(entry->first, entry);
  ++totals->actors;
  return vitals;
}

void Directory::remove(const std::string& path) {
  const std::scoped_lock lock{mutex_};
  const auto found = index_.extract(path);
  if (!found) return;
  --kinds_.at(found.mapped()->second->kind())->actors;
  entries_.erase(found.mapped());
}

std::shared_ptr<Vitals> Directory::vitals(std::string_view path) const {
  const std::scoped_lock lock{mutex_};
  const auto found = index_.find(path);
  return found == index_.end() ? nullptr : found->second->second;
}

void Directory::walk(std::string_view after,
                     const std::function<Walk(const std::shared_ptr<Vitals>&)>& visit) const {
  // Every message needs the lock, so a long walk lets go of it between strides.
  constexpr size_t stride = 4096;
  std::string last{after};
  // A sibling such as "a-b" comes between "a" and its children, so several may be yet to skip.
  std::vector<std::string> skipped;
  while (true) {
    const std::scoped_lock lock{mutex_};
    auto entry = entries_.upper_bound(last);
    for (size_t seen = 0; seen < stride; ++seen) {
      if (entry == entries_.end()) return;
      if (!skipped.empty() && entry->first >= skipped.back()) {
        const auto beyond = skipped.back().substr(0, skipped.back().size() - 1) + char{'/' + 1};
        if (entry->first < beyond) entry = entries_.lower_bound(beyond);
        skipped.pop_back();
        continue;
      }
      const auto next = visit(entry->second);
      if (next == Walk::stop) return;
      if (next == Walk::past_its_children && entry->second->children > 0) {
        skipped.push_back(std::string{entry->first} + '/');
      }
      ++entry;
    }
    last = std::prev(entry)->first;
  }
}

std::vector<KindMeasures> Directory::by_kind() const {
  const auto count = [](int64_t number) { return static_cast<uint64_t>(std::max(number, 0L)); };
  const std::scoped_lock lock{mutex_};
  std::vector<KindMeasures> all;
  all.reserve(kinds_.size());
  for (const auto& [kind, totals] : kinds_) {
    all.push_back({std::string{kind}, count(totals->actors), count(totals->mailbox),
                   totals->processed, totals->restarts, Duration{totals->busy_micros}});
  }
  return all;
}

}  // namespace troupe
