#include "interp/models/stdio/formats.h"

#include "interp/semantics/memory/accesses.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

std::span<const ir::Argument> argumentsPassedBy(const Frame& frame, size_t skipped) {
  const std::span all = frame.call().arguments;
  return all.subspan(std::min(skipped, all.size()));
}

} // namespace

std::optional<FormatArguments> FormatArguments::of(const LibraryCall& call, size_t first,
                                                   Passed passed) {
  ExecutionContext& path = call.path;
  if (passed == Passed::Directly)
    return FormatArguments(call, nullptr, first, argumentsPassedBy(path.frame(), first));
  const Value cursor = load(path, call[first], pointerType);
  if (cursor.object.kind() != ObjectId::Arguments) return std::nullopt;
  const auto& frames = path.state.frames;
  const std::optional<size_t> index = path.state.indexOfFrame(cursor.object.number());
  if (!index) return std::nullopt;
  const Frame& owner = *frames[*index];
  const size_t taken = owner.function().parameters.size() + cursor.bits;
  return FormatArguments(call, &owner, cursor.bits, argumentsPassedBy(*frames[*index - 1], taken));
}

const Value& FormatArguments::operator[](size_t index) const {
  return owner_ ? owner_->variadicArguments[first_ + index] : call_[first_ + index];
}

Term FormatArguments::integer(size_t index, unsigned width) const {
  const ir::Type type = passingOf(index).type;
  ExecutionContext& path = call_.path;
  return path.term(addressOf(path, (*this)[index]), type.bits).resize(width, type.isSigned);
}

} // namespace breakpath::interp
