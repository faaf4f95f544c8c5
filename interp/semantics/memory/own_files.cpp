#include "interp/semantics/memory/own_files.h"

#include "interp/semantics/memory/sources.h"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace breakpath::interp {

using runtime::Opening;

std::optional<OwnFile> OwnFile::behind(ExecutionContext& path, Opening opening) {
  if (opening.kind != Opening::OwnFile) return std::nullopt;
  const OwnFile file(path, opening.source);
  if (opening.flags & Opening::IsPartial) file.degrade(Constant);
  return file.contents() == Native ? std::nullopt : std::optional(file);
}

void OwnFile::degrade(Contents to) const {
  const Contents from = contents();
  if (to <= from) return;
  if (to == Constant) {
    bool isConstant = length().constant().has_value();
    for (uint64_t at = 0; at < length().greatest() && isConstant; ++at)
      isConstant = byteAt(at).constant().has_value();
    if (!isConstant) to = Lost;
  }
  path_.repeatably([&] {
    note(State).set(Value{to});
    if (to == Lost) Note(path_, Note::Unpatchable).set(Value{1});
  });
}

Term OwnFile::byteAt(uint64_t index) const {
  Value byte;
  path_.load(Note::area(Note::OwnFileBytes, number_) + index, 1, byte);
  return path_.term(byte, 8);
}

void OwnFile::write(OpenSource& open, bool appends, std::span<const Term> bytes, Term count) const {
  // Beyond these, formulas cost more than a file that is mostly not read back is worth.
  constexpr uint64_t longest = 1 << 16;
  constexpr uint64_t mostPlaces = 256;
  const Term old = length();
  const Term start = appends ? old : lesserOf(path_.term(open.position), old);
  const uint64_t most = std::min<uint64_t>(count.greatest(), bytes.size());
  const uint64_t spread = start.greatest() - start.least();
  if (start.greatest() + most > longest || spread > mostPlaces) degrade(Constant);
  if (contents() != Known) {
    if (!count.constant() || !std::ranges::all_of(bytes.first(most), [](Term each) {
          return each.constant().has_value();
        }))
      degrade(Lost);
    // The process has bytes that no note has, and paths that differ in them must not merge.
    if (contents() == Constant) path_.native().noteForeignWrite(path_);
    return;
  }
  // In few bits, so that the length is known to stay small.
  const Term size = count.resize(std::max<unsigned>(std::bit_width(most), 1)).resize(old.width());
  for (uint64_t at = start.least(); at < start.greatest() + most; ++at) {
    Term byte = at < old.greatest() ? byteAt(at) : path_.constant(0, 8);
    const uint64_t first = at - std::min(at, start.greatest());
    for (uint64_t index = first; index < most && index + start.least() <= at; ++index)
      byte = (start == at - index && size > index).choose(bytes[index], byte);
    path_.state.memory.store(Note::area(Note::OwnFileBytes, number_) + at, 1,
                             Value::of(byte.expr()));
  }
  // A position past the end stood for the end, which now moves.
  for (OpenSource& each : path_.state.input.openSources)
    if (each.source == open.source) each.position = lesserOf(path_.term(each.position), old).expr();
  const Term end = start + size;
  open.position = end.expr();
  note(Length).set(start.expr() == old.expr() ? end : (end < old).choose(old, end));
}

bool OwnFile::isOpenFor(Opening::Flag flag) const {
  for (int descriptor = 0; descriptor < runtime::maxDescriptors; ++descriptor)
    if (const Opening each = openingOf(path_, descriptor);
        each.kind == Opening::OwnFile && each.source == number_ && (each.flags & flag))
      return true;
  return false;
}

void OwnFile::concretize() const {
  constexpr const char* what =
      "what code without a model takes from a pipe or a file that the program wrote";
  if (contents() == Native) return;
  Term holdsNow = path_.isAsNow(length());
  for (uint64_t at = 0, end = path_.evaluate(length()); at < end; ++at)
    holdsNow = holdsNow && path_.isAsNow(byteAt(at));
  for (const OpenSource& open : path_.state.input.openSources)
    if (open.source == firstOwnSource + number_)
      holdsNow = holdsNow && path_.isAsNow(path_.term(open.position)) &&
                 path_.isAsNow(path_.term(open.endOfFileFlag));
  path_.note({TraceEvent::UsesInput});
  path_.concretizeTo(holdsNow, what);
  if (contents() == Lost)
    path_.markIncomplete(
        Incompleteness::ConcretizedValue,
        "the program looks at a file that it wrote from input, which was not followed");
  degrade(Native);
}

std::optional<uint64_t> descriptorOfFile(ExecutionContext& path, uint64_t address) {
  constexpr uint64_t magic = 0xfbad;
  Value flags, descriptor;
  const auto member = [&](size_t offset, Value& value) {
    return path.load(address + offset, sizeof(int), value) == Memory::Load::Done && !value.expr;
  };
  if (!member(offsetof(FILE, _flags), flags) || flags.bits >> 16 != magic ||
      !member(offsetof(FILE, _fileno), descriptor))
    return std::nullopt;
  return descriptor.bits;
}

void concretizeOwnFiles(ExecutionContext& path, uint64_t numbers) {
  for (; numbers != 0; numbers &= numbers - 1)
    OwnFile(path, std::countr_zero(numbers)).concretize();
}

} // namespace breakpath::interp
