#pragma once

#include <map>
#include <vector>

namespace breakpath {

/// Sorts by `rank`, the least first, and keeps the order of equals. libstdc++ 12's own stable
/// algorithms use what it has deprecated, and Clang warns of that.
template <typename Item, typename Rank>
void sortStably(std::vector<Item>& items, Rank rank) {
  std::multimap<decltype(rank(items.front())), Item> ranked;
  for (Item& item : items) {
    auto key = rank(item);
    ranked.emplace(std::move(key), std::move(item));
  }
  items.clear();
  for (auto& [key, item] : ranked) items.push_back(std::move(item));
}

} // namespace breakpath
