#include "debugger/proof/comparison.h"

#include "debugger/proof/relocations.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

namespace breakpath::debugger {
namespace {

using Relocation = ObjectFile::Relocation;
using Bytes = std::span<const uint8_t>;

constexpr uint64_t fieldSize = 4;
/// Data is compared only behind code that agrees, so code must count for more.
constexpr uint64_t weightOfInstruction = 16;

/// What the linker places as a whole: a function, or a section of data.
struct Piece {
  uint32_t section = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  /// For data that has none, that of the first piece that refers to it.
  std::string_view name;
  std::optional<uint64_t> address;
  /// The instruction that first referred to it.
  uint64_t usedAt = 0;
  /// The binary has another unit's definition in its place.
  bool isReplaced = false;
  bool differs = false;
  /// Only if its instructions have moved against each other.
  std::optional<Alignment> alignment;

  uint64_t addressOf(uint64_t offset) const {
    if (!alignment) return *address + offset - begin;
    const auto instruction = std::prev(alignment->addresses.upper_bound(offset));
    return instruction->second + offset - instruction->first;
  }
};

/// A reference to code, which can be checked only once that code has been aligned.
struct Label {
  Piece* from = nullptr;
  uint64_t at = 0;
  uint32_t section = 0;
  uint64_t offset = 0;
  uint64_t address = 0;
};

class Matcher {
public:
  Matcher(std::string_view object, const LinkedModule& module, size_t unit)
      : object_(object), module_(module), unit_(unit), pieces_(object_.sections.size()),
        tables_(object_.sections.size()) {
    for (const ObjectFile::Section& section : object_.sections)
      masks_.push_back(bytesOfLinker(section));
    for (const Symbol* function : module.functionsOf(unit))
      ownFunctions_[function->name] = function;
  }

  Comparison run() {
    cutIntoPieces();
    for (const ObjectFile::Symbol& symbol : object_.symbols) placeByName(symbol);
    compareWaiting();
    placeExceptionTables();
    compareWaiting();
    checkNothingIsLeft();
    result_.differsInShape |= result_.numbers.empty();
    return std::move(result_);
  }

private:
  void cutIntoPieces() {
    for (uint32_t index = 0; index < object_.sections.size(); ++index) {
      const ObjectFile::Section& section = object_.sections[index];
      if (section.isLoaded && !section.isCode) pieces_[index][0] = {index, 0, section.size};
      for (const Relocation& each :
           section.isCode ? section.relocations : std::vector<Relocation>{}) {
        const ObjectFile::Symbol& symbol = object_.symbols[each.symbol];
        tables_[symbol.section].insert(symbol.offset + each.addend +
                                       (isRelative(each) ? fieldSize : 0));
      }
    }
    for (const ObjectFile::Symbol& symbol : object_.symbols) {
      const ObjectFile::Section& section = object_.sections[symbol.section];
      if (section.isCode && symbol.size > 0 && symbol.offset + symbol.size <= section.bytes.size())
        pieces_[symbol.section].try_emplace(symbol.offset, symbol.section, symbol.offset,
                                            symbol.offset + symbol.size, symbol.name);
    }
    // A private function, such as a helper of a coroutine, has a section but no symbol.
    for (uint32_t index = 0; index < object_.sections.size(); ++index)
      if (const ObjectFile::Section& section = object_.sections[index];
          section.isCode && section.size > 0 && pieces_[index].empty())
        pieces_[index][0] = {index, 0, section.size, section.name};
  }

  Piece* pieceAt(uint32_t section, uint64_t offset) {
    const auto after = pieces_[section].upper_bound(offset);
    if (after == pieces_[section].begin()) return nullptr;
    Piece& piece = std::prev(after)->second;
    return offset <= piece.end ? &piece : nullptr;
  }

  void note(std::string_view name, uint64_t address, uint64_t weight = 1) {
    result_.distance += weight;
    if (noted_.insert(name).second) result_.differences.push_back({std::string(name), address});
  }

  bool isCode(const Piece& piece) const { return object_.sections[piece.section].isCode; }

