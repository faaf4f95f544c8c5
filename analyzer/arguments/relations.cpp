#include "analyzer/arguments/relations.h"

#include "analyzer/arguments/names.h"

#include <llvm/ADT/STLExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Type;

class Relating {
public:
  explicit Relating(const std::vector<Argument>& arguments)
      : extents(arguments.size()), all_(arguments), isTaken_(arguments.size()) {
    for (size_t index = 0; index < all_.size(); ++index) byEnd(index);
    // From the surest sign to the least sure.
    for (const auto rule : {&Relating::byDimensions, &Relating::byName, &Relating::byNext,
                            &Relating::bySharing, &Relating::byElimination})
      for (size_t index = all_.size(); index-- > 0;)
        if (mayBeBlock(index) && !extents[index].isKnown() && !isTaken_[index])
          (this->*rule)(index);
    for (size_t index = 0; index < all_.size(); ++index) addPositions(index);
  }

  std::vector<Extent> extents;

private:
  bool isFixedArray(size_t index) const {
    return all_[index].type->kind == Type::Array && !all_[index].count;
  }

  bool mayBeBlock(size_t index) const {
    const Argument& each = all_[index];
    if (each.count) return true;
    if (each.type->kind != Type::Pointer || each.extent > 0) return false;
    const Type& element = *each.type->inner;
    if (element.kind == Type::Function || element.standardName == "FILE") return false;
    if (each.usage.isIndexed || each.usage.extent > 0) return true;
    if (element.kind == Type::Void && each.usage.castTo) return holdsBytes(*each.usage.castTo);
    if (element.kind == Type::Void &&
        hasWord(each.name, "user userdata ctx context opaque arg handle"))
      return false;
    return holdsBytes(*each.type) || (element.isNumber() && element.isConst);
  }

  bool isNumber(size_t index) const {
    if (index >= all_.size() || isTaken_[index]) return false;
    const Argument& each = all_[index];
    // A length may be passed by its address, to be updated.
    const Type& type = each.type->inner && each.type->kind != Type::Array && each.usage.isRead &&
                               !each.usage.isIndexed && each.place.empty() &&
                               each.type->inner->size > 1
                           ? *each.type->inner
                           : *each.type;
    return type.kind == Type::Integer && !type.isCharacter;
  }

  Measure measure(size_t index) const {
    if (!isNumber(index)) return Measure::None;
    return all_[index].type->inner && hasWord(all_[index].name, "left")
               ? Measure::Length
               : measureOf(all_[index].name);
  }

  bool isReadAsString(size_t index) const {
    return all_[index].type->inner->isCharacter && all_[index].usage.isString &&
           !all_[index].usage.isWritten;
  }

  /// `strlcpy(to, from, size)` and `find(text, max)` take strings.
  bool fits(size_t pointer, size_t size) const {
    const Measure kind = measure(size);
    const Argument& each = all_[pointer];
    if (kind == Measure::None || !isSize(kind))
      return kind == Measure::None && isNumber(size) && all_[size].usage.isBound &&
             each.usage.isIndexed && !isReadAsString(pointer) && each.place.empty() &&
             !hasWord(all_[size].name,
                      "start begin from end to stop first last left right lo low hi high l r");
    // Such as the number of a line, or how often to repeat a string.
    const api::Usage& use = all_[size].usage;
    if (kind == Measure::Count && each.type->inner->isCharacter && !each.isOutput() &&
        (all_[size].type->inner || !(use.isBound || use.isSubscript)))
      return false;
    const bool followsOutput = pointer > 0 && mayBeBlock(pointer - 1) &&
                               all_[pointer - 1].usage.isWritten && !isFixedArray(pointer - 1);
    const bool isText = each.type->inner->isCharacter && each.type->inner->isConst;
    if (isText &&
        (kind == Measure::Capacity || (all_[size].type->inner && isReadAsString(pointer))))
      return false;
    return !isReadAsString(pointer) || (kind == Measure::Length && !followsOutput);
  }

  void take(size_t pointer, size_t size) {
    extents[pointer].lengths.push_back(size);
    isTaken_[size] = true;
  }

  void byEnd(size_t end) {
    if (all_[end].type->kind != Type::Pointer || !hasWord(all_[end].name, "end last limit stop") ||
        isReadAsString(end))
      return;
    const auto isAlike = [&](size_t other) {
      const Type& type = *all_[other].type;
      return other != end && !isTaken_[other] && !extents[other].end &&
             type.kind == Type::Pointer &&
             type.inner->spelling() == all_[end].type->inner->spelling();
    };
    std::optional<size_t> start;
    for (size_t other = 0; other < end; ++other) {
      const bool isNamedSo = hasWord(all_[other].name, "start begin first base");
      if (isAlike(other) && (mayBeBlock(other) || (isNamedSo && mayBeBlock(end))) &&
          (isNamedSo || !start || !hasWord(all_[*start].name, "start begin first base")))
        start = other;
    }
    if (!start) return;
    extents[*start].end = end;
    isTaken_[end] = true;
    for (size_t other = 0; other < all_.size(); ++other)
      if (isAlike(other) &&
          hasWord(all_[other].name, "p ptr pointer cur curr current cursor pos at next")) {
        extents[*start].cursors.push_back(other);
        isTaken_[other] = true;
      }
  }

