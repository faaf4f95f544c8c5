#include "solver/solver.h"

#include <stdexcept>

namespace breakpath::solver {

PathCondition::Link::Link(Expr condition, std::shared_ptr<Link> previous)
    : condition(condition), size(previous ? previous->size + 1 : 1), previous(std::move(previous)) {
}

// A long path would overflow the stack if each link destroyed the one before it.
PathCondition::Link::~Link() {
  while (previous.use_count() == 1) {
    const std::shared_ptr<Link> dying = std::move(previous);
    previous = std::move(dying->previous);
  }
}

PathCondition PathCondition::with(Expr condition) const {
  if (condition.width() != 1) throw std::invalid_argument("a condition has one bit");
  PathCondition longer;
  longer.last_ = std::make_shared<Link>(condition, last_);
  return longer;
}

size_t PathCondition::size() const { return last_ ? last_->size : 0; }

std::vector<Expr> PathCondition::conditions(size_t skipped) const {
  std::vector<Expr> result(size() > skipped ? size() - skipped : 0);
  const Link* link = last_.get();
  for (size_t i = result.size(); i-- > 0; link = link->previous.get()) result[i] = link->condition;
  return result;
}

} // namespace breakpath::solver
