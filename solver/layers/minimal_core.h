#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace breakpath::solver {

/// A part of `candidates` that is still refuted, and needs all its members. The whole must be
/// refuted. Earlier candidates are preferred. Each member costs one binary search.
template <typename Item, typename IsRefuted>
std::vector<Item> minimalCore(std::span<const Item> candidates, IsRefuted isRefuted) {
  std::vector<Item> core;
  std::vector<Item> trial;
  while (!candidates.empty() && !isRefuted(std::span<const Item>(core))) {
    size_t tooFew = 0;
    size_t enough = candidates.size();
    while (tooFew + 1 < enough) {
      const size_t middle = (tooFew + enough) / 2;
      trial = core;
      trial.insert(trial.end(), candidates.begin(), candidates.begin() + middle);
      (isRefuted(std::span<const Item>(trial)) ? enough : tooFew) = middle;
    }
    core.push_back(candidates[enough - 1]);
    candidates = candidates.first(enough - 1);
  }
  return core;
}

} // namespace breakpath::solver
