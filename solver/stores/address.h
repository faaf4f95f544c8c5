#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace breakpath::solver {

struct RedisAddress {
  std::string host;
  int port = 6379;
  int database = 0;
  std::string user;
  std::string password;
};

struct StoreAddress {
  /// Fit to be printed.
  std::string name;
  std::optional<RedisAddress> redis;
  std::filesystem::path file;
};

/// The name of the store's file when only its folder is given.
std::string storeFileName();

/// Throws UserError, which never quotes the address: a malformed one may have its password
/// anywhere.
StoreAddress parseStoreAddress(const std::string& text);

} // namespace breakpath::solver
