#include "interp/state/memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace breakpath::interp {
namespace {

uint64_t maskOf(uint64_t first, uint64_t count) {
  return (count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1) << first;
}

bool isSameValue(const Value& left, const Value& right) {
  return left.expr == right.expr && left.object == right.object && left.bits == right.bits;
}

template <typename Pages>
auto findPage(Pages& pages, uint64_t start) {
  return std::ranges::lower_bound(pages, start, {}, [](const auto& page) { return page.first; });
}

} // namespace

void Memory::Line::clear(uint64_t mask) {
  for (uint64_t* bits : {&written, &shadowed, &loose, &undefined, &indeterminate, &unset})
    *bits &= ~mask;
}

Memory::Memory(std::shared_ptr<const debugger::Checkpoint> checkpoint,
               std::span<const uint8_t> literals)
    : checkpoint_(std::move(checkpoint)), literals_(literals) {}

const uint8_t* Memory::backing(uint64_t address) const {
  if (!isReal(address))
    return address - literalStart < literals_.size() ? &literals_[address - literalStart] : nullptr;
  const uint8_t* page = checkpoint_->page({address - address % pageSize});
  return page ? page + address % pageSize : nullptr;
}

const Memory::Line* Memory::findLine(uint64_t address) const {
  const uint64_t start = address - address % lineSize;
  if (const size_t slot = OwnedLines::slotOf(start); owned_.starts[slot] == start)
    return owned_.lines[slot];
  const auto page = findPage(pages_, address - address % pageSize);
  if (page == pages_.end() || page->first > address) return nullptr;
  const Cow<Line>& line = (*page->second)[address % pageSize / lineSize];
  return line ? &*line : nullptr;
}

bool Memory::isBlankPage(uint64_t start) const {
  static constexpr std::array<uint8_t, pageSize> zeros{};
  const auto edited = findPage(pages_, start);
  if (!isReal(start) || (edited != pages_.end() && edited->first == start)) return false;
  const uint8_t* bytes = backing(start);
  return !bytes || std::memcmp(bytes, zeros.data(), pageSize) == 0;
}

Memory::Line Memory::pristineLine(uint64_t start) const {
  Line line;
  if (start >= provisionalStart)
    line.undefined = ~uint64_t{0};
  else if (const uint8_t* bytes = backing(start))
    std::memcpy(line.bytes.data(), bytes, lineSize);
  return line;
}

Memory::Line& Memory::editLine(uint64_t address) {
  wasWritten = true;
  const uint64_t start = address - address % lineSize;
  const size_t slot = OwnedLines::slotOf(start);
  if (owned_.starts[slot] == start) return *owned_.lines[slot];
  const uint64_t pageStart = address - address % pageSize;
  auto page = findPage(pages_, pageStart);
  if (page == pages_.end() || page->first != pageStart)
    page = pages_.emplace(page, pageStart, Cow<Page>());
  Cow<Line>& line = page->second.edit()[address % pageSize / lineSize];
  if (!line) line.edit() = pristineLine(start);
  owned_.starts[slot] = start;
  return *(owned_.lines[slot] = &line.edit());
}

void Memory::dropLine(uint64_t start) {
  wasWritten = true;
  owned_.starts[OwnedLines::slotOf(start)] = 1;
  findPage(pages_, start - start % pageSize)->second.edit()[start % pageSize / lineSize] = {};
}

std::vector<uint64_t> Memory::linesWithin(uint64_t address, uint64_t size) const {
  std::vector<uint64_t> starts;
  const uint64_t end = size > ~address ? ~uint64_t{0} : address + size;
  for (auto page = findPage(pages_, address - address % pageSize);
       page != pages_.end() && page->first < end; ++page) {
    const uint64_t stop = std::min(end, page->first + pageSize);
    for (uint64_t at = std::max(page->first, address - address % lineSize); at < stop;
         at += lineSize)
      if ((*page->second)[at % pageSize / lineSize]) starts.push_back(at);
  }
  return starts;
}