  void byDimensions(size_t index) {
    if (!all_[index].usage.isIndexed || isReadAsString(index)) return;
    const auto find = [&](std::string_view words) -> std::optional<size_t> {
      for (size_t each = 0; each < all_.size(); ++each)
        if (all_[each].type->kind == Type::Integer && hasWord(all_[each].name, words)) return each;
      return std::nullopt;
    };
    const auto across = find("width w cols columns ncols"), down = find("height h rows nrows");
    if (!across || !down || isSize(measure(index + 1)) || across == down) return;
    take(index, *across);
    take(index, *down);
  }

  void byName(size_t index) {
    for (size_t size = 0; size < all_.size(); ++size)
      if (size != index && isSize(measure(size)) && isNamedAfter(all_[size].name, all_[index].name))
        return take(index, size);
  }

  void byNext(size_t index) {
    if (!fits(index, index + 1)) return;
    // As `fread` has them.
    const bool hasTwo =
        all_[index].type->inner->kind == Type::Void && all_[index].place.empty() &&
        isSize(measure(index + 1)) && isSize(measure(index + 2)) &&
        (measure(index + 1) == Measure::Count) != (measure(index + 2) == Measure::Count);
    take(index, index + 1);
    if (hasTwo) take(index, index + 2);
  }

  /// As in `dot(a, b, n)` and `strlcpy(to, from, size)`.
  void bySharing(size_t index) {
    if (index + 1 >= all_.size() || all_[index + 1].type->kind != Type::Pointer) return;
    const Argument& each = all_[index];
    const Extent& next = extents[index + 1];
    if (!next.isKnown() && each.usage.isWritten && fits(index, index + 2))
      return take(index, index + 2);
    const Type &one = *each.type->inner, &other = *all_[index + 1].type->inner;
    // An output may have to be larger than the input.
    if (next.lengths.size() == 1 && each.usage.isIndexed && !each.usage.isString &&
        !each.isOutput() && one.size == other.size && one.isCharacter == other.isCharacter &&
        !isNamedAfter(all_[next.lengths[0]].name, all_[index + 1].name))
      extents[index].lengths = next.lengths;
  }

  void byElimination(size_t index) {
    const Argument& each = all_[index];
    if (!each.count && (!each.usage.isIndexed || isReadAsString(index))) return;
    for (size_t size = 0; size < all_.size(); ++size)
      if (size != index && isSize(measure(size)) && fits(index, size)) return take(index, size);
  }

  void addPositions(size_t index) {
    Extent& extent = extents[index];
    const bool isMember = !all_[index].place.empty();
    const auto isArray = [&](const Argument& each) { return each.type->kind == Type::Array; };
    if (isFixedArray(index) ? !all_[index].usage.isIndexed : extent.lengths.size() != 1) return;
    const bool isAlone = !isFixedArray(index) || llvm::count_if(all_, isArray) == 1;
    for (size_t other = 0; other < all_.size(); ++other) {
      const Measure kind = measure(other);
      if (kind == Measure::None || all_[other].type->kind != Type::Integer) continue;
      const api::Usage& usage = all_[other].usage;
      const bool belongs =
          isNamedAfter(all_[other].name, all_[index].name) ||
          (isMember && (usage.isSubscript || (isAlone && usage.isBound))) ||
          (isMember && isAlone && isSize(kind) && wordsOf(all_[other].name).size() == 1) ||
          (!isMember && !isFixedArray(index) && other == extent.lengths[0] + 1);
      if (!belongs) continue;
      if (!isSize(kind) || isFixedArray(index)) {
        if (!isMember) continue;
        extent.positions.push_back(other);
      } else if (!extent.hasUsedLength) {
        const bool hasCapacity = measureOf(all_[extent.lengths[0]].name) == Measure::Capacity;
        if (!isMember && hasCapacity == (kind == Measure::Capacity)) continue;
        extent.positions.insert(extent.positions.begin(), other);
        // Of `size` and `used`, the first is the capacity.
        if (kind == Measure::Capacity || (!hasCapacity && hasWord(all_[other].name, "size")))
          std::swap(extent.positions[0], extent.lengths[0]);
        extent.hasUsedLength = true;
      } else {
        continue;
      }
      isTaken_[other] = true;
    }
  }

  const std::vector<Argument>& all_;
  std::vector<bool> isTaken_;
};

} // namespace

bool holdsBytes(const Type& pointer) {
  return pointer.inner->kind == Type::Void ||
         (pointer.inner->kind == Type::Integer && pointer.inner->size == 1);
}

std::vector<std::string> slicesOf(const std::vector<Argument>& parameters) {
  std::vector<std::string> conditions;
  for (const Extent& extent : relate(parameters)) {
    if (extent.lengths.size() != 1) continue;
    const size_t size = extent.lengths[0];
    const auto is = [&](size_t index, Measure measure) {
      return index < parameters.size() && parameters[index].type->kind == Type::Integer &&
             measureOf(parameters[index].name) == measure;
    };
    if (!parameters[size].usage.isBound && is(size, Measure::Length) &&
        is(size + 1, Measure::Position) && is(size + 2, Measure::Length))
      conditions.push_back(
          fmt::format("(size_t)${1}$ <= (size_t)${0}$ && (size_t)${2}$ <= (size_t)(${0}$ - ${1}$)",
                      size, size + 1, size + 2));
  }
  return conditions;
}

std::vector<Extent> relate(const std::vector<Argument>& arguments) {
  return Relating(arguments).extents;
}

} // namespace breakpath::analyzer