  /// At an offset of the piece's section.
  void noteIn(const Piece& piece, uint64_t offset) {
    if (isCode(piece)) return note(piece.name, piece.addressOf(offset));
    for (const ObjectFile::Symbol& symbol : object_.symbols)
      if (symbol.section == piece.section && offset - symbol.offset < symbol.size &&
          !symbol.name.starts_with('.'))
        return note(symbol.name, 0);
    const auto user = users_.upper_bound({piece.section, offset});
    if (user == users_.begin() || std::prev(user)->first.first != piece.section)
      return note(piece.name, piece.usedAt);
    note(std::prev(user)->second.first, std::prev(user)->second.second);
  }

  bool place(Piece& piece, uint64_t address) {
    if (!piece.address) {
      piece.address = address;
      if (!piece.isReplaced) waiting_.push_back(&piece);
    }
    return piece.address == address;
  }

  const Symbol* threadLocalNamed(const ObjectFile::Symbol& symbol) const {
    if (!symbol.isLocal) return module_.external(symbol.name);
    const std::filesystem::path file = module_.info->units[unit_].name;
    for (const Symbol& each : module_.file.symbols())
      if (each.name == symbol.name &&
          std::filesystem::path(each.unit).filename() == file.filename())
        return &each;
    return nullptr;
  }

  const Symbol* counterpartOf(const ObjectFile::Symbol& symbol) const {
    if (object_.sections[symbol.section].isThreadLocal) return threadLocalNamed(symbol);
    if (const auto own = ownFunctions_.find(symbol.name); own != ownFunctions_.end())
      return own->second;
    return symbol.isLocal ? nullptr : module_.external(symbol.name);
  }

  void placeByName(const ObjectFile::Symbol& symbol) {
    if (symbol.name.empty() || !symbol.isDefined) return;
    const Symbol* theirs = counterpartOf(symbol);
    if (!theirs && !symbol.isLocal && !symbol.isWeak && module_.file.import(symbol.name))
      note(symbol.name, 0);
    Piece* piece = pieceAt(symbol.section, symbol.offset);
    if (!theirs || !piece) return;
    const ObjectFile::Section& section = object_.sections[symbol.section];
    if (section.isCode) {
      piece->isReplaced =
          symbol.isWeak && !piece->address && module_.unitAt(theirs->address) != unit_;
      if (symbol.offset == piece->begin && !place(*piece, theirs->address) && !symbol.isWeak)
        note(symbol.name, 0);
      return;
    }
    if (symbol.isWeak && !theirs->isWeak && !theirs->isLocal) return;
    if (piece->name.empty()) piece->name = symbol.name;
    const uint64_t base = section.isThreadLocal ? module_.link.threadLocals.address : 0;
    if (theirs->size != symbol.size || !place(*piece, base + theirs->address - symbol.offset))
      note(symbol.name, 0);
  }

  void compareWaiting() {
    while (!waiting_.empty() || !labels_.empty()) {
      for (; !waiting_.empty(); waiting_.pop_front()) {
        Piece& piece = *waiting_.front();
        isCode(piece) ? compareCode(piece) : compareData(piece);
        if (!piece.differs) followRelocations(piece);
      }
      for (const Label& label : std::exchange(labels_, {}))
        if (!holds(label)) noteIn(*label.from, label.at);
    }
  }

  /// The offset of the first byte that differs, where the linker has no say.
  std::optional<uint64_t> firstDifference(const Piece& piece, Bytes theirs) const {
    const Bytes ours = object_.sections[piece.section].bytes;
    const auto byteOf = [](Bytes bytes, uint64_t at) { return at < bytes.size() ? bytes[at] : 0; };
    const uint64_t end = ours.empty() ? std::min<uint64_t>(piece.end, theirs.size()) : piece.end;
    for (uint64_t at = piece.begin; at < end; ++at)
      if (byteOf(ours, at) != byteOf(theirs, at - piece.begin) &&
          (ours.empty() || !masks_[piece.section][at]))
        return at;
    return std::nullopt;
  }

