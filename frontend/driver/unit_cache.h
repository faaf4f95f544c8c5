// Lowered units on disk, so that a second run parses only what has changed.
#pragma once

#include "frontend/cache/disk_cache.h"
#include "frontend/cache/observed_files.h"
#include "frontend/lowering/link.h"
#include "frontend/parse.h"

namespace breakpath::frontend {

/// Safe on several threads at once.
class UnitCache {
public:
  explicit UnitCache(std::filesystem::path folder) : entries_(std::move(folder)) {}

  std::optional<LoweredUnit> find(const SourceUnit& unit);
  void store(const SourceUnit& unit, const Observations& observations,
             const LoweredUnit& lowered) const;

private:
  DiskCache entries_;
  PresentFiles files_;
};

} // namespace breakpath::frontend
