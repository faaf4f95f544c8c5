// Strings, blocks with their lengths, and arrays.
#include "analyzer/arguments/maker.h"

#include "analyzer/arguments/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Type;

/// Of elements that are made one by one.
constexpr uint64_t mostObjects = 4;
constexpr uint64_t largestCapacity = 255;
/// Of an output whose capacity the function is not told.
constexpr uint64_t ampleRoom = 4096;

const char* unitOf(const Type& element) { return element.size <= 1 ? "bytes" : "elements"; }

std::string shownElements(const Type& element, size_t slot) {
  return element.size <= 1 ? valueOf(slot)
                           : fmt::format("({}){}", element.declare("[]"), valueOf(slot));
}

uint64_t greatestOf(const Type& length) {
  const Type& number = length.inner ? *length.inner : length;
  return number.size > 2 ? UINT32_MAX : (uint64_t{1} << (8 * number.size - number.isSigned)) - 1;
}

} // namespace

uint64_t Maker::mostElements(const Type& element) const {
  constexpr uint64_t largestFilled = 300;
  if (!isPlainNumber(element)) return mostObjects;
  // Enough to go past the arrays that the function writes to.
  const uint64_t filling = effects_.largestArray < largestFilled ? effects_.largestArray + 2 : 0;
  return std::max<uint64_t>(filling, element.size <= 1 && progress.owners.empty() ? 64 : 16);
}

void Maker::offerAsRest(const Argument& argument, size_t elements, unsigned priority) {
  const auto isOneOfMany = [&](const Progress::Owner& owner) {
    const auto record = api_.records.find(owner.kind);
    return record != api_.records.end() && isNode(record->second, owner.kind);
  };
  // What is assumed of one of many must hold for all.
  if (argument.label.find('[') == std::string::npos && llvm::none_of(progress.owners, isOneOfMany))
    builder_.offerAsRest(elements, isOwn(argument) ? priority : 1);
}

Value Maker::string(const Argument& argument) {
  const Type& element = *argument.type->inner;
  const size_t count = builder_.count(argument.variable + "_length", mostElements(element));
  const size_t text = builder_.elements(argument.variable, element, {count});
  builder_[text].isText = element.size == 1;
  progress.blocks[argument.variable] = text;
  offerAsRest(argument, text, 2);
  assume(argument, fmt::format("is a string of 0..{} characters", valueOf(count)));
  if (element.size == 1)
    bindPointer(argument, fmt::format("arg_string({})", bytesOf(text)), !element.isCharacter);
  else
    bindPointer(argument, fmt::format("memcpy(arg_block(${{#{}}} + {}), {})", text, element.size,
                                      bytesOf(text)));
  if (isOwn(argument) && argument.usage.isWritten && !argument.usage.isFreed)
    builder_.plan.observations.push_back({suite::Observation::Bytes, argument.variable,
                                          fmt::format("${{#{}}} + {}", text, element.size),
                                          argument.variable});
  return {argument.variable, shownElements(element, text)};
}

Value Maker::loneBlock(const Argument& argument) {
  constexpr uint64_t opaqueSize = 64;
  const api::Usage& usage = argument.usage;
  const Type& element = *argument.type->inner;
  uint64_t count = argument.extent > 0 ? argument.extent : usage.isIndexed ? 0 : usage.extent;
  if (count == 0 && argument.isOutput()) count = ampleRoom, builder_.plan.mayGrow = false;
  if (count == 0 && !usage.isIndexed) {
    assume(argument, "is only handed on, and leads to zeros");
    return {bindPointer(argument, fmt::format("arg_block({})", opaqueSize)), argument.label};
  }
  if (count == 0)
    throw Unmakeable{fmt::format("nothing tells how many elements `{}` has", argument.label)};
  assume(argument, fmt::format("has {} {}", count, unitOf(element)));
  return elements(argument, {}, count);
}

