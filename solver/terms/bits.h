// Arithmetic on words of a given width, held in the low bits of a Bits.
#pragma once

#include "solver/expr.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace breakpath::solver {

using SignedBits = __int128;

constexpr unsigned maxWidth = 128;

constexpr Bits signBit(unsigned width) { return Bits{1} << (width - 1); }

constexpr SignedBits toSigned(Bits value, unsigned width) {
  return static_cast<SignedBits>(value << (maxWidth - width)) >> (maxWidth - width);
}

constexpr Bits magnitude(Bits value, unsigned width) {
  return (value & signBit(width)) != 0 ? -value & lowBits(width) : value;
}

/// How many bits it takes to write `value`.
constexpr unsigned bitLength(Bits value) {
  const auto high = static_cast<uint64_t>(value >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(value));
}

constexpr bool isPowerOfTwo(Bits value) { return value != 0 && (value & (value - 1)) == 0; }

/// The position of the lowest one. `value` must not be zero.
constexpr unsigned lowestOne(Bits value) { return bitLength(value & -value) - 1; }

/// The word that gives 1 when multiplied by `odd`, at any width. Newton's method doubles the
/// number of correct bits in each round.
constexpr Bits inverseOfOdd(Bits odd) {
  Bits inverse = odd;
  for (int round = 0; round < 6; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

template <typename Float>
Float fromBits(Bits bits) {
  Float number;
  std::memcpy(&number, &bits, sizeof number);
  return number;
}

/// A `long double` has 10 bytes, and then padding.
template <typename Float>
Bits toBits(Float number) {
  Bits bits = 0;
  std::memcpy(&bits, &number, std::min<size_t>(sizeof number, 10));
  return bits;
}

constexpr uint64_t mixHash(uint64_t hash, uint64_t value) {
  const Bits product = Bits{hash ^ value ^ 0x2d358dccaa6c78a5} * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

constexpr uint64_t mixBits(uint64_t hash, Bits value) {
  return mixHash(mixHash(hash, static_cast<uint64_t>(value)), static_cast<uint64_t>(value >> 64));
}

} // namespace breakpath::solver
