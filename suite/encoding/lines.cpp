#include "suite/encoding/lines.h"

#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <fmt/core.h>

namespace breakpath::suite {

std::string withPlainLineEnds(std::string_view text) {
  text = withoutByteOrderMark(text);
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  plain += text;
  return plain;
}

std::vector<std::string_view> fieldsOf(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (size_t at = 0; (at = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(at + 1))
    fields.push_back(text.substr(0, at));
  fields.push_back(text);
  return fields;
}

bool readEscaped(std::string_view text, std::string& bytes) {
  std::optional<std::string> plain = unescapeBytes(text);
  if (plain) bytes = std::move(*plain);
  return plain.has_value();
}

std::string shortHash(std::string_view bytes) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(llvm::arrayRefFromStringRef(bytes)));
}

} // namespace breakpath::suite
