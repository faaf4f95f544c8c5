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
  /// Its real size, if that depends on input. `size` is then the greatest.
  Expr length;
  /// The offset of a string's terminator, which only a zero may replace.
  Expr terminator;
};

class SubObjects {
public:
  SubObjectId add(const SubObject& subObject) {
    const auto idOf = [](Expr expr) { return expr ? expr.id() + 1 : 0; };
    const Key key{
        idOf(subObject.begin.expr), subObject.begin.bits,      subObject.size, subObject.name,
        idOf(subObject.length),     idOf(subObject.terminator)};
    const auto [found, isNew] = ids_.try_emplace(key, subObjects_.size() + 1);
    if (isNew) subObjects_.push_back(subObject);
    return found->second;
  }
  const SubObject& operator[](SubObjectId id) const { return subObjects_[id - 1]; }

private:
  using Key = std::tuple<uint32_t, uint64_t, uint64_t, const std::string*, uint32_t, uint32_t>;
  std::map<Key, SubObjectId> ids_;
  std::vector<SubObject> subObjects_;
};

} // namespace breakpath::interp
