#include "interp/models/text.h"

namespace breakpath::interp {

TextReader::TextReader(Path& path, const Value& pointer)
    : path_(path), region_(path, pointer, Access::Read), room_(region_.room()),
      bytesRead_(path.constant(0, 64)) {}

std::optional<Term> TextReader::next(Term reached) {
  if (reached.isFalse()) return std::nullopt;
  if (count_ >= room_) {
    bytesRead_ = reached.choose(bytesRead_.like(count_ + 1), bytesRead_);
    return std::nullopt;
  }
  // A long buffer mostly ends in bytes that no input reaches, and that nothing has written.
  const bool isWorthAsking = count_ >= 128 && (count_ & (count_ - 1)) == 0;
  const bool isFirstGarbage = !readsGarbage_ && region_.isUninitialized(count_);
  if ((isWorthAsking || isFirstGarbage) && !path_.isPossible(reached)) return std::nullopt;
  readsGarbage_ |= isFirstGarbage;
  bytesRead_ = reached.choose(bytesRead_.like(count_ + 1), bytesRead_);
  const Term byte = region_.byte(count_++);
  if (!byte.constant()) path_.state.workAtLastInputUse = path_.state.work;
  return byte;
}

void TextReader::finish() {
  region_.check(bytesRead_, path_.boolean(true));
  if (readsGarbage_) path_.noteUninitialized();
}

Term stringLength(Path& path, const Value& pointer, std::optional<Term> limit) {
  TextReader text(path, pointer);
  Term length = path.constant(0, 64);
  Term goesOn = limit ? *limit > 0 : path.boolean(true);
  while (const auto byte = text.next(goesOn)) {
    goesOn = goesOn && *byte != 0;
    length = goesOn.choose(length.like(text.count()), length);
    if (limit) goesOn = goesOn && *limit > text.count();
  }
  text.finish();
  return length;
}

std::optional<std::string> constantString(Path& path, const Value& pointer) {
  if (pointer.object.kind() == ObjectId::Literal && !pointer.expr) {
    const std::string& literal = path.engine.program.literals[pointer.object.number()];
    if (pointer.bits < literal.size()) return literal.c_str() + pointer.bits;
  }
  TextReader text(path, pointer);
  std::string bytes;
  while (const auto byte = text.next(path.boolean(true))) {
    if (!byte->constant()) return std::nullopt;
    if (*byte->constant() == 0) break;
    bytes += static_cast<char>(*byte->constant());
  }
  text.finish();
  return bytes;
}

} // namespace breakpath::interp