Memory::Load Memory::peek(solver::Context& terms, uint64_t address, unsigned size,
                          Value& value) const {
  const uint64_t at = address % lineSize;
  if (size > 8 || at + size > lineSize) return assemble(terms, address, size, value);
  const Line* line = findLine(address);
  const uint64_t mask = maskOf(at, size);
  if (line && (line->undefined & mask)) return Load::Undefined;
  if (line && (line->shadowed & mask)) {
    if ((line->shadowed & mask) != mask) return assemble(terms, address, size, value);
    const Value& first = line->cell(at).value;
    bool whole = size * 8 == (first.expr ? first.expr.width() : 64);
    for (unsigned i = 0; whole && i < size; ++i)
      whole = line->cell(at + i).index == i && isSameValue(line->cell(at + i).value, first);
    if (!whole) return assemble(terms, address, size, value);
    value = first;
    value.isUnset = (line->unset & mask) == mask;
    return Load::Done;
  }
  const uint8_t* bytes = line ? &line->bytes[at] : backing(address);
  if (!bytes) return address >= provisionalStart ? Load::Undefined : Load::Unmapped;
  value = {};
  std::memcpy(&value.bits, bytes, size);
  value.indeterminate = line && (line->indeterminate & mask);
  value.isUnset = line && (line->unset & mask) == mask;
  return Load::Done;
}

Memory::Load Memory::assemble(solver::Context& terms, uint64_t address, unsigned size,
                              Value& value) const {
  std::array<Cell, 16> cells;
  bool indeterminate = false;
  for (unsigned i = 0; i < size; ++i) {
    const Line* line = findLine(address + i);
    const uint64_t at = (address + i) % lineSize;
    if (line && (line->shadowed >> at & 1))
      cells[i] = line->cell(at);
    else if (const Load result = peek(terms, address + i, 1, cells[i].value); result != Load::Done)
      return result;
    indeterminate |= cells[i].value.indeterminate;
  }
  Expr word;
  for (unsigned i = 0, run = 1; i < size; i += run) {
    const Value& part = cells[i].value;
    for (run = 1; i + run < size && cells[i + run].index == cells[i].index + run &&
                  isSameValue(cells[i + run].value, part);)
      ++run;
    if (part.object && (run != size || size != sizeof(void*))) return Load::PartOfPointer;
    if (part.object) return value = part, Load::Done;
    const Expr piece = part.expr ? terms.extract(part.expr, cells[i].index * 8, run * 8)
                                 : terms.constant(part.bits, 8);
    word = word ? terms.concat(piece, word) : piece;
  }
  value = Value::of(word);
  value.indeterminate = indeterminate;
  value.isUnset = isUnset(address) && isUnset(address + size - 1);
  return Load::Done;
}

void Memory::poke(uint64_t address, unsigned size, const Value& value, Prediction prediction) {
  const bool shadowed = value.object || value.isSymbolic();
  const Bits bits = value.expr && !shadowed ? value.expr.value() : value.bits;
  for (unsigned done = 0; done < size;) {
    const uint64_t at = (address + done) % lineSize;
    const unsigned count = std::min<uint64_t>(size - done, lineSize - at);
    const uint64_t mask = maskOf(at, count);
    Line& line = editLine(address + done);
    line.clear(mask);
    line.written |= mask;
    if (prediction == Prediction::Loose) line.loose |= mask;
    if (value.indeterminate) line.indeterminate |= mask;
    if (value.isUnset) line.unset |= mask;
    if (shadowed) {
      line.shadowed |= mask;
      for (unsigned i = 0; i < count; ++i)
        line.editCell(at + i) = {value, static_cast<uint8_t>(done + i)};
    } else {
      std::memcpy(&line.bytes[at], reinterpret_cast<const uint8_t*>(&bits) + done, count);
    }
    done += count;
  }
}

void Memory::fill(uint64_t address, uint8_t byte, uint64_t size, Prediction prediction) {
  note(TraceEvent::Write, address, size);
  for (const uint64_t end = address + size; address < end;) {
    const uint64_t at = address % lineSize;
    const uint64_t count = std::min(end - address, lineSize - at);
    Line& line = editLine(address);
    line.clear(maskOf(at, count));
    line.written |= maskOf(at, count);
    if (prediction == Prediction::Loose) line.loose |= maskOf(at, count);
    std::memset(&line.bytes[at], byte, count);
    address += count;
  }
}

void Memory::copy(uint64_t to, uint64_t from, uint64_t size, Prediction prediction) {
  note(TraceEvent::Copy, to, size, from);
  const bool backward = to > from && to - from < size;
  while (size > 0) {
    const uint64_t count =
        backward
            ? std::min({size, (to + size - 1) % lineSize + 1, (from + size - 1) % lineSize + 1})
            : std::min({size, lineSize - to % lineSize, lineSize - from % lineSize});
    const uint64_t skipped = backward ? size - count : 0;
    const uint64_t sourceAt = (from + skipped) % lineSize;
    const uint64_t targetAt = (to + skipped) % lineSize;
    const Line* found = findLine(from + skipped);
    const Line source = found ? *found : pristineLine(from + skipped - sourceAt);
    Line& target = editLine(to + skipped);
    const uint64_t mask = maskOf(targetAt, count);
    const auto moved = [&](uint64_t bits) { return bits >> sourceAt << targetAt & mask; };
    target.clear(mask);
    target.written |= mask;
    target.shadowed |= moved(source.shadowed);
    target.loose |= prediction == Prediction::Loose ? mask : moved(source.loose);
    target.undefined |= moved(source.undefined);
    target.indeterminate |= moved(source.indeterminate);
    target.unset |= moved(source.unset);
    std::memcpy(&target.bytes[targetAt], &source.bytes[sourceAt], count);
    for (uint64_t left = moved(source.shadowed); left != 0; left &= left - 1) {
      const unsigned at = std::countr_zero(left);
      target.editCell(at) = source.cell(at - targetAt + sourceAt);
    }
    size -= count;
    if (!backward) to += count, from += count;
  }
}

