// The functions of string.h, strings.h and wchar.h that measure and compare.
#include "interp/models/text/characters.h"
#include "interp/models/text/text.h"

namespace breakpath::interp {
namespace {

enum class Compared : uint8_t { Memory, Strings, StringsOfAnyCase };

template <unsigned unit>
std::optional<Value> length(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0], unit));
}

template <unsigned unit>
std::optional<Value> limitedLength(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0], unit, call.integer(1, 64)));
}

Value compare(LibraryCall& call, unsigned unit, Compared compared, Term limit) {
  ExecutionContext& path = call.path;
  if (touchesNothing(path, call[0], limit) || touchesNothing(path, call[1], limit))
    return call.result(0);
  TextReader leftText(path, call[0], unit);
  TextReader rightText(path, call[1], unit);
  // Programs compare whole structs, padding and all.
  leftText.checksUnset = rightText.checksUnset =
      compared != Compared::Memory || path.options().checks.uninitializedRead;
  // The last pair that is looked at decides.
  Term lastLeft = path.constant(0, 8 * unit);
  Term lastRight = lastLeft;
  for (Term goesOn = limit > 0;;) {
    std::optional<Term> left = leftText.next(goesOn);
    std::optional<Term> right = rightText.next(goesOn);
    if (!left || !right) break;
    if (compared == Compared::StringsOfAnyCase)
      left = lowerCase(path, *left), right = lowerCase(path, *right);
    lastLeft = goesOn.choose(*left, lastLeft);
    lastRight = goesOn.choose(*right, lastRight);
    goesOn = goesOn && *left == *right && limit > leftText.count();
    if (compared != Compared::Memory) goesOn = goesOn && (right->constant() ? *right : *left) != 0;
  }
  leftText.finish();
  rightText.finish();
  const Term left = lastLeft.resize(32);
  const Term right = lastRight.resize(32);
  if (unit == narrow) return call.result(left - right);
  const Term sign = left.apply(solver::Op::SLess, right).choose(left.like(-1), left.like(1));
  return call.result((left == right).choose(left.like(0), sign));
}

template <unsigned unit, Compared compared = Compared::Strings>
std::optional<Value> compareWhole(LibraryCall& call) {
  return compare(call, unit, compared, call.path.constant(-1, 64));
}

template <unsigned unit, Compared compared = Compared::Strings>
std::optional<Value> compareStart(LibraryCall& call) {
  call.path.relyOn(call[2]);
  return compare(call, unit, compared, call.integer(2, 64));
}

template <unsigned unit>
std::optional<Value> compareMemory(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term bytes = bytesOf(call.integer(2, 64), unit);
  if (isBetterDoneNatively(path, Value::of(bytes.expr()),
                           {{call[0], Access::Read}, {call[1], Access::Read}}))
    return std::nullopt;
  // It may read all of both, wherever they first differ.
  checkedRegion(path, call[0], bytes, Access::Read);
  checkedRegion(path, call[1], bytes, Access::Read);
  return compareStart<unit, Compared::Memory>(call);
}

std::optional<Value> collate(LibraryCall& call) {
  return isInCLocale(call.path) ? compareWhole<narrow>(call) : std::nullopt;
}

constexpr LibraryFunction rows[] = {
    {"strlen", "No fork.", 1, length<narrow>, onlyReads},
    {"strnlen", "As `strlen`.", 2, limitedLength<narrow>, onlyReads},
    {"wcslen", "As `strlen`.", 1, length<wide>, onlyReads},
    {"wcsnlen", "As `strlen`.", 2, limitedLength<wide>, onlyReads},
    {"strcmp", "The difference of the first bytes that differ.", 2, compareWhole<narrow>,
     onlyReads},
    {"strncmp", "As `strcmp`.", 3, compareStart<narrow>, onlyReads},
    {"strcasecmp", "As `strcmp`.", 2, compareWhole<narrow, Compared::StringsOfAnyCase>, onlyReads},
    {"strncasecmp", "As `strcmp`.", 3, compareStart<narrow, Compared::StringsOfAnyCase>, onlyReads},
    {"strcoll", "As `strcmp`, in the C locale.", 2, collate, onlyReads},
    {"memcmp bcmp",
     "As `strcmp`. Both blocks are checked whole.",
     3,
     compareMemory<narrow>,
     {{.byteCount = 2}}},
    {"wcscmp", "-1, 0 or 1.", 2, compareWhole<wide>, onlyReads},
    {"wcsncmp", "As `wcscmp`.", 3, compareStart<wide>, onlyReads},
    {"wmemcmp", "As `wcscmp`. Both blocks are checked whole.", 3, compareMemory<wide>, onlyReads},
};

} // namespace

std::span<const LibraryFunction> stringFunctions() { return rows; }

} // namespace breakpath::interp
