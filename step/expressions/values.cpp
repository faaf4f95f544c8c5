#include "step/expressions/values.h"

#include "interp/semantics/memory/region.h"
#include "support/text.h"

#include <algorithm>

#include <fmt/format.h>

namespace breakpath::step {
namespace {

using interp::Memory;
using interp::ObjectId;
using interp::Value;
using solver::Bits;

constexpr unsigned deepest = 12;
constexpr uint64_t fewestRepeats = 10;
/// Of an array that repeats itself, which takes no room.
constexpr uint64_t mostElementsRead = 4096;

std::string characterText(uint8_t byte) {
  return byte == '\''  ? "'\\''"
         : byte == '"' ? "'\"'"
                       : fmt::format("'{}'", escapeBytes(std::string(1, static_cast<char>(byte))));
}

bool isEmpty(const Type& type) {
  return type.kind == Type::Record &&
         std::ranges::all_of(type.members(), [](const Type::Member& member) {
           return member.name.empty() && isEmpty(*member.type);
         });
}

class Printer {
public:
  Printer(Evaluator& evaluator, char format, size_t elements)
      : evaluator_(evaluator), path_(evaluator.path), format_(format), elementsLeft_(elements) {}

  Shown run(const Operand& operand) {
    shown_.text = any(operand, "", 0);
    shown_.isPointer = operand.type->kind == Type::Pointer;
    return std::move(shown_);
  }

private:
  std::string any(const Operand& operand, const std::string& name, unsigned depth) {
    const Type& type = *operand.type;
    if (type.kind == Type::Function) return pointer(evaluator_.valueOf(operand), name);
    if (type.kind == Type::Void) return fmt::format("<{}>", type.name);
    if (operand.isPlace && isUninitialized(operand)) {

      elementsLeft_ -= elementsLeft_ > 0;
      return "<uninitialized>";
    }
    if (type.isScalar()) {
      elementsLeft_ -= elementsLeft_ > 0;
      const Operand loaded = evaluator_.valueOf(operand);
      return type.kind == Type::Pointer ? pointer(loaded, name) : number(loaded, name);
    }
    if (depth > deepest || elementsLeft_ == 0) return "{...}";
    if (type.kind == Type::Array)
      return type.count ? array(operand, type.count, name, depth)
                        : pointer(evaluator_.valueOf(operand), name);
    if (const auto sequence = evaluator_.sequenceOf(operand))
      return array(sequence->first, path_.evaluate(sequence->length.value), name, depth);
    if (const auto held = evaluator_.pointerIn(operand)) return any(*held, name, depth + 1);
    if (const auto nodes = evaluator_.nodesOf(operand, elementsLeft_ + 1))
      return elements(*nodes, name, depth);
    return record(operand, name, depth);
  }

  /// Where the pointer leads with the current input, and how many bytes its object has from there.
  std::pair<uint64_t, uint64_t> reach(const Value& given) {
    const Value pointer = withObject(path_, given.object ? given : Value{path_.evaluate(given)});
    if (pointer.object.kind() == ObjectId::Arguments || pointer.object.kind() == ObjectId::Null)
      return {};
    const interp::Extent extent = extentOf(path_, pointer.object);
    const uint64_t offset = path_.evaluate(pointer), size = path_.evaluate(extent.size);
    return {extent.address + offset, extent.isAlive && offset < size ? size - offset : 0};
  }

  /// Nothing if it is unmapped or uninitialised.
  std::optional<Value> byteAt(uint64_t address) {
    Value byte;
    const Memory::Load result = path_.load(address, 1, byte);
    if (result == Memory::Load::PartOfPointer) return Value{};
    return result == Memory::Load::Done && (byte.expr || !byte.indeterminate) ? std::optional(byte)
                                                                              : std::nullopt;
  }

