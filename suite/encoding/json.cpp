#include "suite/encoding/json.h"

#include "support/error.h"
#include "support/json_nesting.h"
#include "support/text.h"

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

template <typename Maybe>
Maybe need(const Fields& fields, llvm::StringRef key, Maybe maybe) {
  if (!maybe) fields.refuse(key);
  return maybe;
}

std::string quotedBytes(std::string_view bytes) {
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
  return text + '"';
}

} // namespace

std::string formatVersionedObject(unsigned indent,
                                  llvm::function_ref<void(llvm::json::OStream&)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream out(stream, indent);
  out.object([&] {
    out.attribute("format", formatVersion);
    write(out);
  });
  return text + '\n';
}

void writeBytes(llvm::json::OStream& out, llvm::StringRef key, std::string_view bytes) {
  writeRaw(out, key, quotedBytes(bytes));
}

void writeList(llvm::json::OStream& out, llvm::StringRef key,
               const std::vector<std::string>& list) {
  out.attributeArray(key, [&] {
    for (const std::string& item : list) out.rawValue(quotedBytes(item));
  });
}

void writeRaw(llvm::json::OStream& out, llvm::StringRef key, const std::string& text) {
  out.attributeBegin(key);
  out.rawValue(text);
  out.attributeEnd();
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

llvm::json::Object parseObject(std::string_view contents, const std::filesystem::path& file,
                               std::string_view what) {
  const llvm::StringRef text = withoutByteOrderMark(contents);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw UserError(fmt::format("{} is in UTF-16", file.string()), "save it as UTF-8");
  if (nestsTooDeep(text)) failAsDamaged(file, what, "it nests too deep");
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value) failAsDamaged(file, what, llvm::toString(value.takeError()));
  if (!value->getAsObject()) failAsDamaged(file, what, "it has no `format`");
  return std::move(*value->getAsObject());
}

llvm::json::Object parseVersionedObject(std::string_view contents,
                                        const std::filesystem::path& file, std::string_view what) {
  llvm::json::Object object = parseObject(contents, file, what);
  const auto format = object.getInteger("format");
  if (!format) failAsDamaged(file, what, "it has no `format`");
  if (*format != formatVersion) failAsOtherFormat(file, *format, formatVersion);
  return object;
}

CutArray::CutArray(std::string_view text, std::string_view key) {
  std::string_view lastString;
  int64_t depth = 0;
  bool isInArray = false;
  size_t itemStart = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const char c = text[at];
    end = at + 1;
    if (c == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      lastString = text.substr(at + 1, end++ - at - 1);
    }
    const int64_t before = depth;
    depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    if (before <= 1 || depth <= 1) isInArray = c == '[' && depth == 2 && lastString == key;
    if (isInArray && before == 2 && depth == 3) itemStart = at;
    if (isInArray && before == 3 && depth == 2)
      items.push_back(text.substr(itemStart, end - itemStart));
    if (!isInArray || (before <= 2 && depth == 2 && c != ',')) rest += text.substr(at, end - at);
  }
}

void failAsDamaged(const std::filesystem::path& file, std::string_view what,
                   const std::string& why) {
  throw UserError(fmt::format("{} is not a valid {}: {}", file.string(), what, why),
                  "restore it, or write the suite anew with `breakpath run`");
}

void failAsOtherFormat(const std::filesystem::path& file, int64_t found, int64_t known) {
  throw UserError(fmt::format("{} has format {}, and this version reads format {}", file.string(),
                              found, known),
                  "use the version of breakpath that wrote it, or a later one");
}

void Fields::refuse(llvm::StringRef key) const {
  failAsDamaged(file, what, fmt::format("`{}` is missing or malformed", key.str()));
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

} // namespace breakpath::suite
