// The layout is that of https://sqlite.org/fileformat2.html.
#include "solver/stores/file_signature.h"

#include "solver/stores/record.h"

#include <fstream>

namespace breakpath::solver {
namespace {

constexpr size_t pageSize = 4096;
constexpr size_t pagesRead = 256;

bool hasOurId(std::string_view bytes) {
  constexpr size_t place = 68;
  uint32_t id = 0;
  for (const char byte : bytes.substr(place, sizeof id)) id = id << 8 | static_cast<uint8_t>(byte);
  return id == applicationId;
}

/// The roots of a table and of its index come straight after the first page. An archive that only
/// holds a store has something else there.
bool hasOurRoots(std::string_view bytes) {
  const char table = bytes[pageSize], index = bytes[2 * pageSize];
  return (table == 0x05 || table == 0x0d) && (index == 0x02 || index == 0x0a);
}

bool hasSealedRecord(std::string_view bytes) {
  // A row starts with the types of its columns: no value, a blob of 32 bytes, and another blob.
  constexpr std::string_view types("\0L", 2);
  constexpr size_t keySize = 32, firstBlobType = 12;
  for (size_t at = 0; (at = bytes.find(types, at)) < bytes.size() - pageSize;) {
    at += types.size();
    size_t type = static_cast<uint8_t>(bytes[at++]);
    if (type >= 0x80) type = (type & 0x7f) << 7 | static_cast<uint8_t>(bytes[at++]);
    if (type > firstBlobType && unseal(Key(bytes.substr(at, keySize)),
                                       bytes.substr(at + keySize, (type - firstBlobType) / 2)))
      return true;
  }
  return false;
}

} // namespace

bool wasWrittenAsStore(const std::filesystem::path& file) {
  // What is not read stays zero, and that is a page at least.
  std::string bytes((pagesRead + 1) * pageSize, '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), pagesRead * pageSize);
  return hasOurId(bytes) || (hasOurRoots(bytes) && hasSealedRecord(bytes));
}

} // namespace breakpath::solver