  /// Checks the access, too.
  bool isUninitialized(const Operand& place) {
    constexpr uint64_t mostBytes = 256;
    const uint64_t size = place.bitSize ? 1 : place.type->size;
    interp::Region(path_, place.value, interp::Access::Read).check({size});
    const uint64_t address = reach(place.value).first;
    for (uint64_t i = 0; i < size; ++i)
      if (i == mostBytes || byteAt(address + i)) return false;
    return size > 0;
  }

  std::string number(const Operand& operand, const std::string& name) {
    const Type& type = *operand.type;
    const interp::Term term = evaluator_.termOf(operand);
    if (operand.value.isSymbolic()) shown_.parts.push_back({name, term.expr(), readingOf(type)});
    const Bits bits = path_.evaluate(term);
    if (format_ == 'x') return fmt::format("{:#x}", bits);
    if (format_ == 't') return fmt::format("{:b}", bits);
    std::string text = solver::printNumber(bits, type.bits(), readingOf(type));
    if (format_ == 'd' || type.kind == Type::Float) return text;
    if (format_ == 'c' || type.isByte()) return fmt::format("{} {}", text, characterText(bits));
    if (type.kind == Type::Boolean && bits <= 1) return bits ? "true" : "false";
    for (const auto& [enumerator, value] : type.enumerators)
      if ((value & solver::lowBits(type.bits())) == bits) return enumerator;
    return text;
  }

  /// Up to `count` bytes in quotes. What follows a zero is left out if it is only what lay there.
  std::string quoted(const Value& start, uint64_t count, bool endsAtZero, const std::string& name) {
    const auto [address, room] = reach(start);
    const size_t most = std::max<size_t>(elementsLeft_, 16);
    std::string bytes;
    bool isCut = false, hasEnded = false, isOver = false;
    for (uint64_t i = 0; i < std::min(count, room); ++i) {
      isCut = i == most && !isOver;
      const std::optional<Value> byte = i < most ? byteAt(address + i) : std::nullopt;
      if (!byte || (endsAtZero && !byte->expr && byte->bits == 0)) break;
      if (byte->expr)
        shown_.parts.push_back(
            {fmt::format("{}[{}]", name, i), byte->expr, solver::Reading::Unsigned, true});
      isOver |=
          hasEnded && (endsAtZero || (byte->expr && path_.state.memory.isUncertain(address + i)));
      const auto character = static_cast<char>(path_.evaluate(*byte));
      hasEnded |= character == 0;
      if (!isOver) bytes += character;
    }
    bytes.erase(bytes.find_last_not_of('\0') + 1);
    elementsLeft_ -= std::min(elementsLeft_, bytes.size() / 4);
    return fmt::format("\"{}\"{}", escapeBytes(bytes), isCut ? "..." : "");
  }

  std::string pointer(const Operand& operand, const std::string& name) {
    if (operand.value.isSymbolic())
      shown_.parts.push_back({name, operand.value.expr, solver::Reading::Signed});
    if (format_ != 0) return fmt::format("{:#x}", path_.evaluate(addressOf(path_, operand.value)));
    const Value value = withObject(
        path_, operand.value.object ? operand.value : Value{path_.evaluate(operand.value)});
    const auto offset = static_cast<int64_t>(path_.evaluate(value));
    const ObjectId::Kind kind = value.object.kind();
    if (kind == ObjectId::Arguments) return "<variadic arguments>";
    if (kind == ObjectId::Function)
      return fmt::format("<{}>", path_.program.functions[value.object.function()].name);
    if (kind == ObjectId::Null && offset == 0) return "NULL";
    const bool isText =
        operand.type->target->isByte() && reach(value).second > 0 && byteAt(reach(value).first);
    const std::string text = isText ? " " + quoted(value, ~uint64_t{0}, true, name) : "";
    if (kind == ObjectId::Literal && isText) return text.substr(1);
    if (kind == ObjectId::None || kind == ObjectId::Null) {
      const auto function = path_.image().addresses.functionAt({static_cast<uint64_t>(offset)});
      return function ? fmt::format("<{}>", path_.program.functions[*function].name)
                      : fmt::format("{:#x}{}", static_cast<uint64_t>(offset), text);
    }
    const interp::Block* block =
        kind == ObjectId::Block ? findBlock(path_.state, value.object.number()) : nullptr;
    if (block && block->description && interp::isReal(block->address))
      return fmt::format("{:#x}{}", block->address + offset, text);
    std::string object = describe(path_, value.object).name;
    std::erase(object, '`');
    const bool isFreed = value.object.isHeap() && !extentOf(path_, value.object).isAlive;
    return fmt::format("<{}{}{}>{}", object, offset ? fmt::format("{:+}", offset) : "",
                       isFreed ? ", freed" : "", text);
  }

