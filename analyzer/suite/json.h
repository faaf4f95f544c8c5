// What the suite's files need of JSON, beyond LLVM's reader and writer.
#pragma once

#include <llvm/Support/JSON.h>

#include <filesystem>
#include <string>

namespace breakpath::analyzer {

/// Of tests and of reports.
inline constexpr int formatVersion = 1;

/// Bytes as a string in which each is the code point of the same number.
void writeBytes(llvm::json::OStream& json, std::string_view bytes);
std::optional<std::string> readBytes(const llvm::json::Value& value);

/// Text that may not be valid UTF-8, such as a path.
std::string asText(const std::string& text);

/// `what` is "test" or "report". Throws UserError if the file is not an object of a known format.
llvm::json::Object readVersionedObject(const std::filesystem::path& file, std::string_view what);
[[noreturn]] void failAsDamaged(const std::filesystem::path& file, std::string_view what,
                                const std::string& why);

} // namespace breakpath::analyzer
