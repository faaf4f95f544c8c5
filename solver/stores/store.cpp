#include "solver/store.h"

#include "solver/stores/backend.h"
#include "support/error.h"
#include "support/files.h"

#include <cstdlib>
#include <sstream>

namespace breakpath::solver {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <typename Action>
auto reportingFailure(const std::string& address, Action action) {
  const StoreAddress parsed = parseStoreAddress(address);
  try {
    return action(parsed);
  } catch (const StoreFailure& failure) {
    throw UserError("the store " + parsed.name + " cannot be used: " + failure.what(),
                    failure.remedy());
  }
}

bool isMissing(const StoreAddress& address) {
  std::error_code error;
  return !address.redis && !std::filesystem::exists(address.file, error) && !error;
}

} // namespace

std::optional<std::filesystem::path> defaultStorePath() {
  const std::filesystem::path path = inCacheFolder(storeFileName());
  return path.empty() ? std::nullopt : std::optional(path);
}

std::vector<std::string> chooseStores(const std::vector<std::string>& given) {
  std::vector<std::string> stores = given;
  if (stores.empty()) {
    std::istringstream list(environment("BREAKPATH_STORE"));
    for (std::string address; std::getline(list, address, ',');) stores.push_back(address);
  }
  if (const auto path = defaultStorePath(); path && stores.empty()) stores.push_back(*path);
  std::erase(stores, "none");
  for (const std::string& address : stores) parseStoreAddress(address);
  return stores;
}

std::string storeName(const std::string& address) { return parseStoreAddress(address).name; }

StoreStatistics inspectStore(const std::string& address) {
  return reportingFailure(address, [](const StoreAddress& parsed) {
    return isMissing(parsed) ? StoreStatistics{} : openStore(parsed, 0)->statistics();
  });
}

void clearStore(const std::string& address) {
  reportingFailure(address, [](const StoreAddress& parsed) {
    if (isMissing(parsed)) return;
    try {
      openStore(parsed, 0)->clear();
    } catch (const StoreFailure& failure) {
      // A file with no recognisable header may be anything, unless it has the name that we give.
      const bool isOurs = failure.kind() == StoreFailure::Kind::Damaged ||
                          (failure.kind() == StoreFailure::Kind::Unrecognised &&
                           parsed.file.filename() == storeFileName());
      if (!isOurs) throw;
      removeFileStore(parsed.file);
    }
  });
}

} // namespace breakpath::solver
