#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "protocol/records/ids.hpp"

namespace troupe {

/// Small values by job id. Ids are given out in order, so neighbours share a page: among a million
/// jobs a look-up misses the cache once, and an entry costs no allocation. Values never move.
template <class T>
class IdMap {
 public:
  size_t size() const { return size_; }
  bool contains(JobId id) const { return find(id) != nullptr; }

  const T* find(JobId id) const {
    const auto page = pages_.find(id / page_size);
    if (page == pages_.end() || !page->second.used[id % page_size]) return nullptr;
    return &(*page->second.values)[id % page_size];
  }
  T* find(JobId id) { return const_cast<T*>(std::as_const(*this).find(id)); }

  const T& at(JobId id) const {
    if (const auto* value = find(id)) return *value;
    throw std::out_of_range{"no entry for job " + std::to_string(id)};
  }
  T& at(JobId id) { return const_cast<T&>(std::as_const(*this).at(id)); }

  T& operator[](JobId id) {
    auto& [used, values] = pages_[id / page_size];
    if (!used[id % page_size]) ++size_;
    used.set(id % page_size);
    return (*values)[id % page_size];
  }

  void erase(JobId id) {
    const auto page = pages_.find(id / page_size);
    if (page == pages_.end() || !page->second.used[id % page_size]) return;
    auto& [used, values] = page->second;
    --size_;
    (*values)[id % page_size] = T{};
    if (used.reset(id % page_size).none()) pages_.erase(page);
  }

  /// Null if it is empty. It looks at every page.
  const T* lowest() const {
    if (pages_.empty()) return nullptr;
    auto id = UINT64_MAX;
    for (const auto& page : pages_) id = std::min(id, page.first * page_size);
    while (!contains(id)) ++id;
    return find(id);
  }

 private:
  /// A job that outlasts its neighbours keeps a whole page.
  static constexpr size_t page_size = 64;

  struct Page {
    std::bitset<page_size> used;
    std::unique_ptr<std::array<T, page_size>> values = std::make_unique<std::array<T, page_size>>();
  };

  std::unordered_map<JobId, Page> pages_;
  size_t size_ = 0;
};

}  // namespace troupe
