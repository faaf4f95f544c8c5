#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

namespace breakpath::frontend {

/// Computes the value of each key once. Safe on several threads, which compute one at a time.
template <typename Value>
class Memo {
public:
  /// The result lasts as long as this object.
  template <typename Compute>
  const Value& get(const std::string& key, Compute compute) {
    const std::scoped_lock lock(mutex_);
    const auto known = values_.find(key);
    return (known != values_.end() ? known : values_.emplace(key, compute()).first)->second;
  }

private:
  std::mutex mutex_;
  std::unordered_map<std::string, Value> values_;
};

} // namespace breakpath::frontend