std::string Maker::forEachElement(std::optional<size_t> count, uint64_t fixed,
                                  const std::function<std::string(uint64_t)>& put) {
  std::string shown;
  for (uint64_t index = 0; index < (count ? std::min(builder_[*count].most, mostObjects) : fixed);
       ++index) {
    const char* comma = index == 0 ? "" : ", ";
    if (!count) {
      shown += comma + put(index);
      continue;
    }
    const size_t isThere = builder_.isAbove(*count, index);
    builder_.under(isThere, [&] {
      const std::string each = put(index);
      builder_[isThere].choices[0] = comma + each;
    });
    shown += valueOf(isThere);
  }
  return '{' + shown + '}';
}

Value Maker::elements(const Argument& argument, const std::vector<uint64_t>& lengths,
                      uint64_t fixed) {
  constexpr uint64_t mostInput = 256;
  const api::TypeRef& element = argument.type->inner;
  const bool isArray = argument.type->kind == Type::Array;
  const std::string name = isArray ? argument.place : argument.variable;
  std::vector<std::string> factors;
  factors.reserve(lengths.size());
  for (const uint64_t length : lengths)
    factors.push_back(lengths.size() > 1 ? '(' + valueOf(length) + ')' : valueOf(length));
  const std::string count = lengths.empty() ? std::to_string(fixed) : llvm::join(factors, " * ");
  const std::string size =
      holdsBytes(*argument.type) ? count : fmt::format("({}) * sizeof *{}", count, name);
  const api::Record* record = api_.recordOf(*element);
  const bool isTrivial = record ? record->isTrivial : element->kind != Type::Record;
  if (element->size == 0 && element->kind != Type::Void)
    throw Unmakeable{fmt::format("`{}` is an array of an incomplete type", argument.label)};
  if (isOwn(argument) && argument.usage.isWritten && !argument.usage.isFreed &&
      isPlainNumber(*element))
    builder_.plan.observations.push_back({suite::Observation::Bytes, name, size, name});

  const bool isBlank = argument.isOutput() && argument.place.empty();
  const bool isCopied = !isBlank && isPlainNumber(*element) && !lengths.empty();
  if (!isArray && !isCopied) {
    builder_.plan.leaks |= !isTrivial;
    bindPointer(argument,
                isTrivial ? fmt::format("arg_block({})", size)
                          : fmt::format("new {}[{}]()", element->spelling(), count),
                isTrivial);
  }
  const std::string code = isArray ? "" : name;
  if (isBlank) return {code, argument.label};
  const uint64_t filled = std::min(fixed, isPlainNumber(*element) ? mostInput : mostObjects);
  if (filled < fixed)
    assume(argument, fmt::format("holds zeros after its first {} elements", filled));
  if (isPlainNumber(*element)) {
    const size_t slot = builder_.elements(argument.variable, *element, lengths, filled);
    if (!isArray) progress.blocks[name] = slot;
    if (isCopied && !isArray)
      bindPointer(argument, fmt::format("arg_copy({})", bytesOf(slot)));
    else
      builder_.step(fmt::format("memcpy((void *){}, {});", name, bytesOf(slot)));
    return {code, isArray ? valueOf(slot) : shownElements(*element, slot)};
  }
  if (lengths.size() > 1)
    throw Unmakeable{fmt::format("`{}` is a matrix of `{}`", argument.label, element->spelling())};
  const std::string shown = forEachElement(
      lengths.empty() ? std::nullopt : std::optional(lengths[0]), filled, [&](uint64_t index) {
        Argument part =
            partOf(argument, element, std::to_string(index), fmt::format("{}[{}]", name, index));
        part.label = argument.label + "[i]";
        // A table of children or of slots has gaps.
        part.mayBeNull = isArray && element->kind == Type::Pointer;
        const Value value = isLink(part) ? link(part) : make(part);
        assign(part, value);
        return value.shown;
      });
  return {code, isArray ? shown : fmt::format("({}){}", element->declare("[]"), shown)};
}

