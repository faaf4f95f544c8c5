#include "analyzer/frontier.h"

#include <algorithm>

namespace breakpath::analyzer {

OpenPath Frontier::pop(uint64_t effort) {
  const auto putAside = [&](OpenPath& path) {
    // A path that loops without forking sinks too, or it would be the shallowest for ever.
    const uint32_t rank = path.state.depth + static_cast<uint32_t>(path.state.work >> 22);
    setAside_.emplace(rank, std::move(path));
  };
  // A round's bound on depth leaves it the effort to finish some of the paths that it opens.
  while (!stack_.empty() &&
         stack_.back().state.depth > stack_.front().state.depth + roundLength_ / 4) {
    putAside(stack_.back());
    stack_.pop_back();
  }
  if (effort >= roundEnd_) {
    breadthEnd_ = effort + firstRound / 4;
    roundLength_ += firstRound / 8;
    roundEnd_ = effort + roundLength_;
  }
  if (effort < breadthEnd_) {
    std::ranges::for_each(stack_, putAside);
    stack_.clear();
  }
  if (stack_.empty()) return std::move(setAside_.extract(setAside_.begin()).mapped());
  OpenPath next = std::move(stack_.back());
  stack_.pop_back();
  return next;
}

OpenPath Frontier::takeShallowest() {
  const auto lowest =
      std::ranges::min_element(stack_, {}, [](const OpenPath& path) { return path.state.depth; });
  if (lowest == stack_.end() ||
      (!setAside_.empty() && setAside_.begin()->first <= lowest->state.depth))
    return std::move(setAside_.extract(setAside_.begin()).mapped());
  OpenPath path = std::move(*lowest);
  stack_.erase(lowest);
  return path;
}

std::optional<OpenPath> Frontier::take(const std::function<bool(const OpenPath&)>& isWanted) {
  const auto found = std::find_if(stack_.rbegin(), stack_.rend(), isWanted);
  if (found == stack_.rend()) return std::nullopt;
  OpenPath path = std::move(*found);
  stack_.erase(found.base() - 1);
  return path;
}

} // namespace breakpath::analyzer
