// Reading input from streams. What is no Stream is read natively.
#include "interp/models/stdio/stream.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/models/text/units.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/values/pointers.h"

#include "interp/models/stdio/outlet.h"
#include <cerrno>
#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {
namespace {

constexpr uint64_t bytesBetweenChecks = 4096;

/// A model of a function whose stream has been looked up.
using Reader = std::optional<Value> (*)(LibraryCall& call, Stream& stream);

using enum Stream::Use;

template <Reader reader, size_t argument, Stream::Use use = Reading>
std::optional<Value> onFile(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, argument, use);
  return stream ? reader(call, *stream) : std::nullopt;
}

template <Reader reader>
std::optional<Value> onDescriptor(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofDescriptor(call, 0, Seeking);
  return stream ? reader(call, *stream) : std::nullopt;
}

template <Reader reader>
std::optional<Value> onStandardInput(LibraryCall& call) {
  std::optional<Stream> stream = Stream::standardInput(call.path);
  return stream ? reader(call, *stream) : std::nullopt;
}

/// Gives the number of bytes read, in 64 bits.
Term readBlock(ExecutionContext& path, Stream& stream, const Value& buffer, Term wanted) {
  const Term count = lesserOf(wanted, stream.left());
  noteWriteOfInput(path, buffer, count, wanted, 0);
  if (auto target = checkedRegion(path, buffer, count, Access::Write)) {
    const std::vector<Term> bytes = stream.peek(std::min(wanted.greatest(), target->room()));
    for (uint64_t i = 0; i < bytes.size(); ++i) {
      if (i % bytesBetweenChecks == bytesBetweenChecks - 1) path.endIfCancelled();
      target->storeIf(wanted > i && stream.has(i), i, bytes[i]);
    }
  }
  stream.consume(wanted);
  return count;
}

std::optional<Value> readBytes(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofDescriptor(call, 0);
  if (!stream) return std::nullopt;
  return call.result(readBlock(call.path, *stream, call[1], call.integer(2, 64)));
}

std::optional<Value> readItems(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, 3);
  const Term size = call.integer(1, 64);
  const Term wanted = size * call.integer(2, 64);
  if (!stream) return std::nullopt;
  const Term bytes = readBlock(call.path, *stream, call[0], wanted);
  return call.result((size == 0).choose(size, bytes / size));
}

std::optional<Value> readCharacter(LibraryCall& call, Stream& stream) {
  const Term result = stream.peekCharacter();
  stream.consume(call.path.constant(1, 64));
  return call.result(result);
}

std::optional<Value> unreadCharacter(LibraryCall& call, Stream& stream) {
  const Term character = call.integer(0, 32);
  const Term isByte = character != character.like(EOF);
  stream.pushBack(isByte, character.resize(8));
  return call.result(isByte.choose(character & 0xff, character));
}

enum class Delimiter : bool { Dropped, Kept };

struct Line {
  /// Terminated.
  Text text;
  /// How many bytes are read for it, as if the input had no end.
  Term asked;
};

Line nextLine(ExecutionContext& path, const Stream& stream, Term delimiter, Delimiter treatment,
              Term limit) {
  std::vector<Term> bytes = stream.peek(limit.greatest());
  Term length = counterUpTo(path, bytes.size() + 1);
  Term asked = length;
  Term inLine = path.boolean(true);
  for (uint64_t i = 0;; ++i) {
    if (i % bytesBetweenChecks == bytesBetweenChecks - 1) path.endIfCancelled();
    inLine = inLine && limit > i;
    asked = inLine.choose(asked.like(i + 1), asked);
    if (i == bytes.size() || inLine.isFalse()) break;
    const Term goesOn = inLine && bytes[i] != delimiter;
    const Term isStored = (treatment == Delimiter::Kept ? inLine : goesOn) && stream.has(i);
    length = isStored.choose(length.like(i + 1), length);
    bytes[i] = isStored.choose(bytes[i], delimiter.like(0));
    inLine = goesOn;
  }
  bytes.resize(std::min(bytes.size(), length.greatest()), delimiter);
  bytes.push_back(delimiter.like(0));
  return {{std::move(bytes), length.resize(64)}, asked.resize(64)};
}

