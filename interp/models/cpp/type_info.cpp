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

uint64_t read(ExecutionContext& context, uint64_t address, unsigned size = word) {
  return loadPlain(context, {}, address, size).bits;
}

std::string symbolOf(ExecutionContext& context, uint64_t type) {
  std::string name;
  for (uint64_t at = read(context, type + word); read(context, at, 1) != 0; ++at)
    name += static_cast<char>(read(context, at, 1));
  return name;
}

/// Each module may have a copy. GCC puts a star before a name that is only its unit's.
bool isSame(ExecutionContext& context, uint64_t left, uint64_t right) {
  if (left == right) return true;
  const std::string name = symbolOf(context, left);
  return !name.starts_with('*') && name == symbolOf(context, right);
}

/// A `type_info` is a polymorphic object itself.
bool isOfKind(ExecutionContext& context, uint64_t type, std::string_view kind) {
  return symbolOf(context, read(context, read(context, type) - word)).find(kind) !=
         std::string::npos;
}

uint64_t vtableOf(ExecutionContext& context, const Value& object) {
  return plainAddress(context, load(context, object, pointerType));
}

Value moved(ExecutionContext& context, const Value& pointer, int64_t bytes) {
  return bytes == 0 ? pointer : advance(context, pointer, {static_cast<uint64_t>(bytes)});
}

struct Subobject {
  uint64_t type = 0;
  int64_t offset = 0;
  bool isPublic = true;
};

/// The one at `start` and all its bases, each once for every way to it. Without an object, virtual
/// bases cannot be placed and are taken to lie at its start.
std::vector<Subobject> subobjects(ExecutionContext& context, const Value* object, Subobject start) {
  constexpr uint64_t isVirtual = 1;
  constexpr uint64_t isPublic = 2;
  std::vector<Subobject> found{start};
  for (size_t next = 0; next < found.size(); ++next) {
    const Subobject part = found[next];
    if (isOfKind(context, part.type, "__si_class_type_info"))
      found.push_back({read(context, part.type + 2 * word), part.offset, part.isPublic});
    if (!isOfKind(context, part.type, "__vmi_class_type_info")) continue;
    for (uint64_t i = 0, count = read(context, part.type + 2 * word + 4, 4); i < count; ++i) {
      const uint64_t entry = part.type + (3 + 2 * i) * word;
      const uint64_t flags = read(context, entry + word);
      int64_t offset = static_cast<int64_t>(flags) >> 8;
      if (flags & isVirtual)
        offset =
            object ? static_cast<int64_t>(read(
                         context, vtableOf(context, moved(context, *object, part.offset)) + offset))
                   : -part.offset;
      found.push_back(
          {read(context, entry), part.offset + offset, part.isPublic && (flags & isPublic) != 0});
    }
  }
  return found;
}

/// Its offset, if there is just one of that type and it is public.
std::optional<int64_t> uniqueBase(ExecutionContext& context, const std::vector<Subobject>& parts,
                                  uint64_t type) {
  std::set<int64_t> offsets;
  bool isPublic = false;
  for (const Subobject& part : parts) {
    if (!isSame(context, part.type, type)) continue;
    offsets.insert(part.offset);
    isPublic |= part.isPublic;
  }
  return offsets.size() == 1 && isPublic ? std::optional(*offsets.begin()) : std::nullopt;
}

std::optional<Value> asBase(ExecutionContext& context, uint64_t wanted, uint64_t type,
                            const Value& object) {
  const bool exists = !isNull(context, object);
  const auto offset =
      uniqueBase(context, subobjects(context, exists ? &object : nullptr, {type}), wanted);
  return offset ? std::optional(exists ? moved(context, object, *offset) : object) : std::nullopt;
}

} // namespace

uint64_t plainAddress(ExecutionContext& context, const Value& pointer) {
  return static_cast<uint64_t>(
      context.concretize(context.term(addressOf(context, pointer), 64), "the type of an object"));
}

std::string typeName(ExecutionContext& context, uint64_t type) {
  const std::string symbol = symbolOf(context, type);
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str() + symbol.starts_with('*'), nullptr, nullptr, nullptr),
      std::free);
  return name ? name.get() : symbol;
}

std::optional<Value> catchAs(ExecutionContext& context, uint64_t wanted, uint64_t thrown,
                             const Value& object) {
  const auto isPointer = [&](uint64_t type) {
    return isOfKind(context, type, "__pointer_type_info");
  };
  if (!isPointer(wanted)) return asBase(context, wanted, thrown, object);
  if (symbolOf(context, thrown) == "Dn") return Value{};
  if (!isPointer(thrown)) return std::nullopt;

  constexpr uint64_t qualifiers = 7;
  if (read(context, thrown + 2 * word, 4) & ~read(context, wanted + 2 * word, 4) & qualifiers)
    return std::nullopt;
  const Value pointer = load(context, object, pointerType);
  const uint64_t pointee = read(context, wanted + 3 * word);
  return symbolOf(context, pointee) == "v"
             ? pointer
             : asBase(context, pointee, read(context, thrown + 3 * word), pointer);
}

Value dynamicCast(ExecutionContext& context, const Value& object, uint64_t from, uint64_t to) {
  const uint64_t vtable = vtableOf(context, object);
  const auto toTop = static_cast<int64_t>(read(context, vtable - 2 * word));
  const Value whole = moved(context, object, toTop);
  const std::vector<Subobject> parts = subobjects(context, &whole, {read(context, vtable - word)});
  const auto isSource = [&](const Subobject& part) {
    return part.isPublic && part.offset == -toTop && isSame(context, part.type, from);
  };

  std::set<int64_t> derived;
  for (const Subobject& part : parts)
    if (isSame(context, part.type, to) &&
        std::ranges::any_of(subobjects(context, &whole, {part.type, part.offset}), isSource))
      derived.insert(part.offset);
  if (derived.size() == 1) return moved(context, whole, *derived.begin());
  const std::optional<int64_t> across = uniqueBase(context, parts, to);
  return across && std::ranges::any_of(parts, isSource) ? moved(context, whole, *across) : Value{};
}

} // namespace breakpath::interp
