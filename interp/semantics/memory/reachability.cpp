#include "interp/semantics/memory/reachability.h"

#include "interp/semantics/values/objects.h"

#include <set>

namespace breakpath::interp {
namespace {

/// Gives the pointers in these bytes to `follow`.
template <typename Follow>
void scanForPointers(ExecutionContext& path, uint64_t begin, uint64_t end, Follow follow) {
  constexpr uint64_t pageSize = debugger::Checkpoint::pageSize;
  const auto mayBeAddress = [](uint64_t bits) {
    constexpr uint64_t endOfUserSpace = uint64_t{1} << 47;
    return bits >= pageSize && bits < endOfUserSpace;
  };
  for (uint64_t at = (begin + 7) & ~uint64_t{7}; at + 8 <= end; at += 8) {
    if (at % pageSize == 0 && end - at > pageSize && path.state.memory.isBlankPage(at)) {
      at += pageSize - 8;
      continue;
    }
    Value word;
    if (path.state.memory.peek(path.terms(), at, 8, word) == Memory::Load::Done &&
        !word.indeterminate && !word.isUnset && (word.object || mayBeAddress(word.bits)))
      follow(word);
  }
}

} // namespace

void forEachReachable(ExecutionContext& path, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue) {
  const auto& globals = path.program.globals;
  for (ir::GlobalId global{}; global < globals.size() && reach == Reach::Everything; ++global)
    if (!globals[global].isStatic) roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const ObjectId object : path.state.objects->escaped) roots.push_back(Value::startOf(object));
  std::vector<Value> pointers = std::move(roots);
  std::set<std::pair<ObjectId, SubObjectId>> seen;
  while (!pointers.empty()) {
    const Value pointer = withObject(path, pointers.back());
    pointers.pop_back();
    const ObjectId::Kind kind = pointer.object.kind();
    const SubObjectId subObject = reach == Reach::Arguments ? pointer.subObject : 0;
    if (kind == ObjectId::None || kind == ObjectId::Null || kind == ObjectId::Literal ||
        !seen.emplace(pointer.object, subObject).second)
      continue;
    if (kind == ObjectId::Arguments) {
      if (const Frame* frame = path.findFrame(pointer.object.number()))
        for (const Value& argument : frame->variadicArguments)
          visitValue(argument), pointers.push_back(argument);
      continue;
    }
    const Extent extent = extentOf(path, pointer.object);
    if (!extent.isAlive) continue;
    const uint64_t begin =
        extent.address + (subObject ? path.evaluate(path.subObjects()[subObject].begin) : 0);
    const uint64_t size = subObject ? path.subObjects()[subObject].size : extent.capacity;
    if (!visitBytes(begin, size)) return;
    scanForPointers(path, begin, begin + size,
                    [&](const Value& found) { pointers.push_back(found); });
  }
}

} // namespace breakpath::interp