Value storeLine(LibraryCall& call, Stream& stream, Delimiter treatment, Term limit) {
  ExecutionContext& path = call.path;
  if (!path.branch(limit == 0 || stream.has(0))) return stream.consume(limit.like(1)), Value{};
  const Line line = nextLine(path, stream, path.constant('\n', 8), treatment, limit);
  noteWriteOfInput(path, call[0], line.text.length + 1,
                   treatment == Delimiter::Kept ? std::optional(limit) : std::nullopt);
  writeUnits(path, call[0], line.text.units, line.text.length + 1);
  stream.consume(line.asked);
  return call[0];
}

std::optional<Value> readLimitedLine(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, 2);
  const Term size = call.integer(1, 32);
  if (call.path.branch(size.apply(solver::Op::SLessEqual, size.like(0)))) return Value{};
  if (!stream) return std::nullopt;
  return storeLine(call, *stream, Delimiter::Kept, (size - 1).resize(64));
}

std::optional<Value> readWholeLine(LibraryCall& call, Stream& stream) {
  return storeLine(call, stream, Delimiter::Dropped, call.path.constant(-1, 64));
}

/// As the runtime's `getdelim`, which allocates once, what glibc's would have come to.
template <bool takesDelimiter>
std::optional<Value> readGrowingLine(LibraryCall& call, Stream& stream) {
  constexpr ir::Type sizeType{ir::Type::Integer, 64};
  constexpr uint64_t firstSize = 120;
  ExecutionContext& path = call.path;
  if (isNull(path, call[0]) || isNull(path, call[1]))
    return call.setErrorNumber(path.boolean(true), EINVAL), call.result(-1);
  Region holder = pointerHolder(path, call[0]);
  Value buffer = load(path, holder.pointer(), pointerType);
  const Value oldSize = isNull(path, buffer) ? Value{} : load(path, call[1], sizeType);
  path.relyOn(oldSize);
  Term size = path.term(oldSize, 64);
  bool grows = path.branch(size == 0);
  if (grows) buffer = {}, size = size.like(firstSize);

  const Term delimiter = takesDelimiter ? call.integer(2, 8) : path.constant('\n', 8);
  const Line line = nextLine(path, stream, delimiter, Delimiter::Kept, size.like(-1));
  const Term length = line.text.length;
  for (; path.branch(length >= size); grows = true) size = size * 2;
  if (grows) {
    prepareToSynchronize(path);
    auto sizeHolder = checkedRegion(path, call[1], size.like(sizeOf(sizeType)), Access::Write);
    const std::optional<Value> grown = reallocateBlock(call, buffer, size);
    if (!grown) return std::nullopt;
    buffer = *grown;
    holder.store(0, sizeOf(pointerType), buffer);
    sizeHolder->storeIf(path.boolean(true), 0, size);
  }
  writeUnits(path, buffer, line.text.units, (length == 0).choose(length, length + 1));
  stream.consume(line.asked);
  return call.result((length == 0).choose(length.like(-1), length));
}

Term targetOfSeek(const LibraryCall& call, const Stream& stream) {
  const Term whence = call.integer(2, 32);
  const Term origin =
      (whence == SEEK_SET)
          .choose(call.path.constant(0, 64),
                  (whence == SEEK_CUR).choose(stream.offset(), stream.length().resize(64)));
  return origin + call.integer(1, 64);
}

/// False if there is no such offset.
bool seek(LibraryCall& call, Stream& stream, Term target) {
  if (call.path.branch(call.integer(2, 32) > SEEK_END || target.isNegative()))
    return call.setErrorNumber(call.path.boolean(true), EINVAL), false;
  stream.seek(target);
  return true;
}

std::optional<Value> seekFile(LibraryCall& call, Stream& stream) {
  const Term target = targetOfSeek(call, stream);
  if (!stream.canSeekTo(target)) return std::nullopt;
  return call.result(seek(call, stream, target) ? 0 : -1);
}

