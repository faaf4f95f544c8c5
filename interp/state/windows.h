// The array members that pointers are confined to. They are numbered so that a pointer stays small.
#pragma once

#include "interp/state/value.h"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace breakpath::interp {

struct Window {
  /// Its offset in the object.
  Value begin;
  /// Zero for an element that its container does not have.
  uint64_t size = 0;
  const std::string* name = nullptr;
};

class Windows {
public:
  WindowId add(const Window& window) {
    const Key key{window.begin.expr ? window.begin.expr.id() + 1 : 0, window.begin.bits,
                  window.size, window.name};
    const auto [found, isNew] = ids_.try_emplace(key, windows_.size() + 1);
    if (isNew) windows_.push_back(window);
    return found->second;
  }
  const Window& operator[](WindowId id) const { return windows_[id - 1]; }

private:
  using Key = std::tuple<uint32_t, uint64_t, uint64_t, const std::string*>;
  std::map<Key, WindowId> ids_;
  std::vector<Window> windows_;
};

} // namespace breakpath::interp