Value Maker::array(const Argument& argument, bool hasLength) {
  const Type& element = *argument.type->inner;
  if (argument.count) return elements(argument, {*argument.count}, 0);
  const uint64_t count = argument.type->count;
  if (count == 0) return {};
  if (!element.isCharacter || element.size > 1 || hasLength || count == 1)
    return elements(argument, {}, count);
  constexpr uint64_t longest = 255;
  const size_t text =
      builder_.elements(argument.variable, element, {}, std::min(count - 1, longest));
  builder_[text].isText = argument.usage.isString || !argument.usage.isIndexed;
  builder_.step(fmt::format("memcpy((void *){}, {});", argument.place, bytesOf(text)));
  assume(argument, "ends with a zero");
  return {"", valueOf(text)};
}

Value Maker::length(const Argument& argument, size_t count) {
  if (argument.type->kind != Type::Pointer) return {valueOf(count), valueOf(count)};
  builder_.step(fmt::format("*{} = {};", allocate(argument), valueOf(count)));
  return {argument.variable,
          fmt::format("&({}){{{}}}", argument.type->inner->spelling(), valueOf(count))};
}

void Maker::positions(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
                      Values& values, Counts& counts) {
  for (const size_t number : extent.positions) {
    const Argument& each = arguments[number];
    const bool isBelow = measureOf(each.name) == Measure::Index;
    std::optional<size_t> bound;
    if (!extent.lengths.empty())
      bound = extent.hasUsedLength && !isBelow && number != extent.positions[0]
                  ? extent.positions[0]
                  : extent.lengths[0];
    const uint64_t most =
        bound ? builder_[counts.at(*bound)].most : arguments[index].type->count - isBelow;
    const size_t slot = counts[number] =
        builder_.count(each.variable, std::min(most, greatestOf(*each.type)));
    if (bound) builder_[slot].operands = {counts.at(*bound)};
    builder_[slot].isBelow = bound && isBelow;
    values[number] = length(each, slot);
    assume(each,
           bound ? fmt::format("is {} `{}`", isBelow ? "below" : "at most", arguments[*bound].label)
                 : fmt::format("is 0..{}", most));
  }
}

void Maker::pointersInto(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
                         size_t length, Values& values) {
  const Argument& start = arguments[index];
  const auto at = [&](size_t count) {
    return Value{fmt::format("{}{} + {}", start.type->inner->kind == Type::Void ? "(char *)" : "",
                             values[index]->code, valueOf(count)),
                 fmt::format("{} + {}", start.label, valueOf(count))};
  };
  values[*extent.end] = at(length);
  for (const size_t cursor : extent.cursors) {
    const size_t offset = builder_.count(arguments[cursor].variable, builder_[length].most);
    builder_[offset].operands = {length};
    values[cursor] = at(offset);
    assume(arguments[cursor],
           fmt::format("lies from `{}` to `{}`", start.label, arguments[*extent.end].label));
  }
}

