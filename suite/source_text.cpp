#include "suite/source_text.h"

#include "suite/encoding/lines.h"
#include "support/error.h"
#include "support/files.h"

namespace breakpath::suite {

std::optional<SourceText> SourceText::read(const std::string& path) {
  constexpr uint64_t largest = uint64_t{256} << 20;
  // `#line` can name anything, such as a device.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  std::string text;
  try {
    text = withPlainLineEnds(readFile(path, largest));
  } catch (const UserError&) {
    return std::nullopt;
  }
  if (text.ends_with('\n')) text.pop_back();
  SourceText source;
  source.hash_ = shortHash(text);
  for (const std::string_view line : fieldsOf(text, '\n')) source.lines_.emplace_back(line);
  return source;
}

std::string SourceText::lineWithoutBlanks(uint64_t number) const {
  std::string text(line(number));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  return text;
}

} // namespace breakpath::suite
