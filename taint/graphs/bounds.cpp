#include "taint/graphs/bounds.h"

#include <algorithm>

namespace breakpath::taint::flow {
namespace {

using ir::Op;

// Each proof gives up after a fixed effort, which keeps the pass linear.
constexpr int maxDepth = 8;
constexpr size_t maxVisited = 48;
constexpr uint32_t maxScanned = 1024;

constexpr __int128 power(unsigned exponent) { return __int128{1} << exponent; }

bool keepsValue(ir::Type from, ir::Type to) {
  if (from.kind != ir::Type::Integer || to.kind != ir::Type::Integer) return false;
  return from.isSigned == to.isSigned ? to.bits >= from.bits : to.isSigned && to.bits > from.bits;
}

/// False if `id` was there already.
bool visit(std::vector<uint32_t>& visited, uint32_t id) {
  if (std::ranges::find(visited, id) != visited.end()) return false;
  visited.push_back(id);
  return true;
}

} // namespace

bool Bounds::proves(ir::NodeId user, ir::Register address, uint64_t size) const {
  const std::optional<Offsets> offsets = offsetsOf(user, address, 2 * maxDepth);
  return offsets && offsets->range.least >= 0 && offsets->range.greatest + size <= offsets->size;
}

std::optional<int64_t> Bounds::constantOf(ir::NodeId user, ir::Register operand) const {
  const ir::NodeId definition = definitions_.nodeSetting(user, operand);
  if (definition == none) return std::nullopt;
  const Range range = rangeOf(user, operand, function_.nodes[definition].type, 3);
  if (range.least != range.greatest) return std::nullopt;
  return static_cast<int64_t>(range.least);
}

std::optional<Bounds::Offsets> Bounds::offsetsOf(ir::NodeId user, ir::Register address,
                                                 int depth) const {
  const ir::NodeId id = definitions_.nodeSetting(user, address);
  if (id == none || depth == 0) return std::nullopt;
  const ir::Node& node = function_.nodes[id];
  switch (node.op) {
  case Op::LocalAddress: return Offsets{.size = function_.locals[node.local].size};
  case Op::GlobalAddress: return Offsets{.size = program_.globals[node.global].size};
  case Op::LiteralAddress: return Offsets{.size = program_.literals[node.literal].size()};
  case Op::Member:
  case Op::Index:
  case Op::Narrow: break;
  default: return std::nullopt;
  }
  const std::optional<Offsets> base = offsetsOf(id, node.a, depth - 1);
  if (!base) return std::nullopt;
  if (node.op == Op::Narrow) {
    if (base->range.least < 0 || base->range.greatest + node.byteCount > base->size)
      return std::nullopt;
    return Offsets{.size = static_cast<uint64_t>(node.byteCount)};
  }
  const int64_t step = node.op == Op::Index ? node.scale : node.offset;
  std::optional<Range> range = Range{step, step};
  if (node.op == Op::Index)
    range =
        combine(Op::Multiply, *range, rangeOf(id, node.b, {ir::Type::Integer, 64, true}, maxDepth));
  if (range) range = combine(Op::Add, base->range, *range);
  if (!range) return std::nullopt;
  return Offsets{*range, base->size};
}

Bounds::Range Bounds::rangeOfType(ir::Type type) {
  // Wider than any range that `combine` accepts.
  if (type.kind != ir::Type::Integer || type.bits > 64) return {-power(100), power(100)};
  if (type.isSigned) return {-power(type.bits - 1), power(type.bits - 1) - 1};
  return {0, power(type.bits) - 1};
}

/// The operand's range when its bits are read as `type`.
Bounds::Range Bounds::rangeOf(ir::NodeId user, ir::Register operand, ir::Type type,
                              int depth) const {
  const Range whole = rangeOfType(type);
  const ir::NodeId id = definitions_.nodeSetting(user, operand);
  if (id == none || depth == 0) return whole;
  const ir::Type made = function_.nodes[id].type;
  if (made.kind != ir::Type::Integer || made.bits > 64 || made.bits != type.bits) return whole;
  const std::optional<Range> range = computedRange(id, depth - 1);
  const auto fits = [&](Range limits) {
    return range->least >= limits.least && range->greatest <= limits.greatest;
  };
  return range && fits(rangeOfType(made)) && fits(whole) ? *range : whole;
}

/// As if nothing overflowed.
std::optional<Bounds::Range> Bounds::computedRange(ir::NodeId id, int depth) const {
  const ir::Node& node = function_.nodes[id];
  const auto operand = [&](ir::Register which) { return rangeOf(id, which, node.type, depth); };
  switch (node.op) {
  case Op::Constant: {
    __int128 value = node.constant & (power(node.type.bits) - 1);
    if (value > rangeOfType(node.type).greatest) value -= power(node.type.bits);
    return Range{value, value};
  }
  case Op::Convert: return rangeOf(id, node.a, node.from, depth);
  case Op::Negate: return combine(Op::Subtract, {}, operand(node.a));
  case Op::LoadBits:
    return rangeOfType(
        {ir::Type::Integer, static_cast<uint8_t>(node.bitCount), node.type.isSigned});
  case Op::LoadLocal: {
    // The searches cost too much for the shallow look of `constantOf`.
    if (depth < 3 || definitions_.callsSetjmp()) return std::nullopt;
    const ir::NodeId store = definitions_.nodeOf(definitions_.reaching(id));
    Range range = store != none ? rangeOf(store, function_.nodes[store].a, node.type, depth)
                                : rangeOfType(node.type);
    if (const auto maximum = guardedMaximum(id)) {
      range.greatest = std::min(range.greatest, *maximum);
      if (const auto minimum = countedMinimum(id)) range.least = std::max(range.least, *minimum);
    }
    return range.least <= range.greatest ? std::optional(range) : std::nullopt;
  }
  case Op::Add:
  case Op::Subtract:
  case Op::Multiply:
  case Op::Divide:
  case Op::Remainder:
  case Op::And: return combine(node.op, operand(node.a), operand(node.b));
  case Op::ShiftRight: {
    const Range count = operand(node.b);
    if (count.least < 0 || count.greatest >= node.type.bits) return std::nullopt;
    return combine(Op::Divide, operand(node.a), {power(count.least), power(count.greatest)});
  }
  default: return std::nullopt;
  }
}

std::optional<Bounds::Range> Bounds::combine(Op op, Range left, Range right) {
  const auto magnitude = [](Range range) { return std::max(-range.least, range.greatest); };
  const __int128 largest = std::max(magnitude(left), magnitude(right));
  if (largest > power(op == Op::Multiply ? 62 : 64)) return std::nullopt;
  const bool dividesNaturals = left.least >= 0 && right.least > 0;
  switch (op) {
  case Op::Add: return Range{left.least + right.least, left.greatest + right.greatest};
  case Op::Subtract: return Range{left.least - right.greatest, left.greatest - right.least};
  case Op::Multiply: {
    const auto [least, greatest] =
        std::minmax({left.least * right.least, left.least * right.greatest,
                     left.greatest * right.least, left.greatest * right.greatest});
    return Range{least, greatest};
  }
  case Op::Divide:
    if (!dividesNaturals) return std::nullopt;
    return Range{left.least / right.greatest, left.greatest / right.least};
  case Op::Remainder:
    if (!dividesNaturals) return std::nullopt;
    return Range{0, std::min(left.greatest, right.greatest - 1)};
  case Op::And:
    if (left.least < 0) std::swap(left, right);
    if (left.least < 0) return std::nullopt;
    return Range{0, right.least < 0 ? left.greatest : std::min(left.greatest, right.greatest)};
  default: return std::nullopt;
  }
}

/// Succeeds if every way to `load` passes a test such as `i < 8` after the last store to `i`.
std::optional<__int128> Bounds::guardedMaximum(ir::NodeId load) const {
  const ir::LocalId local = function_.nodes[load].local;
  const BlockId home = cfg_.blockOf[load];
  if (stores(local, cfg_.blocks[home].begin, load)) return std::nullopt;
  std::optional<__int128> result;
  std::vector<BlockId> visited = {home};
  for (size_t next = 0; next < visited.size(); ++next) {
    const BlockId block = visited[next];
    if (block == 0 || visited.size() > maxVisited) return std::nullopt;
    for (const BlockId predecessor : cfg_.blocks[block].predecessors) {
      if (const auto maximum = maximumOnEdge(predecessor, block, local)) {
        result = std::max(result.value_or(*maximum), *maximum);
        continue;
      }
      if (stores(local, cfg_.blocks[predecessor].begin, cfg_.blocks[predecessor].end))
        return std::nullopt;
      visit(visited, predecessor);
    }
  }
  return result;
}

std::optional<__int128> Bounds::maximumOnEdge(BlockId from, BlockId to, ir::LocalId local) const {
  const ir::NodeId last = cfg_.blocks[from].end - 1;
  const ir::Node& branch = function_.nodes[last];
  if (branch.op != Op::Branch || cfg_.blockOf[branch.target] != to ||
      cfg_.blockOf[branch.otherwise] == to)
    return std::nullopt;
  const ir::NodeId test = definitions_.nodeSetting(last, branch.a);
  if (test == none) return std::nullopt;
  const ir::Node& comparison = function_.nodes[test];
  if (comparison.op != Op::Less && comparison.op != Op::LessEqual) return std::nullopt;
  const ir::NodeId load = loadBehind(test, comparison.a, local);
  if (load == none || cfg_.blockOf[load] != from || stores(local, load, last)) return std::nullopt;
  return rangeOf(test, comparison.b, comparison.type, 3).greatest - (comparison.op == Op::Less);
}

/// Succeeds if the local starts from constants, and is only raised where a guard keeps it from
/// wrapping.
std::optional<__int128> Bounds::countedMinimum(ir::NodeId load) const {
  const ir::Node& loaded = function_.nodes[load];
  const Range whole = rangeOfType(loaded.type);
  __int128 minimum = whole.greatest;
  std::vector<Definition> visited = {definitions_.reaching(load)};
  for (size_t next = 0; next < visited.size(); ++next) {
    const Definition definition = visited[next];
    if (visited.size() > maxVisited) return std::nullopt;
    if (definitions_.isMerge(definition)) {
      for (const Definition input : definitions_.inputsOf(definition)) visit(visited, input);
      continue;
    }
    const ir::NodeId store = definitions_.nodeOf(definition);
    if (store == none) return std::nullopt;
    const ir::Register stored = function_.nodes[store].a;
    const ir::NodeId sum = definitions_.nodeSetting(store, stored);
    const bool isSum = sum != none && function_.nodes[sum].op == Op::Add &&
                       function_.nodes[sum].type == loaded.type;
    const ir::NodeId old = isSum ? loadBehind(sum, function_.nodes[sum].a, loaded.local) : none;
    if (old == none) {
      minimum = std::min(minimum, rangeOf(store, stored, loaded.type, 3).least);
      continue;
    }
    const Range step = rangeOf(sum, function_.nodes[sum].b, loaded.type, 3);
    const std::optional<__int128> maximum = guardedMaximum(old);
    if (step.least < 0 || !maximum || *maximum + step.greatest > whole.greatest)
      return std::nullopt;
    visit(visited, definitions_.reaching(old));
  }
  return minimum;
}

/// The LoadLocal of `local` whose value the operand has, or `none`. Widening a negative value to an
/// unsigned type only makes it larger, so an upper bound holds across that too.
ir::NodeId Bounds::loadBehind(ir::NodeId user, ir::Register operand, ir::LocalId local) const {
  ir::NodeId id = definitions_.nodeSetting(user, operand);
  if (id != none && function_.nodes[id].op == Op::Convert) {
    const ir::Node& convert = function_.nodes[id];
    const bool widensToUnsigned = convert.type.kind == ir::Type::Integer &&
                                  !convert.type.isSigned && convert.type.bits >= convert.from.bits;
    if (!keepsValue(convert.from, convert.type) && !widensToUnsigned) return none;
    id = definitions_.nodeSetting(id, convert.a);
  }
  if (id == none) return none;
  const ir::Node& node = function_.nodes[id];
  return node.op == Op::LoadLocal && node.local == local ? id : none;
}

/// Also true if the run of nodes is too long to look through.
bool Bounds::stores(ir::LocalId local, ir::NodeId begin, ir::NodeId end) const {
  return end - begin > maxScanned ||
         std::any_of(function_.nodes.begin() + begin, function_.nodes.begin() + end,
                     [&](const ir::Node& node) {
                       return node.op == Op::StoreLocal && node.local == local;
                     });
}

} // namespace breakpath::taint::flow