void Maker::block(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
                  Values& values, Counts& counts) {
  Argument argument = arguments[index];
  if (argument.type->kind == Type::Array && !argument.count) {
    values[index] = array(argument, true);
    return positions(arguments, index, extent, values, counts);
  }
  const Type& element = *argument.type->inner;
  const bool isBlank = argument.isOutput() && argument.place.empty();
  // As `strlcat` takes it.
  const bool holdsString = element.isCharacter && element.size == 1 && !element.isConst &&
                           !extent.end && argument.usage.isString && argument.usage.isWritten &&
                           argument.place.empty();
  const bool hasIndex = llvm::any_of(extent.positions, [&](size_t each) {
    return measureOf(arguments[each].name) == Measure::Index;
  });
  const uint64_t least =
      holdsString || hasIndex || (extent.hasUsedLength && !argument.place.empty());
  constexpr uint64_t longestSide = 8;
  const uint64_t most = extent.lengths.size() > 1 ? longestSide
                        : isBlank && element.size <= 1
                            ? std::max(largestCapacity, mostElements(element))
                            : mostElements(element);
  const bool mayBeNull = argument.mayBeNull && progress.creating.empty() && least == 0;
  std::optional<size_t> isThere;
  if (mayBeNull) isThere = builder_.flag("has_" + argument.variable);
  std::vector<uint64_t> lengths;
  std::vector<std::string> labels;
  bool isWide = true;
  for (const size_t number : extent.lengths) {
    const Argument& each = arguments[number];
    if (!counts.contains(number)) {
      counts[number] =
          argument.count
              ? *argument.count
              : builder_.count(each.variable, std::min(most, greatestOf(*each.type)), least);
      builder_[counts[number]].onlyIf = isThere;
      values[number] = length(each, counts[number]);
    }
    isWide &= greatestOf(*each.type) > UINT8_MAX;
    lengths.push_back(counts[number]);
    labels.push_back('`' + each.label + '`');
  }
  if (extent.end) {
    lengths.push_back(builder_.count(argument.variable + "_length", most));
    builder_[lengths[0]].onlyIf = isThere;
  }
  const std::string range = fmt::format("{}..{}", least, valueOf(lengths[0]));
  assume(argument, extent.end
                       ? fmt::format("has {} {}, and `{}` is their end", range, unitOf(element),
                                     arguments[*extent.end].label)
                       : fmt::format("has {} {} {}, {}", isBlank ? "room for exactly" : "exactly",
                                     llvm::join(labels, " times "), unitOf(element), range));
  builder_.hasPointers |= !mayBeNull && progress.creating.empty();

  Value value;
  const auto fillIt = [&] {
    if (holdsString) {
      const size_t count = builder_.count(argument.variable + "_length", builder_[lengths[0]].most);
      builder_[count].operands = {lengths[0]};
      builder_[count].isBelow = true;
      const size_t text = builder_.elements(argument.variable, element, {count});
      builder_[text].isText = true;
      argument.usage.isRead = false;
      value = {elements(argument, lengths, 0).code, valueOf(text)};
      return builder_.step(fmt::format("memcpy({}, {});", value.code, bytesOf(text)));
    }
    const size_t slot = builder_.plan.slots.size();
    value = elements(argument, lengths, 0);
    if (isBlank || !isPlainNumber(element)) return;
    if (isWide && !argument.count) offerAsRest(argument, slot, 3);
    // Often it then stands for the length of a string.
    if (extent.lengths.size() != 1 || !isOwn(argument) || element.size > 1 ||
        !extent.positions.empty())
      return;
    const Argument& size = arguments[extent.lengths[0]];
    if (!size.usage.isSignTested || size.type->inner) return;
    const size_t isNegative = builder_.flag(size.variable + "_is_negative");
    builder_.under(isNegative,
                   [&] { bindPointer(argument, fmt::format("arg_string({})", bytesOf(slot))); });
    builder_[isNegative].choices = {"-1", valueOf(lengths[0])};
    values[extent.lengths[0]] = {fmt::format("({})({} ? -1 : (long){})", size.type->spelling(),
                                             valueOf(isNegative), '(' + valueOf(lengths[0]) + ')'),
                                 valueOf(isNegative)};
    assume(size, "may also be -1, with a string, as the function tests for that");
  };
  if (isThere) {
    bindPointer(argument, "NULL", false);
    builder_.under(*isThere, fillIt);
    builder_[*isThere].choices = {value.shown, "NULL"};
    value.shown = valueOf(*isThere);
  } else {
    fillIt();
  }
  values[index] = value;
  if (extent.end) pointersInto(arguments, index, extent, lengths[0], values);
  positions(arguments, index, extent, values, counts);
}

} // namespace breakpath::analyzer
