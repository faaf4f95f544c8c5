// SARIF 2.1.0, for code scanning. A rule is a kind of bug.
#include "report/formats.h"
#include "report/text/diagnostic.h"
#include "suite/remedies.h"
#include "support/text.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using suite::Finding;
using suite::Location;

constexpr const char* rootName = "SRCROOT";
constexpr const char* schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                               "schemas/sarif-schema-2.1.0.json";

struct Rule {
  std::string_view kind;
  const char* title;
  /// From 0 to 10, as code scanning ranks its alerts.
  const char* severity;
};

constexpr auto knownRules = std::to_array<Rule>({
    {"out-of-bounds-read", "Read outside an object", "7.5"},
    {"out-of-bounds-write", "Write outside an object", "9.0"},
    {"null-dereference", "Use of a null pointer", "5.5"},
    {"use-after-free", "Use of a heap block after it was freed", "9.0"},
    {"use-after-return", "Use of a local variable after its life has ended", "8.0"},
    {"double-free", "Heap block freed twice", "9.0"},
    {"invalid-free", "Release of something that is not a heap block of that kind", "8.0"},
    {"division-by-zero", "Division by zero", "5.5"},
    {"division-overflow", "Division of the least integer by -1", "5.5"},
    {"oversized-limit", "Size limit that is larger than its buffer", "7.5"},
    {"assertion", "Assertion that input can make fail", "5.5"},
    {"abort", "Call of abort that input can reach", "5.5"},
    {"crash", "Fatal signal", "7.0"},
    {"infinite-loop", "Loop that never ends", "5.5"},
    {"signed-overflow", "Overflow of a signed integer", "6.0"},
    {"shift", "Shift that is undefined", "5.0"},
    {"leak", "Heap block that is never freed", "4.0"},
    {"uninitialized-read", "Use of a value that nothing has initialised", "6.5"},
    {"overlapping-copy", "Copy between blocks that overlap", "5.5"},
    {"format-string", "Format that input chooses, or that lacks arguments", "9.0"},
    {"precondition", "Broken precondition of the C++ library", "7.5"},
});

