#include "suite/files/records.h"

#include "suite/encoding/json.h"
#include "suite/source_root.h"
#include "support/size.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

using llvm::StringRef;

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
    lines.push_back(fmt::format("{}\t{}\t{}", test, behaviour.ending, behaviour.outputHash) +
                    (behaviour.output ? '\t' + escapeBytes(*behaviour.output) : ""));
  return lines;
}

bool readBehaviour(std::string_view line, Suite& suite) {
  const auto fields = fieldsOf(line, '\t');
  if (fields.size() != 3 && fields.size() != 4) return false;
  Behaviour behaviour{std::string(fields[1]), std::string(fields[2])};
  if (fields.size() == 4 && !readEscaped(fields[3], behaviour.output.emplace())) return false;
  suite.behaviours[std::string(fields[0])] = std::move(behaviour);
  return true;
}

/// In the order of Purpose.
constexpr std::array<std::string_view, 4> purposeNames{"helpers-branch", "branch",
                                                       "changed-behaviour", "fixed-bug"};

Lines writePurposes(const Suite& suite) {
  Lines lines;
  for (const auto& [test, purpose] : suite.purposes)
    lines.push_back(fmt::format("{}\t{}", test, purposeNames.at(static_cast<size_t>(purpose))));
  return lines;
}

bool readPurpose(std::string_view line, Suite& suite) {
  const auto fields = fieldsOf(line, '\t');
  const auto* name = std::ranges::find(purposeNames, fields.back());
  if (fields.size() != 2 || name == purposeNames.end()) return false;
  suite.keepFor(static_cast<Purpose>(name - purposeNames.begin()), std::string(fields[0]));
  return true;
}

bool readCode(std::string_view line, Suite& suite) { return suite.code.read(line); }

Lines writeOrders(const Suite& suite) {
  Lines lines;
  for (const auto& [test, order] : suite.reportData.orders)
    lines.push_back(fmt::format("{}\t{}", test, order));
  return lines;
}

bool readOrder(std::string_view line, Suite& suite) {
  const auto fields = fieldsOf(line, '\t');
  return fields.size() == 2 && suite.reportData.orders.emplace(fields[0], fields[1]).second;
}

Lines writeChanges(const Suite& suite) {
  Lines lines;
  for (const Change& change : suite.reportData.changes)
    lines.push_back(fmt::format("{}\t{}\t{}\t{}\t{}", change.kind, escapeBytes(change.test),
                                escapeBytes(change.detail), escapeBytes(change.file), change.line));
  return lines;
}

bool readChange(std::string_view line, Suite& suite) {
  const auto fields = fieldsOf(line, '\t');
  Change change{std::string(fields[0])};
  if (fields.size() != 5 || !readEscaped(fields[1], change.test) ||
      !readEscaped(fields[2], change.detail) || !readEscaped(fields[3], change.file) ||
      !readNumber(fields[4], change.line))
    return false;
  suite.reportData.changes.push_back(std::move(change));
  return true;
}

bool readCoverage(std::string_view line, Suite& suite) {
  return suite.reportData.coverage.read(line);
}

template <bool (*read)(std::string_view, Suite&)>
LineReader eachLine(Suite& suite) {
  return [&suite](std::string_view line) { return read(line, suite); };
}

bool hasReportData(const Suite& suite) { return !suite.reportData.isMissing; }

std::string checksumOf(std::string_view line) { return shortHash(line).substr(0, 8); }

} // namespace

const std::array<RecordFile, 9> recordFiles{{
    {"answers", writeAnswers, eachLine<readAnswer>},
    {"merged-inputs", writeInputs, eachLine<readInput>},
    {"behaviours", writeBehaviours, eachLine<readBehaviour>},
    {"purposes", writePurposes, eachLine<readPurpose>,
     [](const Suite& suite) { return !suite.purposes.empty(); }},
    {"functions", [](const Suite& suite) { return suite.code.write(); }, eachLine<readCode>,
     [](const Suite& suite) { return suite.code.setting != 0; }},
    {"coverage", [](const Suite& suite) { return suite.reportData.coverage.write(); },
     eachLine<readCoverage>, hasReportData},
    {"tree", [](const Suite& suite) { return suite.reportData.tree.write(); },
     [](Suite& suite) { return suite.reportData.tree.reader(); }, hasReportData, true},
    {"orders", writeOrders, eachLine<readOrder>,
     [](const Suite& suite) { return !suite.reportData.orders.empty(); }},
    {"changes", writeChanges, eachLine<readChange>,
     [](const Suite& suite) { return !suite.reportData.changes.empty(); }},
}};

std::string RecordFile::path() const { return fmt::format("records/{}.txt", name); }

std::string RecordFile::format(const Suite& suite, const std::filesystem::path& root) const {
  std::string text = fmt::format("breakpath {} {}\n", name, version);
  for (std::string& line : write(suite)) {
    line = withoutRoot(std::move(line), root);
    text += fmt::format("{} {}\n", line, checksumOf(line));
  }
  return text;
}

void RecordFile::parse(std::string_view text, const std::filesystem::path& file, Suite& suite,
                       const Warn& warn) const {
  const std::string plain = withPlainLineEnds(text);
  auto [header, body] = StringRef(plain).split('\n');
  unsigned found = 0;
  if (!header.consume_front(fmt::format("breakpath {} ", name)) ||
      header.rtrim().getAsInteger(10, found))
    return warn(fmt::format("{} is damaged, and was not used", file.string()));
  if (found != version) failAsOtherFormat(file, found, version);
  size_t damaged = 0;
  const LineReader read = reader(suite);
  for (const StringRef line : llvm::split(body, '\n')) {
    const auto [record, checksum] = line.rtrim().rsplit(' ');
    damaged += !record.empty() && !(checksum == checksumOf(record) && read(record));
    if (damaged > 0 && isSequence)
      return warn(fmt::format("{} has a damaged line; those before it were used", file.string()));
  }
  if (damaged > 0)
    warn(fmt::format("{} has {}; the rest was used", file.string(),
                     counted(damaged, "damaged line")));
}

} // namespace breakpath::suite
