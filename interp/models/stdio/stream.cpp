#include "interp/models/stdio/stream.h"

#include "interp/models/text/units.h"
#include "interp/semantics/memory/sources.h"

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {

using runtime::Opening;

namespace {

/// Each record of unknown length that a loop reads stacks a formula on the last, and every question
/// gets more expensive. Counting that as work has the search turn to other paths in time.
void countRecord(State& state) {
  constexpr uint64_t workOfTurn = 400'000;
  constexpr uint64_t mostTurns = 16;
  uint64_t turns = 0;
  for (const Cow<Frame>& frame : state.frames)
    if (!frame->function().isLibrary && !frame->loops.empty()) turns += frame->loops.back().turns;
  state.work += workOfTurn * std::min(turns, mostTurns);
}

bool isFollowed(const OwnFile& file, Opening opening, Stream::Use use) {
  // Each read of a number or a line walks all that is left.
  constexpr uint64_t longest = 4096;
  if (use == Stream::Use::Flags) return true;
  if (file.contents() != OwnFile::Known || (opening.flags & Opening::Appends)) return false;
  if (use == Stream::Use::Seeking) return !(opening.flags & Opening::IsPipe);
  return (opening.flags & Opening::Reads) && file.length().greatest() <= longest;
}

} // namespace

std::optional<uint64_t> fileAt(const LibraryCall& call, size_t argument) {
  ExecutionContext& path = call.path;
  const debugger::LibraryAddresses& library = path.image().library;
  for (const auto file : {library.standardInput, library.standardOutput, library.standardError})
    if (call.is(argument, file)) return file.value;
  const Value file = withObject(path, call[argument]);
  if (file.object.kind() != ObjectId::LibraryHeap || file.expr || file.bits != 0)
    return std::nullopt;
  const Extent extent = extentOf(path, file.object);
  return extent.isAlive && extent.capacity >= sizeof(FILE) ? std::optional(extent.address)
                                                           : std::nullopt;
}

std::optional<Stream> Stream::standardInput(ExecutionContext& path, Through through) {
  const uint64_t file = path.image().library.standardInput.value;
  if (openingOf(path, STDIN_FILENO).kind != Opening::None) {
    if (through == Through::File && descriptorOfFile(path, file) != STDIN_FILENO)
      return std::nullopt;
    return ofSource(path, STDIN_FILENO, through == Through::File ? file : 0, Use::Reading);
  }
  if (Note(path, Note::Redirection, STDIN_FILENO).isSet()) return std::nullopt;
  const Inputs& inputs = path.inputs();
  InputState& taken = path.state.input;
  return Stream(path, 0, &inputs.bytes(), inputs.length(), taken.position, taken.endOfFileFlag,
                through);
}

std::optional<Stream> Stream::standardInput(ExecutionContext& path) {
  return standardInput(path, Through::File);
}

std::optional<Stream> Stream::ofSource(ExecutionContext& path, uint64_t descriptor, uint64_t file,
                                       Use use) {
  const Opening opening = openingOf(path, descriptor);
  const std::optional<OwnFile> own = OwnFile::behind(path, opening);
  if (!opening.isInput() && !(own && isFollowed(*own, opening, use))) return std::nullopt;
  // `stdin` may still hold a byte of standard input, or know that it has ended.
  if (file == path.image().library.standardInput.value &&
      (Note(path, Note::Streams, 0, HeldPlace).term().greatest() != 0 ||
       !path.state.input.endOfFileFlag.isFalse()))
    return std::nullopt;
  OpenSource* open = findOpenSource(path, descriptor, file);
  if (!open) return std::nullopt;
  const Through through = file ? Through::File : Through::Descriptor;
  if (!own) {
    const SymbolicString& source = sourceNumbered(path, open->source);
    return Stream(path, open->serial, &source.bytes, path.term(source.length), open->position,
                  open->endOfFileFlag, through);
  }
  Stream stream(path, open->serial, nullptr, own->length(), open->position, open->endOfFileFlag,
                through);
  stream.own_.emplace(*own);
  // While a pipe can still be written, reading past its bytes waits for ever.
  const bool mayWait =
      use == Use::Reading && (opening.flags & Opening::IsPipe) && own->isOpenFor(Opening::Writes);
  if (mayWait && (file || !path.branch(stream.has(0)))) return std::nullopt;
  return stream;
}

std::optional<Stream> Stream::ofFile(const LibraryCall& call, size_t argument, Use use) {
  constexpr uint64_t isWriteOnly = 4;
  ExecutionContext& path = call.path;
  if (call.is(argument, path.image().library.standardInput) &&
      openingOf(path, STDIN_FILENO).kind == Opening::None)
    return standardInput(path);
  const std::optional<uint64_t> file = hasOpenings(path) ? fileAt(call, argument) : std::nullopt;
  const std::optional<uint64_t> descriptor = file ? descriptorOfFile(path, *file) : std::nullopt;
  if (!descriptor ||
      (use == Use::Reading &&
       (loadPlain(path, {}, *file + offsetof(FILE, _flags), sizeof(int)).bits & isWriteOnly)))
    return std::nullopt;
  return ofSource(path, *descriptor, *file, use);
}

std::optional<Stream> Stream::ofDescriptor(const LibraryCall& call, size_t argument, Use use) {
  ExecutionContext& path = call.path;
  if (const auto descriptor = call.integer(argument, 32).constant();
      descriptor && openingOf(path, *descriptor).kind != Opening::None)
    return ofSource(path, *descriptor, 0, use);
  if (!path.branch(call.integer(argument, 32) == STDIN_FILENO)) return std::nullopt;
  std::optional<Stream> stream = standardInput(path, Through::Descriptor);
  if (stream && path.branch(stream->holdsByte()))
    path.abandon(Incompleteness::Unsupported,
                 "a descriptor is used while stdio holds a byte from it");
  return stream;
}

Term Stream::byteAt(uint64_t index) const {
  if (index >= capacity()) return path_.constant(0, 8);
  return (placeOf(ReplacedPlace) == index + 1)
      .choose(note(Replacement).term().resize(8),
              own_ ? own_->byteAt(index) : path_.term((*bytes_)[index]));
}

Term Stream::holdsByte() const {
  const Term place = placeOf(HeldPlace);
  return place != 0 && place == position() + 1;
}

Term Stream::has(uint64_t ahead) const {
  return ahead < capacity() ? position() + ahead < length_ : path_.boolean(false);
}

Term Stream::left() const {
  return has(0).choose(length_ - position(), length_.like(0)).resize(64);
}

std::vector<Term> Stream::peek(uint64_t count) const {
  const uint64_t first = position().least();
  if (first >= capacity() || count == 0) return {};
  count = std::min(count, capacity() - first);
  // The cost is by the byte, so short input gets a path of its own, which goes first.
  constexpr uint64_t veryMany = 32 << 10;
  for (uint64_t most = 64; count > veryMany && most < count; most *= 32)
    if (path_.branch(left() <= most)) count = most;
  std::vector<Term> bytes;
  for (uint64_t at = first; at < std::min(capacity(), position().greatest() + count); ++at) {
    if (bytes.size() > veryMany) path_.endIfCancelled();
    bytes.push_back(byteAt(at));
  }
  return unitsFrom(bytes, position() - first, count);
}

Term Stream::peekCharacter() const {
  const Term end = path_.constant(EOF, 32);
  const std::vector<Term> next = peek(1);
  return next.empty() ? end : has(0).choose(next[0].resize(32), end);
}

std::vector<Cell> Stream::cells() const {
  const Term start = lesserOf(position(), length_.like(length_.greatest()));
  std::vector<Cell> cells;
  for (uint64_t at = firstCell(); at <= length_.greatest(); ++at)
    cells.push_back({byteAt(at), length_ > at, start == at});
  return cells;
}

Term Stream::offset() const {
  return lesserOf(position(), length_).resize(64) + note(SoughtPastEnd).term();
}

void Stream::setPosition(Term position) {
  path_.noteEffect();
  position_ = position.expr();
  if (own_ && position.constant()) return;
  path_.state.input.anyTaken = true;
  path_.state.workAtLastInputUse = path_.state.work;
}

void Stream::forgetPushedByte(Term when) {
  for (const Detail detail : {HeldPlace, ReplacedPlace, Replacement})
    if (const Term old = note(detail).term(); old.greatest() > 0)
      note(detail).set(when.choose(old.like(0), old));
}

void Stream::consume(Term wanted) {
  // Anything past the end is as good as one past it, and that keeps the sum from wrapping.
  const uint64_t beyond = capacity() + 1;
  const Term step = lesserOf(wanted, wanted.like(beyond)).resize(length_.width());
  const Term next = lesserOf(position() + step, step.like(beyond));
  if (through_ == Through::File) endFlag_ = (endFlag() || (step != 0 && next > length_)).expr();
  forgetPushedByte(step != 0);
  if (!step.constant()) countRecord(path_.state);
  setPosition(next);
}

void Stream::moveTo(Term to, Term lookedAhead) {
  const Term stays = to == position();
  const Term holds = (lookedAhead && to < length_) || (stays && holdsByte());
  endFlag_ = (endFlag() || (lookedAhead && to >= length_)).expr();
  forgetPushedByte(!stays);
  note(HeldPlace).set(holds.choose(to + 1, to.like(0)));
  if (!to.constant()) countRecord(path_.state);
  setPosition(to);
}

void Stream::moveToCell(Term index, Term lookedAhead) {
  moveTo(index.resize(length_.width()) + firstCell(), lookedAhead);
}

void Stream::pushBack(Term when, Term byte) {
  const Term here = lesserOf(position(), length_);
  if (path_.branch(when && (holdsByte() || here == 0 || note(SoughtPastEnd).term() != 0)))
    path_.abandon(Incompleteness::Unsupported,
                  "a byte is pushed back, but not right after one was read");
  // After `ungetc(getc(f), f)` all is as before for every input, also for those that had ended.
  const bool stepsBack =
      position().least() > 0 && !path_.isPossible(when != (position() <= length_));
  const Term held = when.choose(here, placeOf(HeldPlace));
  setPosition(stepsBack ? position() - 1 : when.choose(here - 1, position()));
  endFlag_ = (endFlag() && !when).expr();
  note(HeldPlace).set(held);
  const std::vector<Term> own = peek(1);
  if (own.empty() || !path_.isPossible(when && byte != own[0])) return;
  note(ReplacedPlace).set(when.choose(here, placeOf(ReplacedPlace)));
  note(Replacement).set(when.choose(byte, note(Replacement).term().resize(8)));
}

void Stream::close() {
  path_.note({TraceEvent::UsesInput});
  consume(holdsByte().resize(64));
  clearEndFlag();
}

bool Stream::canSeekTo(Term offset) const {
  return !own_ || path_.branch(offset.isNegative() || offset <= length_.resize(64));
}

void Stream::seek(Term offset) {
  if (through_ == Through::Descriptor && path_.branch(endFlag()))
    path_.abandon(Incompleteness::Unsupported, "a descriptor is moved after stdio has met its end");
  const Term length = length_.resize(64);
  note(SoughtPastEnd).set((offset > length).choose(offset - length, offset.like(0)));
  forgetPushedByte(path_.boolean(true));
  clearEndFlag();
  setPosition(lesserOf(offset, offset.like(capacity())).resize(length_.width()));
}

} // namespace breakpath::interp