  std::string array(const Operand& first, uint64_t count, const std::string& name, unsigned depth) {
    if (first.type->target->isByte() && format_ == 0)
      return quoted(first.value, count, false, name);
    if (first.type->target->size == 0) return "{...}";
    std::vector<std::pair<std::string, uint64_t>> runs;
    uint64_t read = 0;
    for (; read < count && elementsLeft_ > 0 && elementsRead_++ < mostElementsRead; ++read) {
      const size_t before = elementsLeft_;
      std::string text =
          any(evaluator_.elementOf(first, {read}), fmt::format("{}[{}]", name, read), depth + 1);
      if (runs.empty() || runs.back().first != text)
        runs.emplace_back(std::move(text), 1);
      else if (++runs.back().second >= fewestRepeats)
        elementsLeft_ = before;
    }
    std::vector<std::string> items;
    for (const auto& [text, repeats] : runs)
      if (repeats >= fewestRepeats)
        items.push_back(fmt::format("{} <repeats {} times>", text, repeats));
      else
        items.insert(items.end(), repeats, text);
    if (read < count) items.emplace_back("...");
    return fmt::format("{{{}}}", fmt::join(items, ", "));
  }

  std::string elements(const std::vector<Operand>& all, const std::string& name, unsigned depth) {
    std::vector<std::string> items;
    while (items.size() < all.size() && elementsLeft_ > 0)
      items.push_back(any(all[items.size()], fmt::format("{}[{}]", name, items.size()), depth + 1));
    if (items.size() < all.size()) items.emplace_back("...");
    return fmt::format("{{{}}}", fmt::join(items, ", "));
  }

  std::string record(const Operand& operand, const std::string& name, unsigned depth) {
    if (operand.type->size == 0 && operand.type->members().empty()) return "<incomplete type>";
    std::vector<std::string> items;
    for (const Type::Member& member : operand.type->members()) {
      if (elementsLeft_ == 0) {
        items.emplace_back("...");
        break;
      }
      // Padding, or a base class with nothing in it.
      if (member.name.empty() && (member.type->kind != Type::Record || isEmpty(*member.type)))
        continue;
      const std::string text =
          any(evaluator_.memberOf(operand, member),
              member.name.empty() ? name : name + "." + member.name, depth + 1);
      items.push_back(member.name.empty() ? text : fmt::format("{} = {}", member.name, text));
    }
    return fmt::format("{{{}}}", fmt::join(items, ", "));
  }

  Evaluator& evaluator_;
  interp::ExecutionContext& path_;
  char format_;
  size_t elementsLeft_;
  uint64_t elementsRead_ = 0;
  Shown shown_;
};

} // namespace

solver::Reading readingOf(const Type& type) {
  return type.kind == Type::Float ? solver::Reading::Float
         : type.isSigned          ? solver::Reading::Signed
                                  : solver::Reading::Unsigned;
}

Shown show(Evaluator& evaluator, const Operand& operand, char format, size_t elements) {
  return Printer(evaluator, format, elements).run(operand);
}

} // namespace breakpath::step
