// The array members that pointers are confined to. They are numbered so that a pointer stays small.
#pragma once

#include "interp/state/value.h"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace breakpath::interp {

struct SubObject {
  /// Its offset in the object.
  Value begin;
  /// Zero for an element that its container does not have.
  uint64_t size = 0;
  const std::string* name = nullptr;
};

class SubObjects {
public:
  SubObjectId add(const SubObject& subObject) {
    const Key key{subObject.begin.expr ? subObject.begin.expr.id() + 1 : 0, subObject.begin.bits,
                  subObject.size, subObject.name};
    const auto [found, isNew] = ids_.try_emplace(key, subObjects_.size() + 1);
    if (isNew) subObjects_.push_back(subObject);
    return found->second;
  }
  const SubObject& operator[](SubObjectId id) const { return subObjects_[id - 1]; }

private:
  using Key = std::tuple<uint32_t, uint64_t, uint64_t, const std::string*>;
  std::map<Key, SubObjectId> ids_;
  std::vector<SubObject> subObjects_;
};

} // namespace breakpath::interp
