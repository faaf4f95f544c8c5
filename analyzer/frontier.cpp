#include "analyzer/frontier.h"

namespace breakpath::analyzer {

OpenPath Frontier::pop(uint64_t effort) {
  if (effort >= roundEnd_) {
    for (OpenPath& path : stack_) {
      // A path that loops without forking sinks too, or it would be the shallowest for ever.
      const uint32_t rank = path.state.depth + static_cast<uint32_t>(path.state.work >> 22);
      setAside_.emplace(rank, std::move(path));
    }
    stack_.clear();
    roundLength_ += firstRound / 8;
    roundEnd_ = effort + roundLength_;
  }
  if (stack_.empty()) return std::move(setAside_.extract(setAside_.begin()).mapped());
  OpenPath next = std::move(stack_.back());
  stack_.pop_back();
  return next;
}

} // namespace breakpath::analyzer
