#include "analyzer/suite/json.h"

#include "support/error.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

/// LLVM's reader recurses, so nesting is bounded before it starts.
bool nestsTooDeep(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= deepest; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      inString = !inString;
    else if (!inString)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  }
  return depth > deepest;
}

template <typename Maybe>
Maybe need(const Fields& fields, llvm::StringRef key, Maybe maybe) {
  if (!maybe)
    failAsDamaged(fields.file, fields.what, fmt::format("`{}` is missing or malformed", key.str()));
  return maybe;
}

} // namespace

void writeBytes(llvm::json::OStream& json, std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\\')
      text += {'\\', c};
    else if (c == '\n')
      text += "\\n";
    else if (c >= ' ' && c <= '~')
      text += c;
    else
      text += fmt::format("\\u{:04x}", static_cast<unsigned char>(c));
  }
  json.rawValue(text + '"');
}

std::optional<std::string> readBytes(const llvm::json::Value& value) {
  const auto text = value.getAsString();
  if (!text) return std::nullopt;
  std::string bytes;
  for (size_t i = 0; i < text->size(); ++i) {
    const auto lead = static_cast<unsigned char>((*text)[i]);
    if (lead > 0xc3) return std::nullopt;
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | ((*text)[++i] & 0x3f));
  }
  return bytes;
}

std::string asText(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

llvm::json::Object parseVersionedObject(std::string_view contents,
                                        const std::filesystem::path& file, std::string_view what) {
  llvm::StringRef text = contents;
  text.consume_front("\xef\xbb\xbf");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw UserError(fmt::format("{} is in UTF-16", file.string()), "save it as UTF-8");
  if (nestsTooDeep(text)) failAsDamaged(file, what, "it nests too deep");
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value) failAsDamaged(file, what, llvm::toString(value.takeError()));
  llvm::json::Object* object = value->getAsObject();
  const auto format = object ? object->getInteger("format") : std::nullopt;
  if (!format) failAsDamaged(file, what, "it has no `format`");
  if (*format != formatVersion)
    throw UserError(fmt::format("{} has format {}, and this version reads format {}", file.string(),
                                *format, formatVersion),
                    "use the version of breakpath that wrote it, or a later one");
  return std::move(*object);
}

void failAsDamaged(const std::filesystem::path& file, std::string_view what,
                   const std::string& why) {
  throw UserError(fmt::format("{} is not a valid {}: {}", file.string(), what, why),
                  "restore it, or write the suite anew with `breakpath run`");
}

bool Fields::truth(llvm::StringRef key) const { return *need(*this, key, object.getBoolean(key)); }

uint64_t Fields::number(llvm::StringRef key) const {
  return *need(*this, key, need(*this, key, object.get(key))->getAsUINT64());
}

std::string Fields::text(llvm::StringRef key) const {
  return need(*this, key, object.getString(key))->str();
}

std::string Fields::bytes(llvm::StringRef key) const {
  return *need(*this, key, readBytes(*need(*this, key, object.get(key))));
}

std::vector<std::string> Fields::list(llvm::StringRef key) const {
  std::vector<std::string> items;
  for (const llvm::json::Value& item : *need(*this, key, object.getArray(key)))
    items.push_back(*need(*this, key, readBytes(item)));
  return items;
}

Fields Fields::child(llvm::StringRef key) const {
  return {*need(*this, key, object.getObject(key)), file, what};
}

std::vector<Fields> Fields::objects(llvm::StringRef key) const {
  std::vector<Fields> items;
  for (const llvm::json::Value& item : *need(*this, key, object.getArray(key)))
    items.push_back({*need(*this, key, item.getAsObject()), file, what});
  return items;
}

} // namespace breakpath::analyzer
