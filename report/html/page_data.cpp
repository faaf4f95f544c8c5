#include "report/html/page_data.h"

#include "report/formats.h"
#include "report/text/diagnostic.h"
#include "report/text/functions.h"
#include "report/text/verdict.h"
#include "suite/remedies.h"
#include "support/size.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>

#include <algorithm>

#include <fmt/format.h>

namespace breakpath::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::OStream;
using llvm::json::Value;
using suite::Coverage;
using suite::Finding;
using suite::Location;
using suite::Tree;

constexpr size_t mostFrames = 64;
constexpr size_t longestPreview = 96;

/// Tabs stay tabs.
std::string shownSource(std::string_view line) {
  std::string shown;
  for (const std::string_view piece : suite::fieldsOf(line, '\t'))
    shown += forTerminal(piece) + '\t';
  shown.pop_back();
  return shown;
}

/// How many of JavaScript's characters the first bytes of a line are shown as.
size_t shownLength(std::string_view line, size_t bytes) {
  size_t length = 0;
  for (const char c : shownSource(line.substr(0, bytes)))
    length += ((c & 0xc0) != 0x80) + ((c & 0xf8) == 0xf0);
  return length;
}

/// On one line. What a path leaves unread is zeros, and many of them.
std::string previewOf(const std::vector<std::string>& lines) {
  constexpr size_t escapeLength = 4;
  const auto isZero = [](std::string_view text) {
    return text.starts_with("\\x00") || text.starts_with("\\000");
  };
  std::string text;
  for (const std::string& line : lines) {
    if (!text.empty()) text += "; ";
    for (std::string_view rest = line; !rest.empty();) {
      if (text.size() > longestPreview) return forTerminal(text) + "…";
      size_t zeros = 0;
      while (isZero(rest.substr(zeros * escapeLength))) ++zeros;
      const bool isNumeric =
          rest.starts_with('\\') && rest.substr(1, 1).find_first_of("x0123") == 0;
      const size_t length = zeros > 0                ? zeros * escapeLength
                            : isNumeric              ? escapeLength
                            : rest.starts_with('\\') ? 2
                                                     : 1;
      text += zeros > 3 ? fmt::format("‹{} zeros›", zeros) : std::string(rest.substr(0, length));
      rest.remove_prefix(std::min(length, rest.size()));
    }
  }
  return text;
}

/// The preview, and on the lines below it what it stands for, unless that is the same.
std::string shownInput(const suite::Test& test, const suite::RunOptions& options) {
  const std::vector<std::string> lines =
      inputLines(test.input, options, test.outcome.bug.has_value());
  const std::string preview = previewOf(lines);
  return preview == fmt::format("{}", fmt::join(lines, "; "))
             ? preview
             : fmt::format("{}\n{}", preview, fmt::join(lines, "\n"));
}

std::string outcomeOf(const suite::Test& test) {
  return test.outcome.exitStatus ? std::to_string(*test.outcome.exitStatus) : "";
}

Array reasonsOf(const Tree::Step& step) {
  Array reasons;
  for (const std::string_view line : suite::fieldsOf(step.because, '\n'))
    if (!line.empty()) reasons.push_back(forTerminal(line));
  return reasons;
}

template <typename Write>
std::string jsonOf(Write write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  OStream out(stream);
  write(out);
  return text;
}

class Writer {
public:
  explicit Writer(const LoadedSuite& loaded) : loaded_(loaded), suite_(loaded.suite) {
    for (const auto& [number, file] : suite_.reportData.coverage.files)
      ownFiles_[number] = indexOf(file.path);
  }

  Value report() {
    const suite::Results& results = suite_.results;
    Object page{
        {"title", title()},
        {"complete", results.isComplete()},
        {"partial", results.isPartial},
        {"sizes", describeInputs(suite_.options, suite_.results)},
        {"settings", settings()},
        {"findings", each(results.bugs, &Writer::finding)},
        {"incompleteBecause", each(results.incompleteBecause, &Writer::reason)},
        {"replay", replay()},
        {"functions", each(coverageByFunction(suite_.reportData.coverage), &Writer::function)},
        {"concretized", each(results.concretizedInput, &Writer::concretizedInput)},
        {"changes", each(suite_.reportData.changes, &Writer::change)},
        {"hasTree", !suite_.reportData.tree.isEmpty()}};
    Object numbers;
    for (const auto& [name, count] : suite::statisticNames)
      numbers[name] = results.statistics.*count;
    for (const auto& [name, count] : suite::reachNames) numbers[name] = results.reach.*count;
    page["numbers"] = std::move(numbers);
    Object seconds;
    for (const auto& [name, spent] : results.seconds) seconds[forTerminal(name)] = spent;
    page["seconds"] = std::move(seconds);
    // Last, as the others name files.
    page["files"] = files();
    return page;
  }

