#pragma once

// Which strings are made of which. A loop may add to a string, but if it adds what has itself been
// added up, the string can double in each turn until memory runs out.
#include "interp/state/value.h"

#include <algorithm>
#include <set>
#include <utility>

namespace breakpath::merge::remainder {

class Growth {
public:
  using Source = interp::ObjectId;

  /// No source stands for a text of bounded length.
  void copy(Source to, Source from) {
    if (from) copies_.insert({from, to});
  }

  void join(Source to, Source left, Source right) {
    copy(to, left), copy(to, right);
    if (left && right) sums_.insert({to, left, right});
  }

  bool mayExplode() const {
    std::set<Source> addedUp;
    std::vector<Source> added;
    for (const auto& [to, left, right] : sums_) {
      std::set<Source> reached = madeOf(to);
      if (reached.contains(left)) added.push_back(right);
      if (reached.contains(right)) added.push_back(left);
      if (reached.contains(left) || reached.contains(right)) addedUp.merge(reached);
    }
    return std::ranges::any_of(added, [&](Source each) { return addedUp.contains(each); });
  }

private:
  std::set<Source> madeOf(Source source) const {
    std::set<Source> reached{source};
    for (size_t before = 0; std::exchange(before, reached.size()) != reached.size();)
      for (const auto& [from, to] : copies_)
        if (reached.contains(from)) reached.insert(to);
    return reached;
  }

  std::set<std::pair<Source, Source>> copies_;
  std::set<std::array<Source, 3>> sums_;
};

} // namespace breakpath::merge::remainder
