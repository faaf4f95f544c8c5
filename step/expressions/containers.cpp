// The containers of libstdc++, by their layout. Their own methods cannot be called.
#include "step/expressions/evaluator.h"

#include "interp/semantics/values/pointers.h"

namespace breakpath::step {
namespace {

using interp::Value;

// In a node of a red-black tree. The parent of the tree's header is its root.
constexpr uint64_t parentOffset = 8, leftOffset = 16, rightOffset = 24, valueOffset = 32;

} // namespace

std::optional<Operand> Evaluator::firstPointerIn(const Operand& record, unsigned depth) {
  constexpr unsigned deepest = 16;
  if (record.type->kind == Type::Pointer) return record;
  if (record.type->kind != Type::Record || depth > deepest) return std::nullopt;
  for (const Type::Member& member : record.type->members())
    if (const auto inner = firstPointerIn(memberOf(record, member), depth + 1)) return inner;
  return std::nullopt;
}

std::optional<Sequence> Evaluator::sequenceOf(const Operand& record) {
  const std::string& tag = record.type->tag;
  const Type& size = integer(64, false);
  // Clang's debug info leaves out the members of a string, but the ABI fixes them.
  if (tag.starts_with("basic_string<char,"))
    return Sequence{valueOf(memberOf(record, {"", &symbols.types.pointerTo(integer(8))})),
                    valueOf(memberOf(record, {"", &size, 64}))};
  if (const auto elements =
          tag.starts_with("array<") ? findMember(record, "_M_elems") : std::nullopt;
      elements && elements->type->kind == Type::Array)
    return Sequence{valueOf(*elements), {&size, {elements->type->count}}};
  const auto first = tag.starts_with("vector<") && !tag.starts_with("vector<bool,")
                         ? firstPointerIn(record)
                         : std::nullopt;
  if (!first) return std::nullopt;
  const Operand end =
      valueOf({first->type, interp::advance(path, first->value, Value{sizeof(void*)}), true});
  return Sequence{valueOf(*first), converted(onPointers("-", end, valueOf(*first)), size)};
}

std::optional<Operand> Evaluator::pointerIn(const Operand& record) {
  const std::string& tag = record.type->tag;
  if (tag.starts_with("unique_ptr<") || tag.starts_with("shared_ptr<") ||
      tag.starts_with("__normal_iterator<"))
    return firstPointerIn(record);
  if (!tag.starts_with("_Rb_tree_iterator<") && !tag.starts_with("_Rb_tree_const_iterator<"))
    return std::nullopt;
  const std::vector<const Type*> arguments = record.type->arguments();
  const std::optional<Operand> node = firstPointerIn(record);
  if (!node || arguments.empty()) return std::nullopt;
  return Operand{&symbols.types.pointerTo(*arguments[0]),
                 interp::advance(path, valueOf(*node).value, Value{valueOffset})};
}

std::optional<Operand> Evaluator::treeOf(const Operand& record) {
  const std::string& tag = record.type->tag;
  const bool isTree = tag.starts_with("map<") || tag.starts_with("set<") ||
                      tag.starts_with("multimap<") || tag.starts_with("multiset<");
  const std::optional<Operand> tree = isTree ? findMember(record, "_M_t") : std::nullopt;
  return tree ? findMember(*tree, "_M_impl") : std::nullopt;
}

std::optional<std::vector<Operand>> Evaluator::nodesOf(const Operand& record, size_t most) {
  constexpr size_t deepest = 128;
  const std::optional<Operand> tree = treeOf(record);
  const std::optional<Operand> header = tree ? findMember(*tree, "_M_header") : std::nullopt;
  if (!header) return std::nullopt;
  const std::vector<const Type*> arguments = findMember(record, "_M_t")->type->arguments();
  if (arguments.size() < 2) return std::nullopt;
  const auto link = [&](const Value& node, uint64_t offset) {
    return valueOf({&symbols.types.pointerTo(*header->type),
                    interp::advance(path, node, Value{offset}), true});
  };
  std::vector<Operand> elements;
  std::vector<Value> ancestors;
  for (Operand node = link(header->value, parentOffset);
       elements.size() < most && ancestors.size() < deepest;) {
    if (path.evaluate(truthOf(node)) != 0) {
      node = link(ancestors.emplace_back(node.value), leftOffset);
      continue;
    }
    if (ancestors.empty()) break;
    elements.push_back(
        {arguments[1], interp::advance(path, ancestors.back(), Value{valueOffset}), true});
    node = link(ancestors.back(), rightOffset);
    ancestors.pop_back();
  }
  return elements;
}

} // namespace breakpath::step