void Memory::forget(uint64_t address, uint64_t size) {
  if (size == 0) return;
  for (const uint64_t start : linesWithin(address, size)) {
    const uint64_t first = std::max(address, start) - start;
    const uint64_t count = std::min(address + size - start, lineSize) - first;
    if (count == lineSize) {
      dropLine(start);
      continue;
    }
    const Line pristine = pristineLine(start);
    Line& line = editLine(start);
    line.clear(maskOf(first, count));
    line.undefined |= pristine.undefined & maskOf(first, count);
    std::memcpy(&line.bytes[first], &pristine.bytes[first], count);
  }
}

bool Memory::isMapped(uint64_t address, uint64_t size) const {
  if (size > literalStart) return false;
  for (uint64_t page = address - address % pageSize; page < address + size; page += pageSize)
    if (!isReal(page) || !backing(page)) return false;
  return isReal(address);
}

bool Memory::isWritable(uint64_t address, uint64_t size) const {
  if (size > literalStart) return false;
  for (uint64_t page = address - address % pageSize; page < address + size; page += pageSize)
    if (!isReal(page) || !checkpoint_->isWritable({page})) return false;
  return isReal(address);
}

bool Memory::isUncertain(uint64_t address) const {
  const Line* line = findLine(address);
  if (!line) return address >= provisionalStart;
  return (line->loose | line->undefined | line->indeterminate) >> address % lineSize & 1;
}

bool Memory::isUnset(uint64_t address) const {
  const Line* line = findLine(address);
  return line ? (line->undefined | line->unset) >> address % lineSize & 1
              : address >= provisionalStart;
}

std::vector<std::pair<uint64_t, uint64_t>> Memory::unsetWithin(uint64_t address,
                                                               uint64_t size) const {
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  const auto visit = [&](uint64_t start) {
    const Line* line = findLine(start);
    const uint64_t first = std::max(address, start) - start;
    uint64_t left = (line ? line->unset | line->undefined : ~uint64_t{0}) &
                    maskOf(first, std::min(address + size - start, lineSize) - first);
    while (left) {
      const unsigned at = std::countr_zero(left);
      const unsigned count = std::countr_one(left >> at);
      runs.emplace_back(start + at, start + at + count);
      left &= ~maskOf(at, count);
    }
  };
  if (address < provisionalStart)
    std::ranges::for_each(linesWithin(address, size), visit);
  else
    for (uint64_t start = address - address % lineSize; start < address + size; start += lineSize)
      visit(start);
  return runs;
}

void Memory::markUnset(uint64_t address, uint64_t size) {
  for (const uint64_t end = address + size; address < end; address += lineSize - address % lineSize)
    editLine(address).unset |=
        maskOf(address % lineSize, std::min(end - address, lineSize - address % lineSize));
}

bool Memory::markSet(uint64_t address, uint64_t size) {
  bool anyWasUnset = false;
  for (const uint64_t start : linesWithin(address, size)) {
    const uint64_t first = std::max(address, start) - start;
    const uint64_t mask = maskOf(first, std::min(address + size - start, lineSize) - first);
    if (!(findLine(start)->unset & mask)) continue;
    editLine(start).unset &= ~mask;
    anyWasUnset = true;
  }
  return anyWasUnset;
}

std::vector<Shadow> Memory::shadows(uint64_t address, uint64_t size) const {
  std::vector<Shadow> found;
  for (const uint64_t start : linesWithin(address, size)) {
    const Line& line = *findLine(start);
    for (uint64_t left = line.shadowed; left; left &= left - 1) {
      const unsigned at = std::countr_zero(left);
      if (start + at - address >= size || start + at < address) continue;
      const Cell& cell = line.cell(at);
      Shadow* last = found.empty() ? nullptr : &found.back();
      if (last && last->address + last->size == start + at &&
          last->first + last->size == cell.index && isSameValue(last->value, cell.value))
        ++last->size;
      else
        found.push_back({start + at, cell.value, cell.index, 1});
      if ((line.loose | line.indeterminate) >> at & 1) found.back().prediction = Prediction::Loose;
    }
  }
  return found;
}

