// Tells a damaged store, which may be removed, from a file of someone else's, which may not.
#pragma once

#include <cstdint>
#include <filesystem>

namespace breakpath::solver {

/// In the header of a store's file.
constexpr uint32_t applicationId = 0x62706174;

/// Whether it has our id, or else the pages of our table with a record whose checksum is right. It
/// needs no SQLite, which cannot open a file whose first page is damaged.
bool wasWrittenAsStore(const std::filesystem::path& file);

} // namespace breakpath::solver
