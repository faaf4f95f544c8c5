// Where input comes from: standard input and random numbers. Other streams are read natively.
#include "interp/machine/exposure.h"
#include "interp/models/library.h"
#include "interp/semantics/accesses.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

constexpr unsigned positionBits = Inputs::positionBits;

bool isStandardInput(const LibraryCall& call, size_t index) {
  return call.is(index, call.path.engine.process.library().standardInput);
}

Term positionOf(const Path& path) { return path.term(path.state.input.position); }

/// Whether the byte this far ahead exists.
Term has(const Path& path, uint64_t ahead) {
  const Term length = path.engine.inputs.length();
  return ahead < length.greatest() ? positionOf(path) + ahead < length : path.boolean(false);
}

Term peek(const Path& path, uint64_t ahead) {
  return path.engine.inputs.byteAt(positionOf(path) + ahead);
}

/// Only stdio remembers that it met the end.
enum class Through : bool { Descriptor, Stream };

void consume(Path& path, Term wanted, Through through) {
  InputState& input = path.state.input;
  const Term length = path.engine.inputs.length();
  // Anything past the end is as good as one past it, and that keeps the sum from wrapping.
  const uint64_t beyond = length.greatest() + 1;
  const Term step = lesserOf(wanted, wanted.like(beyond)).resize(positionBits);
  const Term next = lesserOf(positionOf(path) + step, step.like(beyond));
  if (through == Through::Stream)
    input.endOfFileFlag = (path.term(input.endOfFileFlag) || (step != 0 && next > length)).expr();
  input.position = next.expr();
  input.anyTaken = true;
  path.state.workAtLastInputUse = path.state.work;
}

/// Gives the number of bytes read, in 64 bits.
Term readBlock(Path& path, const Value& buffer, Term wanted, Through through) {
  const Term length = path.engine.inputs.length();
  const Term left = has(path, 0).choose(length - positionOf(path), length.like(0)).resize(64);
  const Term count = lesserOf(wanted, left);
  if (count.greatest() > 0) {
    Region target(path, buffer, Access::Write);
    target.check(count, path.boolean(true));
    const uint64_t longest = std::min({wanted.greatest(), length.greatest(), target.room()});
    for (uint64_t i = 0; i < longest; ++i)
      target.storeByteIf(wanted > i && has(path, i), i, peek(path, i));
    // After a short read the buffer holds whatever it held, which differs from build to build.
    if (const Term isFull = has(path, longest - 1); longest > 0 && !isFull.constant())
      path.state.rarities.edit().preferences.push_back(isFull.expr());
  }
  consume(path, wanted, through);
  return count;
}

std::optional<Value> modelRead(LibraryCall& call) {
  if (!call.path.decide(call.integer(0, 32) == 0)) return std::nullopt;
  return call.result(readBlock(call.path, call[1], call.integer(2, 64), Through::Descriptor));
}

std::optional<Value> modelFread(LibraryCall& call) {
  if (!isStandardInput(call, 3)) return std::nullopt;
  const Term size = call.integer(1, 64);
  const Term bytes = readBlock(call.path, call[0], size * call.integer(2, 64), Through::Stream);
  return call.result((size == 0).choose(size, bytes / size));
}

std::optional<Value> modelGetchar(LibraryCall& call) {
  Path& path = call.path;
  const Term result = has(path, 0).choose(peek(path, 0).resize(32), path.constant(EOF, 32));
  consume(path, path.constant(1, 64), Through::Stream);
  return call.result(result);
}

std::optional<Value> modelGetc(LibraryCall& call) {
  return isStandardInput(call, 0) ? modelGetchar(call) : std::nullopt;
}

std::optional<Value> modelFgets(LibraryCall& call) {
  if (!isStandardInput(call, 2)) return std::nullopt;
  Path& path = call.path;
  const Term size = call.integer(1, 32);
  if (path.decide(size.apply(solver::Op::SLessEqual, size.like(0)))) return Value{};
  if (!path.decide(size == 1 || has(path, 0)))
    return consume(path, path.constant(1, 64), Through::Stream), Value{};

  // `asked` counts as if the input had no end, and `stored[i]` says whether byte i is in the line.
  Region target(path, call[0], Access::Write);
  std::vector<Term> stored;
  Term asked = path.constant(0, 64);
  Term written = path.constant(1, 64);
  for (Term inLine = path.boolean(true);;) {
    const uint64_t i = stored.size();
    inLine = inLine && size > i + 1;
    asked = inLine.choose(asked.like(i + 1), asked);
    const Term isStored = inLine && has(path, i);
    if (isStored.isFalse()) break;
    stored.push_back(isStored);
    written = isStored.choose(written.like(i + 2), written);
    inLine = inLine && peek(path, i) != '\n';
  }
  target.check(written, path.boolean(true));
  for (uint64_t i = 0; i <= stored.size() && i < target.room(); ++i) {
    const Term zero = path.constant(0, 8);
    target.storeByteIf(i == 0 ? path.boolean(true) : stored[i - 1], i,
                       i < stored.size() ? stored[i].choose(peek(path, i), zero) : zero);
  }
  consume(path, asked, Through::Stream);
  return call[0];
}

std::optional<Value> modelFeof(LibraryCall& call) {
  if (!isStandardInput(call, 0)) return std::nullopt;
  return call.result(call.path.term(call.path.state.input.endOfFileFlag).resize(32));
}

std::optional<Value> modelFerror(LibraryCall& call) {
  return isStandardInput(call, 0) ? std::optional(call.result(0)) : std::nullopt;
}

std::optional<Value> readsNatively(LibraryCall& call) {
  fixPlaceInStandardInput(call.path, fmt::format("what `{}` reads", call.function.name));
  return std::nullopt;
}

template <unsigned width>
std::optional<Value> randomNumber(LibraryCall& call) {
  return call.result(takeResult(call.path, call.function.linkName, width).resize(32));
}

std::optional<Value> seed(LibraryCall&) { return Value{}; }

constexpr taint::LibraryEffect givesInput{.readsInput = true};
constexpr taint::LibraryEffect fillsFirst{.readsInput = true, .writes = 0, .pointsInto = 0};

constexpr LibraryFunction rows[] = {
    {"read", 3, modelRead, {{.readsInput = true, .writes = 1, .byteCount = 2}}},
    {"fread fread_unlocked", 4, modelFread, {{.readsInput = true, .writes = 0}}},
    {"fgets fgets_unlocked", 3, modelFgets, fillsFirst},
    {"getchar getchar_unlocked", 0, modelGetchar, givesInput},
    {"getc fgetc getc_unlocked fgetc_unlocked _IO_getc", 1, modelGetc, givesInput},
    {"feof feof_unlocked", 1, modelFeof, givesInput},
    {"ferror ferror_unlocked", 1, modelFerror, onlyReads},
    {"scanf __isoc99_scanf vscanf __isoc99_vscanf gets getwchar wscanf __isoc99_wscanf",
     0,
     readsNatively,
     {{.readsInput = true, .writes = 0, .writesRest = true, .pointsInto = 0}}},
    {"rand random lrand48 rand_r", 0, randomNumber<31>, givesInput},
    {"mrand48", 0, randomNumber<32>, givesInput},
    {"srand srandom srand48", 0, seed, onlyReads},
};

} // namespace

std::span<const LibraryFunction> inputFunctions() { return rows; }

} // namespace breakpath::interp