bool Memory::holdsInput(uint64_t address, uint64_t size) const {
  return std::ranges::any_of(shadows(address, size), &Value::isSymbolic, &Shadow::value);
}

bool Memory::appendPlainBytes(uint64_t address, uint64_t size,
                              const std::function<void(uint64_t)>& take) const {
  bool hasShadow = false;
  for (const uint64_t end = address + size; address < end;) {
    // Pieces end at the lines' ends, so equal bytes give equal words only at equal addresses.
    const uint64_t at = address % lineSize;
    const uint64_t count = std::min(end - address, lineSize - at);
    const Line* found = findLine(address);
    const Line& line = found ? *found : pristineLine(address - at);
    const uint64_t uncertain = (line.undefined | line.indeterminate) & maskOf(at, count);
    const uint64_t shadowed = line.shadowed & maskOf(at, count);
    std::array<uint64_t, lineSize / 8> words{};
    auto* bytes = reinterpret_cast<uint8_t*>(words.data());
    std::memcpy(bytes, &line.bytes[at], count);
    for (uint64_t left = uncertain | shadowed; left; left &= left - 1)
      bytes[std::countr_zero(left) - at] = 0;
    std::for_each_n(words.begin(), (count + 7) / 8, take);
    take(uncertain);
    take((line.unset | line.undefined) & maskOf(at, count));
    hasShadow |= shadowed != 0;
    address += count;
  }
  return hasShadow;
}

std::vector<std::pair<uint64_t, uint64_t>> Memory::provisionalRanges() const {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const uint64_t start : linesWithin(provisionalStart, ~uint64_t{0}))
    ranges.emplace_back(start, lineSize);
  return ranges;
}

void Memory::learnUndefined(const std::function<bool(uint64_t, std::span<uint8_t>)>& read) {
  for (const uint64_t start : linesWithin(0, literalStart)) {
    if (!findLine(start)->undefined) continue;
    std::array<uint8_t, lineSize> actual{};
    read(start, actual);
    Line& line = editLine(start);
    for (unsigned at = 0; at < lineSize; ++at)
      if (line.undefined >> at & 1) line.bytes[at] = actual[at];
    line.unset |= line.undefined;
    line.indeterminate |= std::exchange(line.undefined, 0);
  }
}

std::optional<uint64_t> Memory::firstMisprediction(const debugger::Checkpoint& actual) const {
  for (const uint64_t start : linesWithin(0, literalStart)) {
    const Line& line = *findLine(start);
    const uint8_t* page = actual.page({start - start % pageSize});
    uint64_t left =
        line.written & ~(line.shadowed | line.loose | line.undefined | line.indeterminate);
    for (; left; left &= left - 1) {
      const unsigned at = std::countr_zero(left);
      if (!page || page[start % pageSize + at] != line.bytes[at]) return start + at;
    }
  }
  return std::nullopt;
}

void Memory::rebase(std::shared_ptr<const debugger::Checkpoint> checkpoint, bool nativeCodeRan) {
  checkpoint_ = std::move(checkpoint);
  for (const uint64_t start : linesWithin(0, literalStart)) {
    const Line& old = *findLine(start);
    const uint64_t indeterminate = nativeCodeRan ? 0 : old.indeterminate | old.undefined;
    uint64_t unset = old.unset | (nativeCodeRan ? 0 : old.undefined);
    const uint8_t* bytes = backing(start);
    // A byte that has changed was set.
    for (uint64_t at = 0; nativeCodeRan && bytes && unset != 0 && at < lineSize; ++at)
      if (old.bytes[at] != bytes[at] && !(old.shadowed >> at & 1)) unset &= ~(uint64_t{1} << at);
    if (!bytes || !(old.shadowed | indeterminate | old.loose | unset)) {
      dropLine(start);
    } else if (old.written || old.indeterminate != indeterminate || old.unset != unset ||
               std::memcmp(old.bytes.data(), bytes, lineSize) != 0) {
      Line& line = editLine(start);
      std::memcpy(line.bytes.data(), bytes, lineSize);
      line.indeterminate = indeterminate;
      line.unset = unset;
      line.written = line.undefined = 0;
    }
  }
  std::erase_if(pages_, [](const auto& page) {
    return std::ranges::none_of(*page.second, [](const Cow<Line>& line) { return bool(line); });
  });
}

} // namespace breakpath::interp