  /// Arrays with an item for each node, parents first. Nodes share their lists of notes.
  void writeTree(OStream& out) const {
    const Tree& tree = suite_.reportData.tree;
    const auto writeNodes = [&](const char* key, const auto& valueOf) {
      out.attributeArray(key, [&] {
        tree.forEachNode([&](const Tree::Node& node) { out.value(valueOf(node)); });
      });
    };
    std::string ends;
    tree.forEachNode([&](const Tree::Node& node) { ends += static_cast<char>(node.end); });
    out.attribute("ends", ends);
    writeNodes("step", [](const Tree::Node& node) { return static_cast<int32_t>(node.step); });
    writeNodes("test", [&](const Tree::Node& node) { return testOf(node); });
    std::map<std::vector<uint32_t>, size_t> ids;
    Array lists;
    writeNodes("notes", [&](const Tree::Node& node) {
      std::vector<uint32_t> notes;
      notes.reserve(node.notes.size());
      for (const Tree::Note note : node.notes) notes.push_back(2 * note.step + note.answer);
      const auto [entry, isNew] = ids.try_emplace(notes, ids.size());
      if (isNew) lists.push_back(Array(notes));
      return entry->second;
    });
    out.attribute("noteLists", std::move(lists));
    out.attributeArray("steps", [&] {
      for (const Tree::Step& step : tree.steps()) {
        const auto file = ownFiles_.find(step.file);
        out.value(Object{{"kind", std::string(1, step.kind)},
                         {"text", forTerminal(step.text)},
                         {"because", reasonsOf(step)},
                         {"place", file == ownFiles_.end() ? Value(nullptr)
                                                           : Value(Object{{"file", file->second},
                                                                          {"line", step.line}})}});
      }
    });
  }

private:
  template <typename Items, typename Describe>
  Array each(const Items& items, Describe describe) {
    Array all;
    for (const auto& item : items) all.push_back((this->*describe)(item));
    return all;
  }

  size_t indexOf(const std::string& path) {
    const auto [entry, isNew] = indexes_.try_emplace(path, paths_.size());
    if (isNew) paths_.push_back(path);
    return entry->second;
  }

  std::string title() const {
    const suite::RunOptions& options = suite_.options;
    const bool isNamed = !options.targets.empty() && options.targets[0] != "PROGRAM";
    return forTerminal((isNamed ? options.targets[0].filename() : options.out).string());
  }

  Value settings() const {
    const suite::RunOptions& options = suite_.options;
    // In the order of merge::Coverage.
    constexpr std::array goals{"every branch", "every bug", "every line with all its values",
                               "every path"};
    const auto goal = static_cast<size_t>(options.coverage);
    return Object{{"Input", describeInputs(options, suite_.results)},
                  {"Looks for", fmt::format("{} (--coverage {})", goals.at(goal),
                                            merge::coverageNames.at(goal))},
                  {"Limits", describeLimits(options.limits)},
                  {"Suite", forTerminal(options.out.string())}};
  }

  /// The command for the test called TEST, and where to run it.
  Value replay() const {
    std::error_code ignored;
    return Object{{"command", replayCommandFor("tests/TEST.json", suite_.options)},
                  {"folder", forTerminal(std::filesystem::current_path(ignored).string())}};
  }

  Value function(const FunctionCoverage& function) {
    const auto& [place, state, reach] = function;
    return Object{{"name", forTerminal(place.name)},
                  {"state", static_cast<int>(state)},
                  {"place", Object{{"file", ownFiles_.at(place.file)}, {"line", place.line}}},
                  {"lines", Array{reach.linesReached, reach.lines}},
                  {"branches", Array{reach.branchesReached, reach.branches}}};
  }

  /// For links, which should mean the same bug in the next report, when lines have moved.
  std::string idOf(const Finding& bug) {
    const std::string id =
        suite::shortHash(fmt::format("{}\n{}\n{}\n{}", nameOf(bug.kind),
                                     std::filesystem::path(bug.location.file).filename().string(),
                                     bug.stack.empty() ? "" : bug.stack.front().function,
                                     bug.sourceLine))
            .substr(0, 8);
    const size_t earlier = namesakes_[id]++;
    return earlier == 0 ? id : fmt::format("{}-{}", id, earlier + 1);
  }

  /// With the characters to mark in its line, if it has a span.
  Value place(const Location& location) {
    if (location.file.empty()) return nullptr;
    const uint32_t number = location.caret.line;
    Object place{{"file", indexOf(location.file)}, {"line", number}};
    if (const suite::SourceText* text = loaded_.textOf(location.file);
        text && location.begin != location.end) {
      const std::string_view line = text->line(number);
      place["from"] =
          shownLength(line, location.begin.line == number ? location.begin.column - 1 : 0);
      place["to"] =
          shownLength(line, location.end.line == number ? location.end.column : line.size());
    }
    return place;
  }