std::optional<Value> seekDescriptor(LibraryCall& call, Stream& stream) {
  if (call.path.branch(call.integer(2, 32) > SEEK_END))
    call.path.abandon(Incompleteness::Unsupported, "`lseek` looks for holes in the input");
  const Term target = targetOfSeek(call, stream);
  if (!stream.canSeekTo(target)) return std::nullopt;
  return call.result(seek(call, stream, target) ? target : target.like(-1));
}

std::optional<Value> rewindFile(LibraryCall& call, Stream& stream) {
  return stream.seek(call.path.constant(0, 64)), Value{};
}

std::optional<Value> tell(LibraryCall& call, Stream& stream) {
  return call.result(stream.offset());
}

std::optional<Value> hasEnded(LibraryCall& call, Stream& stream) {
  return call.result(stream.endFlag().resize(32));
}

std::optional<Value> hasFailed(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const debugger::Address output = path.image().library.standardOutput;
  // Only native code can make a write to it fail, and then the flag is in the checkpoint.
  if (Value flags;
      call.is(0, output) && isUntouched(path, STDOUT_FILENO) &&
      path.load(output.value + offsetof(FILE, _flags), sizeof(int), flags) == Memory::Load::Done)
    return call.result((flags.bits & _IO_ERR_SEEN) != 0);
  return Stream::ofFile(call, 0, Flags) ? std::optional(call.result(0)) : std::nullopt;
}

std::optional<Value> clearFlags(LibraryCall&, Stream& stream) {
  return stream.clearEndFlag(), Value{};
}

constexpr taint::LibraryEffect fillsFirst{.readsInput = true, .writes = 0, .pointsInto = 0};
constexpr taint::LibraryEffect growsFirst{
    .readsInput = true, .writes = 0, .writesRest = true, .allocates = true};

constexpr LibraryFunction rows[] = {
    {"read", "Reads a block.", 3, readBytes, {{.readsInput = true, .writes = 1, .byteCount = 2}}},
    {"fread fread_unlocked", "Reads a block.", 4, readItems, {{.readsInput = true, .writes = 0}}},
    {"fgets fgets_unlocked", "Forks on whether the input has ended.", 3, readLimitedLine,
     fillsFirst},
    {"gets", "As `fgets`, with no limit.", 1, onStandardInput<readWholeLine>, fillsFirst},
    {"getline", "Forks on how often the buffer doubles.", 3, onFile<readGrowingLine<false>, 2>,
     growsFirst},
    {"getdelim", "As `getline`.", 4, onFile<readGrowingLine<true>, 3>, growsFirst},
    {"getchar getchar_unlocked", "A byte or `EOF`, with no fork.", 0,
     onStandardInput<readCharacter>, givesInput},
    {"getc fgetc getc_unlocked fgetc_unlocked _IO_getc", "As `getchar`.", 1,
     onFile<readCharacter, 0>, givesInput},
    {"ungetc", "Any one byte, after one was read.", 2, onFile<unreadCharacter, 1>, givesInput},
    {"feof feof_unlocked", "Whether a read met the end.", 1, onFile<hasEnded, 0, Flags>,
     givesInput},
    {"ferror ferror_unlocked", "Reading input never fails, nor does writing to `stdout`.", 1,
     hasFailed, onlyReads},
    {"clearerr clearerr_unlocked", "Clears what `feof` tells.", 1, onFile<clearFlags, 0, Flags>,
     givesInput},
    {"fseek fseeko fseeko64", "To any offset, also past the end.", 3, onFile<seekFile, 0, Seeking>,
     givesInput},
    {"lseek lseek64", "As `fseek`.", 3, onDescriptor<seekDescriptor>, givesInput},
    {"rewind", "As `fseek`.", 1, onFile<rewindFile, 0, Seeking>, givesInput},
    {"ftell ftello ftello64", "The offset, which may depend on input.", 1, onFile<tell, 0, Seeking>,
     givesInput},
};

} // namespace

std::span<const LibraryFunction> inputFunctions() { return rows; }

} // namespace breakpath::interp
