// Functions of one integer: its magnitude, the order of its bytes, and counts of its bits.
#include "interp/models/library.h"
#include "interp/semantics/context/checks.h"

namespace breakpath::interp {
namespace {

template <Term (*formula)(Term), unsigned width>
std::optional<Value> ofInteger(LibraryCall& call) {
  Value result = call.result(formula(call.integer(0, width)).resize(64));
  result.indeterminate = call[0].indeterminate;
  return result;
}

/// For zero, the processor leaves whatever its register held.
template <Term (*formula)(Term), unsigned width>
std::optional<Value> ofNonZero(LibraryCall& call) {
  if (call.path.branch(call.integer(0, width) == 0)) return Value{.indeterminate = true};
  return ofInteger<formula, width>(call);
}

Term magnitude(Term word) { return word.isNegative().choose(-word, word); }

template <unsigned width>
std::optional<Value> absolute(LibraryCall& call) {
  constexpr Bits least = Bits{1} << (width - 1);
  if (call.path.options().checks.signedOverflow && !call[0].indeterminate)
    checkFatal(call.path, BugKind::SignedOverflow,
               call.integer(0, width) == call.path.constant(least, width),
               "`" + call.function.name + "` of the least number of its type overflows");
  return ofInteger<magnitude, width>(call);
}

Term reversedBytes(Term word) {
  Term reversed = word.extract(0, 8);
  for (unsigned low = 8; low < word.width(); low += 8)
    reversed = reversed.above(word.extract(low, 8));
  return reversed;
}

Term countOfOnes(Term word) {
  if (word.width() == 1) return word;
  const unsigned half = word.width() / 2;
  const Term low = countOfOnes(word.extract(0, half));
  return low.resize(low.width() + 1) +
         countOfOnes(word.extract(half, half)).resize(low.width() + 1);
}

Term parity(Term word) {
  const unsigned half = word.width() / 2;
  return half == 0 ? word : parity(word.extract(0, half) ^ word.extract(half, half));
}

Term leadingZeros(Term word) {
  Term count = word.like(word.width());
  for (unsigned bit = 0; bit < word.width(); ++bit)
    count = word.extract(bit, 1).choose(word.like(word.width() - 1 - bit), count);
  return count;
}

/// Counted from 1, and zero if there is none.
Term firstOne(Term word) {
  Term place = word.like(0);
  for (unsigned bit = word.width(); bit > 0; --bit)
    place = word.extract(bit - 1, 1).choose(word.like(bit), place);
  return place;
}

Term trailingZeros(Term word) { return firstOne(word) - 1; }

Term redundantSignBits(Term word) {
  return leadingZeros(word.isNegative().choose(~word, word)) - 1;
}

constexpr LibraryFunction rows[] = {
    {"abs", "A formula.", 1, absolute<32>, onlyReads},
    {"labs llabs imaxabs", "A formula.", 1, absolute<64>, onlyReads},
    {"htons ntohs __builtin_bswap16", "A formula.", 1, ofInteger<reversedBytes, 16>, onlyReads},
    {"htonl ntohl __builtin_bswap32", "A formula.", 1, ofInteger<reversedBytes, 32>, onlyReads},
    {"__builtin_bswap64", "A formula.", 1, ofInteger<reversedBytes, 64>, onlyReads},
    {"__builtin_popcount", "A formula.", 1, ofInteger<countOfOnes, 32>, onlyReads},
    {"__builtin_popcountl __builtin_popcountll", "A formula.", 1, ofInteger<countOfOnes, 64>,
     onlyReads},
    {"__builtin_parity", "A formula.", 1, ofInteger<parity, 32>, onlyReads},
    {"__builtin_parityl __builtin_parityll", "A formula.", 1, ofInteger<parity, 64>, onlyReads},
    {"ffs __builtin_ffs", "A formula.", 1, ofInteger<firstOne, 32>, onlyReads},
    {"ffsl ffsll __builtin_ffsl __builtin_ffsll", "A formula.", 1, ofInteger<firstOne, 64>,
     onlyReads},
    {"__builtin_clrsb", "A formula.", 1, ofInteger<redundantSignBits, 32>, onlyReads},
    {"__builtin_clrsbl __builtin_clrsbll", "A formula.", 1, ofInteger<redundantSignBits, 64>,
     onlyReads},
    {"__builtin_clz", "Forks on zero, whose result counts as uninitialised.", 1,
     ofNonZero<leadingZeros, 32>, onlyReads},
    {"__builtin_clzl __builtin_clzll", "As `__builtin_clz`.", 1, ofNonZero<leadingZeros, 64>,
     onlyReads},
    {"__builtin_ctz", "As `__builtin_clz`.", 1, ofNonZero<trailingZeros, 32>, onlyReads},
    {"__builtin_ctzl __builtin_ctzll", "As `__builtin_clz`.", 1, ofNonZero<trailingZeros, 64>,
     onlyReads},
};

} // namespace

std::span<const LibraryFunction> bitFunctions() { return rows; }

} // namespace breakpath::interp
