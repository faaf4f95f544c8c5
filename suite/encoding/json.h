// What the suite's files need of JSON, beyond LLVM's reader and writer.
#pragma once

#include <llvm/Support/JSON.h>

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::suite {

/// Of tests and of reports.
inline constexpr int formatVersion = 1;

/// An object with the format's version and what `write` adds, and a line end.
std::string formatVersionedObject(unsigned indent,
                                  llvm::function_ref<void(llvm::json::OStream&)> write);

/// Bytes as a string in which each is the code point of the same number.
void writeBytes(llvm::json::OStream& out, llvm::StringRef key, std::string_view bytes);
void writeList(llvm::json::OStream& out, llvm::StringRef key, const std::vector<std::string>& list);
/// `text` is JSON already.
void writeRaw(llvm::json::OStream& out, llvm::StringRef key, const std::string& text);
std::optional<std::string> readBytes(const llvm::json::Value& value);

/// Text that may not be valid UTF-8, such as a path.
std::string asText(const std::string& text);

template <typename Items, typename Write>
void writeObjects(llvm::json::OStream& out, llvm::StringRef key, const Items& items, Write write) {
  out.attributeArray(key, [&] {
    for (const auto& item : items) out.object([&] { write(out, item); });
  });
}

/// `what` is such as "test". Throws UserError if the text is not an object.
llvm::json::Object parseObject(std::string_view contents, const std::filesystem::path& file,
                               std::string_view what);
/// The same, and its `format` must be known.
llvm::json::Object parseVersionedObject(std::string_view contents,
                                        const std::filesystem::path& file, std::string_view what);
[[noreturn]] void failAsDamaged(const std::filesystem::path& file, std::string_view what,
                                const std::string& why);
[[noreturn]] void failAsOtherFormat(const std::filesystem::path& file, int64_t found,
                                    int64_t known);

/// LLVM takes kilobytes for each object, so a long array of them is parsed an item at a time. This
/// cuts the objects out of one array of the outermost object, which is left empty in `rest`.
struct CutArray {
  CutArray(std::string_view text, std::string_view key);

  std::string rest;
  /// They point into `text`.
  std::vector<std::string_view> items;
};

/// The members of an object in a file. One that is missing or malformed throws UserError.
struct Fields {
  const llvm::json::Object& object;
  const std::filesystem::path& file;
  std::string_view what;

  bool has(llvm::StringRef key) const { return object.get(key) != nullptr; }
  bool truth(llvm::StringRef key) const;
  uint64_t number(llvm::StringRef key) const;
  std::string text(llvm::StringRef key) const;
  std::string bytes(llvm::StringRef key) const;
  /// Of bytes.
  std::vector<std::string> list(llvm::StringRef key) const;
  Fields child(llvm::StringRef key) const;
  std::vector<Fields> objects(llvm::StringRef key) const;
  [[noreturn]] void refuse(llvm::StringRef key) const;
};

} // namespace breakpath::suite
