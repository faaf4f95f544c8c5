// The keys and values that stores hold.
#pragma once

#include "solver/expr.h"

#include <optional>
#include <string>
#include <vector>

namespace breakpath::solver {

/// Part of every key. Raise it when the canonical text, a record's layout, or the number or meaning
/// of an Op changes.
constexpr int encodingVersion = 1;

/// The 32 bytes of a SHA-256 hash.
using Key = std::string;

struct Record {
  Key key;
  std::string value;
};

Key keyFor(std::string_view question, std::string_view canonicalText);

/// Adds a checksum over key and value, so that damage cannot turn one answer into another. It is no
/// defence against someone who may write to the store.
std::string seal(const Key& key, std::string_view value);
std::optional<std::string> unseal(const Key& key, std::string_view sealed);

/// Seven bits to a byte, the low ones first.
inline void appendNumber(std::string& bytes, Bits number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
  bytes.push_back(static_cast<char>(number));
}

std::optional<std::vector<Bits>> readNumbers(std::string_view bytes);

} // namespace breakpath::solver
