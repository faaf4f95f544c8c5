// Mappings, and reading at an offset.
#include "interp/models/library.h"
#include "interp/models/stdio/outlet.h"
#include "interp/semantics/memory/digest.h"
#include "interp/semantics/memory/sources.h"

#include <cerrno>
#include <sys/mman.h>

namespace breakpath::interp {
namespace {

constexpr uint64_t page = debugger::Checkpoint::pageSize;

uint64_t pagesOf(ExecutionContext& path, Term size) {
  constexpr uint64_t mostSizes = 512;
  return path.splitOn(size / page + ((size & (page - 1)) != 0).resize(64), mostSizes,
                      "the size of a mapping");
}

/// The input file, or standard input, that a descriptor leads to.
const SymbolicString* inputAt(LibraryCall& call, size_t argument) {
  ExecutionContext& path = call.path;
  const Term descriptor = call.integer(argument, 32);
  const runtime::Opening opening =
      descriptor.constant() ? openingOf(path, descriptor.least()) : runtime::Opening{};
  if (opening.kind == runtime::Opening::File) return &sourceNumbered(path, opening.source);
  const bool isStandard = opening.kind == runtime::Opening::None && path.branch(descriptor == 0) &&
                          isUntouched(path, 0);
  return isStandard ? &path.inputs().standardInput() : nullptr;
}

std::optional<Value> readAt(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const SymbolicString* source = inputAt(call, 0);
  if (!source) return std::nullopt;
  const Term wanted = call.integer(2, 64);
  const Term offset = call.integer(3, 64);
  if (path.branch(offset.isNegative() || wanted.isNegative() || (offset + wanted).isNegative()))
    return call.setErrorNumber(path.boolean(true), EINVAL), call.result(-1);
  const Term length = path.term(source->length).resize(64);
  const Term count = (offset < length).choose(lesserOf(wanted, length - offset), length.like(0));
  std::vector<Term> bytes;
  bytes.reserve(source->bytes.size());
  for (const Expr byte : source->bytes.all()) bytes.push_back(path.term(byte));
  if (!bytes.empty())
    writeUnits(path, call[1],
               unitsFrom(bytes, offset, std::min<uint64_t>(wanted.greatest(), bytes.size())),
               count);
  path.state.input.anyTaken = true;
  return call.result(count);
}

/// Only the number of pages matters to the process. The runtime maps a copy in just these cases.
std::optional<Value> mapMemory(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term flags = call.integer(3, 32);
  if (path.branch((flags & MAP_ANONYMOUS) != 0)) return std::nullopt;
  const SymbolicString* source = inputAt(call, 4);
  const std::optional<uint64_t> offset = call.integer(5, 64).constant();
  if (!source || !offset || *offset % page != 0 || path.frame().call().callee == ir::none ||
      !path.branch((flags & MAP_FIXED) == 0 &&
                   ((call.integer(2, 32) & PROT_WRITE) == 0 || (flags & MAP_TYPE) == MAP_PRIVATE)))
    return std::nullopt;
  const uint64_t pages = pagesOf(path, call.integer(1, 64));
  if (pages > source->bytes.size() ||
      (pages > 0 &&
       !path.branch(path.term(source->length).resize(64) > *offset + (pages - 1) * page)))
    return std::nullopt;
  path.repeatably([&] {
    for (const Note::Subject subject : {Note::ModelledCall, Note::Unpatchable})
      Note(path, subject).set(Value{1});
  });
  path.state.input.anyTaken = true;
  return std::nullopt;
}

void fillMapping(LibraryCall& call, uint64_t address, uint64_t size) {
  ExecutionContext& path = call.path;
  const SymbolicString& source = *inputAt(call, 4);
  const uint64_t offset = path.evaluate(call[5]);
  for (uint64_t at = offset; at < std::min<uint64_t>(offset + size, source.bytes.size()); ++at) {
    const Term byte =
        (path.term(source.length) > at).choose(path.term(source.bytes[at]), path.constant(0, 8));
    path.state.memory.store(address + at - offset, 1, Value::of(byte.expr()));
  }
}

/// Paths that differ in what is mapped must not merge.
Value noteChangedMappings(LibraryCall& call, const Value& result) {
  State& state = call.path.state;
  Digest digest(state);
  digest.add(state.machineState);
  for (size_t at = 0; at < call.size(); ++at) digest.add(call[at]);
  digest.add(uint64_t{call.path.frame().call().callee});
  state.machineState = static_cast<uint64_t>(digest.finish());
  return result;
}

/// What the pages hold does not matter to it.
std::optional<Value> changeMapping(LibraryCall& call) {
  ExecutionContext& path = call.path;
  std::vector<uint64_t> numbers;
  numbers.reserve(call.size());
  for (size_t at = 0; at < call.size(); ++at)
    numbers.push_back(at == 1 ? pagesOf(path, call.integer(at, 64)) * page
                              : path.concretize(call.integer(at, 64), "a change of a mapping"));
  if (call.function.linkName == "munmap" && numbers[0] % page == 0 && isReal(numbers[0]) &&
      isReal(numbers[1]))
    path.repeatably([&] { path.state.memory.forget(numbers[0], numbers[1]); });
  return std::nullopt;
}

/// A mapping of a file is readable to the end of its last page.
Value boundMapping(LibraryCall& call, const Value& result) {
  ExecutionContext& path = call.path;
  noteChangedMappings(call, result);
  const bool isNew = call.function.linkName != "mremap";
  const auto flags = static_cast<int>(path.evaluate(call[3]));
  if (result.bits == 0 || result.bits == ~uint64_t{0} || (isNew && (flags & MAP_FIXED)))
    return result;
  uint64_t size = path.evaluate(call[isNew ? 1 : 2]);
  if (!isNew || !(flags & MAP_ANONYMOUS)) size = (size + page - 1) & -page;
  const ObjectId mapping = libraryBlock(path, result.bits, size, "a mapping");
  // The block of an earlier mapping may lie there.
  for (Block& block : path.state.objects.edit().blocks)
    if (block.serial == mapping.number()) block.size = {block.capacity = size};
  if (Note(path, Note::ModelledCall).isSet()) fillMapping(call, result.bits, size);
  return Value::startOf(mapping);
}

constexpr LibraryFunction rows[] = {
    {"pread pread64",
     "Reads a block of input.",
     4,
     readAt,
     {{.readsInput = true, .writes = 1, .byteCount = 2}}},
    {"mmap mmap64",
     "The mapping is an object with bounds, and that of input holds input.",
     6,
     mapMemory,
     {{.readsInput = true}},
     Exposure::Reads,
     boundMapping},
    {"mremap", "The mapping is an object with bounds.", 4, nullptr, std::nullopt, Exposure::Reads,
     boundMapping},
    {"munmap mprotect",
     "Keep paths apart that differ in what is mapped.",
     2,
     changeMapping,
     {{.alwaysStops = true}},
     Exposure::None,
     noteChangedMappings},
};

} // namespace

std::span<const LibraryFunction> mappingFunctions() { return rows; }

} // namespace breakpath::interp
