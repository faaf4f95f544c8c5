// One connection to one store. It belongs to one thread at a time, and throws StoreFailure.
#pragma once

#include "solver/store.h"
#include "solver/stores/address.h"
#include "solver/stores/record.h"

#include <stdexcept>

namespace breakpath::solver {

/// The layout of a store's file. The layout of its records is versioned in their keys.
constexpr int fileFormat = 1;

class StoreFailure : public std::runtime_error {
public:
  enum class Kind { Unavailable, Damaged, Unrecognised };

  StoreFailure(const std::string& cause, Kind kind = Kind::Unavailable)
      : std::runtime_error(cause), kind_(kind) {}

  Kind kind() const { return kind_; }
  const char* remedy() const {
    if (kind_ == Kind::Damaged) return "`breakpath store --clear` starts it afresh";
    return kind_ == Kind::Unrecognised ? "remove the file, or name another with --store"
                                       : "check it, or name another with --store";
  }

private:
  Kind kind_;
};

class Backend {
public:
  virtual ~Backend() = default;
  virtual std::optional<std::string> get(const Key& key) = 0;
  /// Replaces what the keys had.
  virtual void put(std::span<const Record> records) = 0;
  virtual StoreStatistics statistics() = 0;
  virtual void clear() = 0;
};

/// Writing drops the oldest records once the file holds more than `limit` bytes.
std::unique_ptr<Backend> openFileStore(const std::filesystem::path& file, uint64_t limit);
void removeFileStore(const std::filesystem::path& file);
std::unique_ptr<Backend> openRedisStore(const RedisAddress& address);

inline std::unique_ptr<Backend> openStore(const StoreAddress& address, uint64_t fileLimit) {
  return address.redis ? openRedisStore(*address.redis) : openFileStore(address.file, fileLimit);
}

} // namespace breakpath::solver
