#include "analyzer/suite/records.h"

#include "support/error.h"
#include "support/size.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using llvm::StringRef;
using Lines = std::vector<std::string>;

constexpr unsigned version = 1;

Lines writeAnswers(const Suite& suite) {
  Lines lines;
  for (const auto& [key, record] : suite.answers)
    lines.push_back(llvm::toHex(key, true) + ' ' + llvm::toHex(record, true));
  return lines;
}

bool readAnswer(std::string_view line, Suite& suite) {
  const auto [keyDigits, recordDigits] = StringRef(line).split(' ');
  std::string key;
  std::string record;
  if (!llvm::tryGetFromHex(keyDigits, key) || !llvm::tryGetFromHex(recordDigits, record))
    return false;
  suite.answers[key] = std::move(record);
  return true;
}

Lines writeInputs(const Suite& suite) {
  Lines lines;
  for (const Assignment& input : suite.mergedInputs) {
    std::string& line = lines.emplace_back("input");
    for (const auto& [name, value] : input)
      line += fmt::format("\t{}={}", escapeBytes(name), value);
  }
  return lines;
}

bool readInput(std::string_view line, Suite& suite) {
  Assignment input;
  for (const StringRef item : llvm::drop_begin(llvm::split(line, '\t'))) {
    const auto [escaped, digits] = item.rsplit('=');
    const std::optional<std::string> name = unescapeBytes(escaped);
    if (!name || digits.getAsInteger(10, input[*name])) return false;
  }
  suite.mergedInputs.insert(std::move(input));
  return true;
}

Lines writeBehaviours(const Suite& suite) {
  Lines lines;
  for (const auto& [test, behaviour] : suite.behaviours)
    lines.push_back(fmt::format("{}\t{}\t{}", test, behaviour.ending, behaviour.outputHash));
  return lines;
}

bool readBehaviour(std::string_view line, Suite& suite) {
  llvm::SmallVector<StringRef, 3> fields;
  StringRef(line).split(fields, '\t');
  if (fields.size() != 3) return false;
  suite.behaviours[fields[0].str()] = {fields[1].str(), fields[2].str()};
  return true;
}

std::string checksumOf(std::string_view line) { return shortHash(line).substr(0, 8); }

} // namespace

const std::array<RecordFile, 3> recordFiles{{{"answers", writeAnswers, readAnswer},
                                             {"merged-inputs", writeInputs, readInput},
                                             {"behaviours", writeBehaviours, readBehaviour}}};

std::string RecordFile::path() const { return fmt::format("records/{}.txt", name); }

std::string RecordFile::format(const Suite& suite) const {
  std::string text = fmt::format("breakpath {} {}\n", name, version);
  for (const std::string& line : write(suite))
    text += fmt::format("{} {}\n", line, checksumOf(line));
  return text;
}

void RecordFile::parse(std::string_view text, const std::filesystem::path& file, Suite& suite,
                       const Warn& warn) const {
  auto [header, body] = StringRef(text).split('\n');
  unsigned found = 0;
  if (!header.consume_front(fmt::format("breakpath {} ", name)) ||
      header.rtrim().getAsInteger(10, found))
    return warn(fmt::format("{} is damaged, and was not used", file.string()));
  if (found != version)
    throw UserError(fmt::format("{} has format {}, and this version reads format {}", file.string(),
                                found, version),
                    "use the version of breakpath that wrote it, or a later one");
  size_t damaged = 0;
  for (const StringRef line : llvm::split(body, '\n')) {
    const auto [record, checksum] = line.rtrim('\r').rsplit(' ');
    damaged += !record.empty() && !(checksum == checksumOf(record) && read(record, suite));
  }
  if (damaged > 0)
    warn(fmt::format("{} has {}; the rest was used", file.string(),
                     counted(damaged, "damaged line")));
}

std::string shortHash(std::string_view bytes) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(llvm::arrayRefFromStringRef(bytes)));
}

} // namespace breakpath::analyzer