  /// If not, equal bytes do not show that its calls within the section are equal.
  bool hasMovedAsWhole(uint32_t section) {
    const auto [entry, isNew] = movedAsWhole_.try_emplace(section);
    const auto shiftOf = [](const Piece& piece) { return piece.address.value_or(0) - piece.begin; };
    const std::map<uint64_t, Piece>& pieces = pieces_[section];
    if (isNew)
      entry->second = std::ranges::all_of(pieces, [&](const auto& each) {
        return each.second.address && shiftOf(each.second) == shiftOf(pieces.begin()->second);
      });
    return entry->second;
  }

  void compareCode(Piece& piece) {
    const uint64_t size = piece.end - piece.begin;
    const Symbol* symbol = module_.file.symbolAt(*piece.address);
    Bytes theirs = module_.file.bytesAt(*piece.address);
    theirs = theirs.first(std::min<uint64_t>(
        theirs.size(), symbol && symbol->address == piece.address ? symbol->size : size));
    if (theirs.size() == size && hasMovedAsWhole(piece.section) && !firstDifference(piece, theirs))
      return;

    if (!decoder_) decoder_.emplace();
    const Alignment& alignment = piece.alignment.emplace(alignFunctions(
        {object_.sections[piece.section].bytes.subspan(piece.begin, size), piece.begin},
        masks_[piece.section], {theirs, *piece.address}, *decoder_));
    piece.differs = alignment.differing > 0;
    result_.differsInShape |= alignment.differsInShape;
    std::ranges::copy(alignment.numbers, std::back_inserter(result_.numbers));
    if (piece.differs)
      return note(piece.name, alignment.firstDifference, alignment.differing * weightOfInstruction);
    for (const auto& [end, link] : alignment.links)
      if (!link.isRelocated)
        labels_.push_back({&piece, end - 1, piece.section, link.offset, link.address});
  }

  Bytes dataAt(const Piece& piece) const {
    if (!object_.sections[piece.section].isThreadLocal) return module_.file.bytesAt(*piece.address);
    const LinkInfo::Segment& segment = module_.link.threadLocals;
    const Bytes image(reinterpret_cast<const uint8_t*>(segment.bytes.data()), segment.bytes.size());
    return image.subspan(std::min<uint64_t>(image.size(), *piece.address - segment.address));
  }

  void compareData(Piece& piece) {
    const Bytes theirs = dataAt(piece);
    const std::optional<uint64_t> offset = firstDifference(piece, theirs);
    if (!offset) return;
    piece.differs = true;
    noteIn(piece, *offset);
    const auto numberIn = [at = *offset & -fieldSize](Bytes bytes) {
      int32_t number = 0;
      if (at + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[at], sizeof number);
      return number;
    };
    result_.numbers.push_back({numberIn(object_.sections[piece.section].bytes), numberIn(theirs)});
  }

  void followRelocations(Piece& piece) {
    const std::vector<Relocation>& all = object_.sections[piece.section].relocations;
    for (auto each = std::ranges::lower_bound(all, piece.begin, {}, &Relocation::offset);
         each != all.end() && each->offset < piece.end; ++each)
      if (!follow(piece, *each)) noteIn(piece, each->offset);
  }

  std::optional<Referent> referentIn(const Piece& piece, const Relocation& relocation) const {
    if (piece.alignment) {
      const auto link = piece.alignment->links.find(relocation.offset + fieldSize);
      if (link != piece.alignment->links.end())
        return Referent{link->second.address - fieldSize - relocation.addend};
    }
    return referentOf(object_.sections[piece.section], relocation,
                      piece.addressOf(relocation.offset), module_);
  }

