#include "interp/models/cpp/type_info.h"

#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/objects.h"
#include "interp/semantics/values/pointers.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <vector>

namespace breakpath::interp {
namespace {

constexpr uint64_t word = sizeof(void*);

uint64_t read(ExecutionContext& path, uint64_t address, unsigned size = word) {
  return loadPlain(path, {}, address, size).bits;
}

std::string symbolOf(ExecutionContext& path, uint64_t type) {
  std::string name;
  for (uint64_t at = read(path, type + word); read(path, at, 1) != 0; ++at)
    name += static_cast<char>(read(path, at, 1));
  return name;
}

/// Each module may have a copy. GCC puts a star before a name that is only its unit's.
bool isSame(ExecutionContext& path, uint64_t left, uint64_t right) {
  if (left == right) return true;
  const std::string name = symbolOf(path, left);
  return !name.starts_with('*') && name == symbolOf(path, right);
}

/// A `type_info` is a polymorphic object itself.
bool isOfKind(ExecutionContext& path, uint64_t type, std::string_view kind) {
  return symbolOf(path, read(path, read(path, type) - word)).find(kind) != std::string::npos;
}

uint64_t vtableOf(ExecutionContext& path, const Value& object) {
  return plainAddress(path, load(path, object, pointerType));
}

Value moved(ExecutionContext& path, const Value& pointer, int64_t bytes) {
  return bytes == 0 ? pointer : advance(path, pointer, {static_cast<uint64_t>(bytes)});
}

struct Subobject {
  uint64_t type = 0;
  int64_t offset = 0;
  bool isPublic = true;
};

/// The one at `start` and all its bases, each once for every way to it. Without an object, virtual
/// bases cannot be placed and are taken to lie at its start.
std::vector<Subobject> subobjects(ExecutionContext& path, const Value* object, Subobject start) {
  constexpr uint64_t isVirtual = 1;
  constexpr uint64_t isPublic = 2;
  std::vector<Subobject> found{start};
  for (size_t next = 0; next < found.size(); ++next) {
    const Subobject part = found[next];
    if (isOfKind(path, part.type, "__si_class_type_info"))
      found.push_back({read(path, part.type + 2 * word), part.offset, part.isPublic});
    if (!isOfKind(path, part.type, "__vmi_class_type_info")) continue;
    for (uint64_t i = 0, count = read(path, part.type + 2 * word + 4, 4); i < count; ++i) {
      const uint64_t entry = part.type + (3 + 2 * i) * word;
      const uint64_t flags = read(path, entry + word);
      int64_t offset = static_cast<int64_t>(flags) >> 8;
      if (flags & isVirtual)
        offset = object ? static_cast<int64_t>(read(
                              path, vtableOf(path, moved(path, *object, part.offset)) + offset))
                        : -part.offset;
      found.push_back(
          {read(path, entry), part.offset + offset, part.isPublic && (flags & isPublic) != 0});
    }
  }
  return found;
}

/// Its offset, if there is just one of that type and it is public.
std::optional<int64_t> uniqueBase(ExecutionContext& path, const std::vector<Subobject>& parts,
                                  uint64_t type) {
  std::set<int64_t> offsets;
  bool isPublic = false;
  for (const Subobject& part : parts) {
    if (!isSame(path, part.type, type)) continue;
    offsets.insert(part.offset);
    isPublic |= part.isPublic;
  }
  return offsets.size() == 1 && isPublic ? std::optional(*offsets.begin()) : std::nullopt;
}

std::optional<Value> asBase(ExecutionContext& path, uint64_t wanted, uint64_t type,
                            const Value& object) {
  const bool exists = !isNull(path, object);
  const auto offset =
      uniqueBase(path, subobjects(path, exists ? &object : nullptr, {type}), wanted);
  return offset ? std::optional(exists ? moved(path, object, *offset) : object) : std::nullopt;
}

} // namespace

uint64_t plainAddress(ExecutionContext& path, const Value& pointer) {
  return static_cast<uint64_t>(
      path.concretize(path.term(addressOf(path, pointer), 64), "the type of an object"));
}

std::string typeName(ExecutionContext& path, uint64_t type) {
  const std::string symbol = symbolOf(path, type);
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str() + symbol.starts_with('*'), nullptr, nullptr, nullptr),
      std::free);
  return name ? name.get() : symbol;
}

std::optional<Value> catchAs(ExecutionContext& path, uint64_t wanted, uint64_t thrown,
                             const Value& object) {
  const auto isPointer = [&](uint64_t type) { return isOfKind(path, type, "__pointer_type_info"); };
  if (!isPointer(wanted)) return asBase(path, wanted, thrown, object);
  if (symbolOf(path, thrown) == "Dn") return Value{};
  if (!isPointer(thrown)) return std::nullopt;

  constexpr uint64_t qualifiers = 7;
  if (read(path, thrown + 2 * word, 4) & ~read(path, wanted + 2 * word, 4) & qualifiers)
    return std::nullopt;
  const Value pointer = load(path, object, pointerType);
  const uint64_t pointee = read(path, wanted + 3 * word);
  return symbolOf(path, pointee) == "v"
             ? pointer
             : asBase(path, pointee, read(path, thrown + 3 * word), pointer);
}

Value dynamicCast(ExecutionContext& path, const Value& object, uint64_t from, uint64_t to) {
  const uint64_t vtable = vtableOf(path, object);
  const auto toTop = static_cast<int64_t>(read(path, vtable - 2 * word));
  const Value whole = moved(path, object, toTop);
  const std::vector<Subobject> parts = subobjects(path, &whole, {read(path, vtable - word)});
  const auto isSource = [&](const Subobject& part) {
    return part.isPublic && part.offset == -toTop && isSame(path, part.type, from);
  };

  std::set<int64_t> derived;
  for (const Subobject& part : parts)
    if (isSame(path, part.type, to) &&
        std::ranges::any_of(subobjects(path, &whole, {part.type, part.offset}), isSource))
      derived.insert(part.offset);
  if (derived.size() == 1) return moved(path, whole, *derived.begin());
  const std::optional<int64_t> across = uniqueBase(path, parts, to);
  return across && std::ranges::any_of(parts, isSource) ? moved(path, whole, *across) : Value{};
}

} // namespace breakpath::interp
