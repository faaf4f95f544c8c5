// Choosing, inspecting and clearing the stores that keep answers between runs.
//
// A store is named by the path of a file, or by redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE].
// No result and no error from here contains the password. Failures are UserErrors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::solver {

/// A file in $XDG_CACHE_HOME or ~/.cache. Nothing if the environment names neither.
std::optional<std::filesystem::path> defaultStorePath();

/// SolverOptions::stores for the values of `--store`. If there are none, those of $BREAKPATH_STORE,
/// with commas between, or else the default store. `none` stands for no store.
std::vector<std::string> chooseStores(const std::vector<std::string>& given);

/// The address as it may be printed or saved, without user and password.
std::string storeName(const std::string& address);

struct StoreStatistics {
  uint64_t records = 0;
  /// The size of the file, or of the keys and values in Redis.
  uint64_t bytes = 0;
};

/// A file that does not exist is an empty store, and is not made.
StoreStatistics inspectStore(const std::string& address);

/// Removes breakpath's records and nothing else. It also mends a damaged file.
void clearStore(const std::string& address);

} // namespace breakpath::solver