  bool follow(Piece& piece, const Relocation& relocation) {
    const ObjectFile::Symbol& symbol = object_.symbols[relocation.symbol];
    const uint64_t address = piece.addressOf(relocation.offset);
    if (isOfThreadLocal(relocation)) {
      const Symbol* theirs = threadLocalNamed(symbol);
      const auto offset = threadLocalOffsetOf(relocation, address, module_);
      return theirs ? !offset || offset == theirs->address
                    : module_.file.import(symbol.name) != nullptr;
    }
    if (relocation.type == 0 || symbol.name == "__tls_get_addr") return true;
    const std::optional<Referent> referent = referentIn(piece, relocation);
    if (!referent) return false;
    if (!symbol.isLocal)
      return isNamed(*referent, symbol.name, module_) ||
             (symbol.isWeak && !symbol.isDefined && !module_.external(symbol.name));

    const ObjectFile::Section& section = object_.sections[symbol.section];
    const int64_t inward = relocation.addend + biasOf(piece, relocation);
    if (section.entrySize != 0) {
      const int64_t entry = symbol.name.empty() ? relocation.addend : 0;
      return isSameEntry(section, symbol.offset + entry, referent->address + entry);
    }
    if (section.isCode) {
      labels_.push_back({&piece, relocation.offset, symbol.section, symbol.offset + inward,
                         referent->address + inward});
      return true;
    }
    // The linker may have kept another unit's copy of an inline variable, with that unit's strings.
    if (!isCode(piece) && object_.sections[piece.section].isInGroup && section.name == ".rodata")
      return isSameEntry({.bytes = section.bytes, .entrySize = 1, .holdsStrings = true},
                         symbol.offset + inward, referent->address + inward);
    Piece* data = pieceAt(symbol.section, 0);
    if (!data) return false;
    const uint64_t usedAt = isCode(piece) ? address : piece.usedAt;
    users_.try_emplace({symbol.section, symbol.offset + inward}, piece.name, usedAt);
    if (data->name.empty()) std::tie(data->name, data->usedAt) = std::tie(piece.name, usedAt);
    return place(*data, referent->address - symbol.offset);
  }

  /// A relative field counts from the end of its instruction, or from the start of its jump table.
  int64_t biasOf(const Piece& piece, const Relocation& relocation) const {
    if (!isRelative(relocation)) return isCode(piece) && relocation.addend == -4 ? fieldSize : 0;
    if (isCode(piece)) return fieldSize;
    const std::set<uint64_t>& starts = tables_[piece.section];
    const auto after = starts.upper_bound(relocation.offset);
    return after == starts.begin() ? 0 : *std::prev(after) - relocation.offset;
  }

  /// A string or a constant that the linker has merged with its equals.
  bool isSameEntry(const ObjectFile::Section& section, uint64_t offset, uint64_t address) const {
    const Bytes theirs = module_.file.bytesAt(address);
    const uint64_t step = section.entrySize;
    for (uint64_t at = 0; at + step <= theirs.size() && offset + at + step <= section.bytes.size();
         at += step) {
      const Bytes unit = section.bytes.subspan(offset + at, step);
      if (!std::ranges::equal(unit, theirs.subspan(at, step))) return false;
      if (!section.holdsStrings || std::ranges::count(unit, 0) == std::ssize(unit)) return true;
    }
    return false;
  }

  bool holds(const Label& label) {
    const auto skipped = [&](uint64_t address) {
      return address + paddingAt(module_.file.bytesAt(address));
    };
    // A label at the end of one function may be at the start of the next.
    for (const uint64_t inside : {label.offset, label.offset - 1}) {
      const Piece* piece = pieceAt(label.section, inside);
      if (piece && piece->address && label.offset <= piece->end &&
          (piece->differs || skipped(piece->addressOf(label.offset)) == skipped(label.address)))
        return true;
    }
    Piece* piece = pieceAt(label.section, label.offset);
    return piece && piece->begin == label.offset && place(*piece, label.address);
  }

