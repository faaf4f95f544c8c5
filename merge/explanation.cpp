#include "merge/explanation.h"

#include "interp/semantics/values/objects.h"
#include "solver/print/c_syntax.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::merge {
namespace {

using interp::ExecutionContext;

constexpr size_t mostListed = 8;
constexpr size_t mostObjectsVisited = 64;
constexpr size_t roomOfGuard = 120;

/// False once the list is full.
bool addOnce(std::vector<std::string>& list, std::string item) {
  if (list.size() <= mostListed && std::ranges::count(list, item) == 0)
    list.push_back(list.size() == mostListed ? "..." : std::move(item));
  return list.size() <= mostListed;
}

/// Whether its type is such as "int[8]", with that many elements.
bool isArrayOf(const ExecutionContext& path, interp::ObjectId object, uint64_t count) {
  const interp::Frame* frame =
      object.kind() == interp::ObjectId::Local ? path.findFrame(object.number()) : nullptr;
  if (!frame && object.kind() != interp::ObjectId::Global) return false;
  const std::string_view type = frame ? frame->function().locals[object.local()].typeName
                                      : path.program.globals[object.global()].typeName;
  return type.substr(std::min(type.find('['), type.size())) == fmt::format("[{}]", count);
}

solver::VariableName nameOfMemory(ExecutionContext& path, const Atom& atom) {
  const interp::ObjectId object = objectAt(path, atom.where);
  if (!object) return {"memory"};
  const interp::Finding::Object described = describe(path, object);
  const uint64_t offset = atom.where - extentOf(path, object).address, size = atom.width / 8;
  const bool isVariable = described.name.starts_with('`');
  const std::string name =
      isVariable ? described.name.substr(1, described.name.size() - 2) : "block";
  if (offset % size == 0 && isArrayOf(path, object, described.size / size))
    return {fmt::format("{}[{}]", name, offset / size)};
  if (isVariable && described.size == size) return {name};
  const char* address = isVariable ? "&" : "";
  if (offset % size == 0)
    return {fmt::format("((uint{}_t*){}{})[{}]", atom.width, address, name, offset / size)};
  return {fmt::format("(*(uint{}_t*)((char*){}{} + {}))", atom.width, address, name, offset)};
}

solver::VariableName nameOf(ExecutionContext& path, const Atom& atom) {
  if (atom.kind == Atom::Memory) return nameOfMemory(path, atom);
  if (atom.kind == Atom::Future) return {"next_result", atom.where};
  const auto depth = static_cast<uint32_t>(path.state.frames.size() - 1);
  if (atom.name == RegisterName{depth, path.state.frames.back()->node().a})
    return {std::string(1, Explanation::subject)};
  return {fmt::format("temporary{}", static_cast<uint32_t>(atom.name.index))};
}

std::vector<std::string> namesOf(ExecutionContext& path, const Pins& pins) {
  std::vector<std::string> names;
  bool hasMore = !pins.registers.empty();
  size_t visited = 0;
  for (const ByteSet::Range range : pins.memory.ranges())
    for (uint64_t at = range.begin; at < range.end;) {
      const interp::ObjectId object =
          ++visited > mostObjectsVisited ? interp::ObjectId{} : objectAt(path, at);
      hasMore |= !object;
      if (!object) break;
      const interp::Finding::Object described = describe(path, object);
      addOnce(names, described.name);
      at = std::max(at + 1, extentOf(path, object).address + described.size);
    }
  if (pins.input) addOnce(names, "how much input was read");
  if (pins.library) addOnce(names, "the state of the libraries");
  if (hasMore) addOnce(names, "some values without a name");
  return names;
}

} // namespace

Explanation explain(const Summary& summary, const Vocabulary& vocabulary,
                    const ExecutionContext& original) {
  // Looking must leave nothing in the path's trace.
  interp::State state = original.state;
  state.memory.traceTo(nullptr);
  ExecutionContext path = original.with(state);
  Explanation explanation{summary.fork, {}, namesOf(path, summary.pins)};
  const solver::Namer namer = [&](Expr variable) {
    const Atom* atom = vocabulary.atomOf(variable);
    return atom ? nameOf(path, *atom)
                : solver::VariableName{path.terms().nameOf(variable.variable())};
  };
  for (const Guard& guard : summary.guards)
    if (!addOnce(explanation.guards,
                 printAsC(guard.formula, solver::Reading::Unsigned, namer, roomOfGuard).text))
      break;
  return explanation;
}

} // namespace breakpath::merge
