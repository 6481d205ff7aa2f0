#pragma once

#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace tfdml {

// Keeps the most recently used entries whose weights fit the capacity, and always the newest.
// Not thread-safe.
template <typename Item>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null if absent. Valid until the next insertion.
  Item* find(std::string_view key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) {
      return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->item;
  }

  void insert(std::string key, Item item, size_t weight = 1) {
    erase(key);
    entries_.push_front({std::move(key), std::move(item), weight});
    by_key_.emplace(entries_.front().key, entries_.begin());
    weight_ += weight;
    while (weight_ > capacity_ && entries_.size() > 1) {
      erase(std::prev(entries_.end()));
    }
  }

  void erase(std::string_view key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) {
      erase(found->second);
    }
  }

  void clear() {
    by_key_.clear();
    entries_.clear();
    weight_ = 0;
  }

 private:
  struct Entry {
    std::string key;
    Item item;
    size_t weight;
  };
  using Position = typename std::list<Entry>::iterator;

  void erase(Position position) {
    weight_ -= position->weight;
    by_key_.erase(position->key);
    entries_.erase(position);
  }

  size_t capacity_;
  size_t weight_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, Position> by_key_;
};

}  // namespace tfdml
