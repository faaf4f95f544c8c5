#include "solver/stores/address.h"

#include "solver/stores/backend.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>

namespace breakpath::solver {
namespace {

[[noreturn]] void refuse(const std::string& why) {
  throw UserError("the address of a store " + why,
                  "give a path, or redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE] with %XX for "
                  "special characters in the password");
}

int numberIn(std::string_view text, int base, int greatest, const char* what) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc() || end != text.end() || number < 0 || number > greatest)
    refuse(std::string("has a malformed ") + what);
  return number;
}

std::string percentDecoded(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      result += text[i];
      continue;
    }
    if (i + 2 >= text.size()) refuse("has a malformed escape");
    result += static_cast<char>(numberIn(text.substr(i + 1, 2), 16, 255, "escape"));
    i += 2;
  }
  return result;
}

RedisAddress parseRedis(std::string_view rest) {
  RedisAddress address;
  if (const size_t at = rest.rfind('@'); at != std::string_view::npos) {
    const size_t colon = rest.substr(0, at).find(':');
    const size_t passwordStart = colon == std::string_view::npos ? 0 : colon + 1;
    if (passwordStart != 0) address.user = percentDecoded(rest.substr(0, colon));
    address.password = percentDecoded(rest.substr(passwordStart, at - passwordStart));
    rest.remove_prefix(at + 1);
  }
  if (const size_t slash = rest.find('/'); slash != std::string_view::npos) {
    if (slash + 1 < rest.size())
      address.database = numberIn(rest.substr(slash + 1), 10, 1 << 30, "database number");
    rest = rest.substr(0, slash);
  }
  if (const size_t colon = rest.rfind(':'); colon != std::string_view::npos && rest.back() != ']') {
    address.port = numberIn(rest.substr(colon + 1), 10, 65535, "port");
    rest = rest.substr(0, colon);
  }
  const bool isBracketed = rest.starts_with('[') && rest.ends_with(']');
  address.host = isBracketed ? rest.substr(1, rest.size() - 2) : rest;
  const auto isOfHost = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || (isBracketed && c == ':');
  };
  if (address.host.empty() || !std::ranges::all_of(address.host, isOfHost))
    refuse("has a malformed host");
  return address;
}

} // namespace

std::string storeFileName() { return "constraints-" + std::to_string(fileFormat) + ".sqlite"; }

StoreAddress parseStoreAddress(const std::string& text) {
  constexpr std::string_view scheme = "redis://";
  if (text.empty()) refuse("is empty");
  if (text.starts_with(scheme)) {
    const RedisAddress redis = parseRedis(std::string_view(text).substr(scheme.size()));
    const std::string host =
        redis.host.find(':') == std::string::npos ? redis.host : "[" + redis.host + "]";
    return {std::string(scheme) + host + ":" + std::to_string(redis.port) + "/" +
                std::to_string(redis.database),
            redis};
  }
  if (text.find("://") != std::string::npos || text.starts_with("redis:"))
    refuse("is neither a path nor begins with redis://");
  std::error_code ignored;
  std::filesystem::path file = std::filesystem::absolute(text, ignored);
  if (!file.has_filename() || std::filesystem::is_directory(file, ignored)) file /= storeFileName();
  return {forTerminal(file.string()), std::nullopt, file};
}

} // namespace breakpath::solver
