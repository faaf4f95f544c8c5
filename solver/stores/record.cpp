#include "solver/stores/record.h"

// The EVP interface would read OpenSSL's configuration and load its providers, which takes longer
// than a small analysis spends in the solver.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

namespace breakpath::solver {
namespace {

constexpr size_t checksumSize = 8;

std::string sha256(std::string_view first, std::string_view second) {
  SHA256_CTX state;
  SHA256_Init(&state);
  SHA256_Update(&state, first.data(), first.size());
  SHA256_Update(&state, second.data(), second.size());
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256_Final(reinterpret_cast<unsigned char*>(digest.data()), &state);
  return digest;
}

} // namespace

Key keyFor(std::string_view question, std::string_view canonicalText) {
  return sha256("breakpath " + std::to_string(encodingVersion) + " " + std::string(question) + "\n",
                canonicalText);
}

std::string seal(const Key& key, std::string_view value) {
  return sha256(key, value).substr(0, checksumSize).append(value);
}

std::optional<std::string> unseal(const Key& key, std::string_view sealed) {
  if (sealed.size() < checksumSize || seal(key, sealed.substr(checksumSize)) != sealed)
    return std::nullopt;
  return std::string(sealed.substr(checksumSize));
}

std::optional<std::vector<Bits>> readNumbers(std::string_view bytes) {
  std::vector<Bits> numbers;
  unsigned shift = 0;
  for (const char byte : bytes) {
    if (shift == 0) numbers.push_back(0);
    if (shift >= 128) return std::nullopt;
    numbers.back() |= static_cast<Bits>(byte & 0x7f) << shift;
    shift = (byte & 0x80) != 0 ? shift + 7 : 0;
  }
  return shift == 0 ? std::optional(std::move(numbers)) : std::nullopt;
}

} // namespace breakpath::solver