  /// Only they show which exceptions a function catches. Each follows its function in `.eh_frame`.
  void placeExceptionTables() {
    const auto frames =
        std::ranges::find(object_.sections, ".eh_frame", &ObjectFile::Section::name);
    if (frames == object_.sections.end()) return;
    Piece* function = nullptr;
    for (const Relocation& each : frames->relocations) {
      const ObjectFile::Symbol& symbol = object_.symbols[each.symbol];
      const uint64_t offset = symbol.offset + each.addend;
      Piece* piece = pieceAt(symbol.section, offset);
      if (piece && isCode(*piece)) function = piece;
      if (!piece || !object_.sections[symbol.section].name.starts_with(".gcc_except_table") ||
          !function || !function->address || function->isReplaced || function->differs)
        continue;
      users_.try_emplace({symbol.section, offset}, function->name, *function->address);
      const auto table = module_.exceptionTables.find(*function->address);
      if (table == module_.exceptionTables.end() || !place(*piece, table->second - offset))
        note(function->name, *function->address);
    }
  }

  /// A function that only the binary has, or a constructor that only the source has.
  void checkNothingIsLeft() {
    std::set<uint64_t> placed;
    for (uint32_t index = 0; index < pieces_.size(); ++index) {
      const ObjectFile::Section& section = object_.sections[index];
      for (const auto& [offset, piece] : pieces_[index])
        if (piece.address && section.isCode) placed.insert(*piece.address);
      if (section.isInGroup ||
          !(section.name.starts_with(".init_array") || section.name.starts_with(".fini_array")))
        continue;
      for (const Relocation& each : section.relocations) {
        const ObjectFile::Symbol& symbol = object_.symbols[each.symbol];
        const Piece* function = pieceAt(symbol.section, symbol.offset + each.addend);
        if (function && !function->address) note(function->name, 0, weightOfInstruction);
      }
    }
    for (const Symbol* function : module_.functionsOf(unit_))
      if (!placed.contains(function->address))
        note(function->name, function->address,
             weightOfInstruction * (1 + function->size / fieldSize));
  }

  const ObjectFile object_;
  const LinkedModule& module_;
  size_t unit_;
  std::unordered_map<std::string_view, const Symbol*> ownFunctions_;
  /// These three are by section. A table starts wherever code refers to.
  std::vector<std::map<uint64_t, Piece>> pieces_;
  std::vector<std::vector<bool>> masks_;
  std::vector<std::set<uint64_t>> tables_;
  /// By section and offset of data: the function that refers to it, and where.
  std::map<std::pair<uint32_t, uint64_t>, std::pair<std::string_view, uint64_t>> users_;
  std::map<uint32_t, bool> movedAsWhole_;
  std::deque<Piece*> waiting_;
  std::vector<Label> labels_;
  std::optional<Decoder> decoder_;
  std::set<std::string_view> noted_;
  Comparison result_;
};

void compareDeclarations(const Declarations& ours, const Declarations& theirs, Comparison& result) {
  std::vector<Comparison::Difference> differences;
  std::vector<NumberPair> numbers;
  for (const auto& [key, sizes] : ours.sizes) {
    const auto other = theirs.sizes.find(key);
    if (other == theirs.sizes.end() || std::ranges::includes(sizes, other->second) ||
        std::ranges::includes(other->second, sizes))
      continue;
    differences.push_back({key.second});
    numbers.push_back(
        {static_cast<int64_t>(*sizes.rbegin()), static_cast<int64_t>(*other->second.rbegin())});
  }
  result.differsInChar = ours.hasUnsignedChar && theirs.hasUnsignedChar &&
                         *ours.hasUnsignedChar != *theirs.hasUnsignedChar;
  if (result.differsInChar) differences.push_back({"char"});
  result.declarations = differences.size();
  result.differsInShape |= !differences.empty();
  result.differences.insert(result.differences.end(), differences.begin(), differences.end());
  // A size is the surer sign of what a macro was.
  result.numbers.insert(result.numbers.begin(), numbers.begin(), numbers.end());
}

} // namespace

Comparison compareObject(std::string_view object, const LinkedModule& module, size_t unit) {
  Comparison result = Matcher(object, module, unit).run();
  for (const Declarations& ours : readDeclarations(object))
    compareDeclarations(ours, module.declarations[unit], result);
  return result;
}

} // namespace breakpath::debugger