  Value remark(const std::string& text, const Location& location) {
    return Object{{"text", forTerminal(text)}, {"place", place(location)}};
  }

  Value finding(const Finding& bug) {
    Array path;
    for (const Finding::Step& step : bug.path) path.push_back(remark(step.what, step.location));
    Array stack;
    for (const Finding::Call& call : bug.stack)
      if (stack.size() < mostFrames) stack.push_back(remark(call.function, call.location));
    const bool isNew = std::ranges::any_of(suite_.reportData.changes, [&](const auto& change) {
      return change.kind == "new-bug" && change.test == bug.test &&
             change.detail == nameOf(bug.kind);
    });
    Object finding{{"id", idOf(bug)},
                   {"kind", llvm::StringRef(nameOf(bug.kind))},
                   {"cwe", bug.cwe},
                   {"text", forTerminal(bug.message)},
                   {"place", place(bug.location)},
                   {"path", std::move(path)},
                   {"stack", std::move(stack)},
                   {"frames", bug.stack.size()},
                   {"input", Array(loaded_.inputLinesOf(bug))},
                   {"test", forTerminal(stemOf(bug.test))},
                   {"suppressed", forTerminal(bug.suppressedBecause)},
                   {"isNew", isNew}};
    if (bug.object && bug.object->declared)
      finding["object"] = remark(bug.object->name, *bug.object->declared);
    if (bug.object && bug.object->freed)
      finding["freed"] = remark(bug.object->name, *bug.object->freed);
    return finding;
  }

  Value reason(const suite::Incompleteness& reason) {
    Value entry = remark(reason.message, reason.location.value_or(Location{}));
    entry.getAsObject()->try_emplace("remedy", llvm::StringRef(suite::remedyFor(reason)));
    return entry;
  }

  Value concretizedInput(const suite::ConcretizedInput& input) {
    return Object{
        {"name", forTerminal(input.function)}, {"calls", input.calls}, {"bytes", input.bytes}};
  }

  Value change(const suite::Change& change) {
    const auto test = suite_.tests.find(change.test);
    return Object{
        {"kind", forTerminal(change.kind)},
        {"test", forTerminal(stemOf(change.test))},
        {"text", forTerminal(change.detail)},
        {"input", test == suite_.tests.end() ? "" : shownInput(test->second, suite_.options)},
        {"place", place({.file = change.file, .caret = {change.line}})}};
  }

  /// Its name, exit status and input between tabs, or 0.
  Value testOf(const Tree::Node& node) const {
    const auto test =
        node.test == 0 ? suite_.tests.end() : suite_.tests.find(suite::pathOfTest(node.test));
    if (test == suite_.tests.end()) return 0;
    return fmt::format("{:016x}\t{}\t{}", node.test, outcomeOf(test->second),
                       shownInput(test->second, suite_.options));
  }

  Array files() const {
    std::vector<Coverage::Function> coverage(paths_.size());
    for (const auto& [number, index] : ownFiles_)
      coverage[index].absorb(suite_.reportData.coverage.ofFile(number));
    Array files;
    for (size_t index = 0; index < paths_.size(); ++index) {
      const std::string& path = paths_[index];
      Array marks;
      for (const auto& [line, bits] : coverage[index].lines) marks.push_back(Array{line, bits + 0});
      Array decisions;
      for (const auto& [place, decision] : coverage[index].decisions) {
        Array labels;
        for (const std::string& label : decision.labels) labels.push_back(forTerminal(label));
        decisions.push_back(Object{{"line", place.line},
                                   {"branches", Array(decision.branches)},
                                   {"condition", forTerminal(decision.condition)},
                                   {"labels", std::move(labels)}});
      }
      Array lines;
      const suite::SourceText* text = loaded_.textOf(path);
      for (size_t number = 1; text && number <= text->lineCount(); ++number)
        lines.push_back(shownSource(text->line(number)));
      files.push_back(Object{{"name", forTerminal(loaded_.belowRoot(path).value_or(path))},
                             {"lines", std::move(lines)},
                             {"marks", std::move(marks)},
                             {"decisions", std::move(decisions)}});
    }
    return files;
  }

  const LoadedSuite& loaded_;
  const suite::StoredSuite& suite_;
  /// The page's files, and their indexes by path and by their numbers in the coverage.
  std::vector<std::string> paths_;
  std::map<std::string, size_t> indexes_;
  std::map<uint32_t, size_t> ownFiles_;
  std::map<std::string, size_t> namesakes_;
};

} // namespace

PageData pageDataOf(const LoadedSuite& loaded) {
  Writer writer(loaded);
  return {jsonOf([&](OStream& out) { out.value(writer.report()); }),
          jsonOf([&](OStream& out) { out.object([&] { writer.writeTree(out); }); })};
}

} // namespace breakpath::report