/// Braces would be placeholders, and "[a](b)" a link.
Value messageOf(const std::string& text) {
  std::string escaped;
  for (const char c : forTerminal(text)) {
    if (c == '(' && escaped.ends_with(']')) escaped += ' ';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return Object{{"text", escaped}};
}

std::string asUriPath(std::string_view path) {
  std::string uri;
  for (const char c : path)
    if (std::isalnum(static_cast<unsigned char>(c)) ||
        std::string_view("/-._~").find(c) != std::string_view::npos)
      uri += c;
    else
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return uri;
}

std::string tagOf(int cwe) { return fmt::format("external/cwe/cwe-{:03}", cwe); }

Value describeRule(const std::string& kind, const std::set<int>& weaknesses) {
  const auto* known = std::ranges::find(knownRules, kind, &Rule::kind);
  const std::string title = known == knownRules.end() ? kind : known->title;
  Array tags{"security"};
  for (const int cwe : weaknesses) tags.push_back(tagOf(cwe));
  return Object{
      {"id", forTerminal(kind)},
      {"shortDescription", messageOf(title)},
      {"fullDescription",
       messageOf(title + ". It was seen in the real process, with the input of the finding.")},
      {"help", messageOf("`breakpath replay TEST PROGRAM` runs the finding's input on any build, "
                         "and `breakpath step --test TEST PROGRAM` stops at its line.")},
      {"defaultConfiguration", Object{{"level", "error"}}},
      {"properties",
       Object{{"tags", std::move(tags)},
              {"precision", "very-high"},
              {"security-severity", known == knownRules.end() ? "5.5" : known->severity}}}};
}

class Writer {
public:
  explicit Writer(const LoadedSuite& loaded) : loaded_(loaded), results_(loaded.suite.results) {
    for (const Finding& bug : results_.bugs)
      weaknesses_[std::string(nameOf(bug.kind))].insert(bug.cwe);
  }

  Value run() const {
    Array rules;
    for (const auto& [kind, weaknesses] : weaknesses_)
      rules.push_back(describeRule(kind, weaknesses));
    Array results;
    for (const Finding& bug : results_.bugs) results.push_back(resultOf(bug));
    Object driver{
        {"name", "breakpath"}, {"version", BREAKPATH_VERSION}, {"rules", std::move(rules)}};
    Object root{{"uri", "file://" + asUriPath((loaded_.root / "").string())}};
    return Object{{"tool", Object{{"driver", std::move(driver)}}},
                  {"originalUriBaseIds", Object{{rootName, std::move(root)}}},
                  {"columnKind", "unicodeCodePoints"},
                  {"invocations", Array{invocation()}},
                  {"results", std::move(results)},
                  {"properties", Object{{"complete", results_.isComplete()}}}};
  }

private:
  /// Ours count bytes.
  uint64_t columnOf(const std::string& file, uint32_t line, uint32_t column) const {
    const suite::SourceText* text = loaded_.textOf(file);
    const std::string_view before = text ? text->line(line).substr(0, column - 1) : "";
    if (!llvm::json::isUTF8(before)) return column;
    return column - std::ranges::count_if(before, [](char c) { return (c & 0xc0) == 0x80; });
  }

  Object locationOf(const Location& location, const std::string& message = {}) const {
    Object whole;
    if (!message.empty()) whole["message"] = messageOf(message);
    const auto& [file, begin, end, caret] = location;
    if (file.empty()) return whole;
    const std::optional<std::string> relative = loaded_.belowRoot(file);
    Object artifact{{"uri", relative || !file.starts_with('/') ? asUriPath(relative.value_or(file))
                                                               : "file://" + asUriPath(file)}};
    if (relative) artifact["uriBaseId"] = rootName;
    Object physical{{"artifactLocation", std::move(artifact)}};
    // Code scanning shows a finding at the start of its region, which has to be its own line.
    const ir::Position start = begin.line == caret.line ? begin : caret;
    Object region{{"startLine", start.line}};
    if (start.column > 0) region["startColumn"] = columnOf(file, start.line, start.column);
    if (end >= start && end != begin) {
      region["endLine"] = end.line;
      region["endColumn"] = columnOf(file, end.line, end.column + 1);
    }
    if (start.line > 0) physical["region"] = std::move(region);
    whole["physicalLocation"] = std::move(physical);
    return whole;
  }

  /// It survives lines that move and checkouts in other places. Equal lines are counted.
  std::string fingerprintOf(const Finding& bug) const {
    const auto identityOf = [](const Finding& each) {
      return fmt::format("{}\n{}\n{}\n{}", nameOf(each.kind),
                         std::filesystem::path(each.location.file).filename().string(),
                         each.function(), each.sourceLine);
    };
    const std::string identity = identityOf(bug);
    const auto earlier = std::ranges::count_if(results_.bugs, [&](const Finding& other) {
      return other.sourceLine == bug.sourceLine && identityOf(other) == identity &&
             std::tie(other.location.file, other.location.caret) <
                 std::tie(bug.location.file, bug.location.caret);
    });
    return fmt::format("{}:{}", suite::shortHash(identity), earlier + 1);
  }

  Value codeFlowOf(const Finding& bug) const {
    Array steps;
    for (const Finding::Step& step : bug.path)
      steps.push_back(Object{{"location", locationOf(step.location, step.what)}});
    steps.push_back(
        Object{{"location", locationOf(bug.location, bug.message)}, {"importance", "essential"}});
    return Object{{"threadFlows", Array{Value(Object{{"locations", std::move(steps)}})}}};
  }

  Value stackOf(const Finding& bug) const {
    constexpr size_t mostFrames = 64;
    Array frames;
    for (const Finding::Call& call : bug.stack)
      if (frames.size() < mostFrames)
        frames.push_back(Object{{"location", locationOf(call.location, call.function)}});
    return Object{{"frames", std::move(frames)}};
  }

  bool isFromUpdate() const {
    return results_.statistics.testsKept > 0 || !loaded_.suite.reportData.changes.empty();
  }

  bool isNew(const Finding& bug) const {
    return std::ranges::any_of(loaded_.suite.reportData.changes, [&](const suite::Change& change) {
      return change.kind == "new-bug" && change.detail == nameOf(bug.kind) &&
             change.file == bug.location.file && change.line == bug.location.caret.line;
    });
  }

  Value resultOf(const Finding& bug) const {
    std::string message = bug.message + ". Input:";
    for (const std::string& line : loaded_.inputLinesOf(bug))
      message += (message.ends_with(':') ? " " : "; ") + line;
    const std::string fingerprint = fingerprintOf(bug);
    Object result{
        {"ruleId", llvm::StringRef(nameOf(bug.kind))},
        {"ruleIndex",
         std::distance(weaknesses_.begin(), weaknesses_.find(std::string(nameOf(bug.kind))))},
        {"level", "error"},
        {"message", messageOf(message + '.')},
        {"locations", Array{Value(locationOf(bug.location))}},
        {"codeFlows", Array{codeFlowOf(bug)}},
        {"stacks", Array{stackOf(bug)}},
        {"fingerprints", Object{{"breakpath/v1", fingerprint}}},
        // GitHub matches alerts by the second alone.
        {"partialFingerprints",
         Object{{"breakpath/v1", fingerprint}, {"primaryLocationLineHash", fingerprint}}},
        {"properties", Object{{"tags", Array{tagOf(bug.cwe)}},
                              {"cwe", fmt::format("CWE-{}", bug.cwe)},
                              {"test", forTerminal(bug.test)},
                              {"replay", replayCommandFor(bug.test, loaded_.suite.options)}}}};
    Array suppressions;
    if (bug.isSuppressed())
      suppressions.push_back(Object{{"kind", "external"},
                                    {"status", "accepted"},
                                    {"justification", forTerminal(bug.suppressedBecause)}});
    // If one result has either of these, all must.
    if (results_.openBugs() < results_.bugs.size())
      result["suppressions"] = std::move(suppressions);
    if (isFromUpdate()) result["baselineState"] = isNew(bug) ? "new" : "unchanged";
    Array related;
    for (const auto& [location, what] : bug.notes()) related.push_back(locationOf(location, what));
    if (!related.empty()) result["relatedLocations"] = std::move(related);
    return result;
  }

  /// No results must not pass for no bugs, where the exploration is incomplete.
  Value invocation() const {
    Array notes;
    const auto add = [&](const char* level, const std::string& message,
                         const std::optional<Location>& location) {
      Object note{{"level", level}, {"message", messageOf(message)}};
      if (location) note["locations"] = Array{Value(locationOf(*location))};
      notes.push_back(std::move(note));
    };
    for (const suite::Incompleteness& reason : results_.incompleteBecause)
      add("warning",
          "The exploration is incomplete: " + reason.message + ". " +
              std::string(suite::remedyFor(reason)),
          reason.location);
    return Object{{"executionSuccessful", true}, {"toolExecutionNotifications", std::move(notes)}};
  }

  const LoadedSuite& loaded_;
  const suite::Results& results_;
  /// By kind, in the order of the rules.
  std::map<std::string, std::set<int>> weaknesses_;
};

} // namespace

std::string formatSarif(const LoadedSuite& loaded) {
  const Value log =
      Object{{"$schema", schema}, {"version", "2.1.0"}, {"runs", Array{Writer(loaded).run()}}};
  return llvm::formatv("{0:2}\n", log).str();
}

} // namespace breakpath::report
