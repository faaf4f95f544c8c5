#include "suite/files/report.h"

#include "suite/calls/driver.h"
#include "suite/calls/values.h"
#include "suite/encoding/json.h"
#include "suite/remedies.h"
#include "suite/test.h"
#include "suite/trimming.h"

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

namespace json = llvm::json;

/// What is not UTF-8 has its bytes beside it.
void writeText(json::OStream& out, const std::string& key, const std::string& text) {
  out.attribute(key, asText(text));
  if (!json::isUTF8(text)) writeBytes(out, key + "_bytes", text);
}

void writeLocation(json::OStream& out, const Location& location) {
  writeText(out, "file", location.file);
  out.attribute("line", location.caret.line);
  out.attribute("column", location.caret.column);
}

void writeSpan(json::OStream& out, const Location& location) {
  writeLocation(out, location);
  out.attributeObject("span", [&] {
    out.attribute("line", location.begin.line);
    out.attribute("column", location.begin.column);
    out.attribute("end_line", location.end.line);
    out.attribute("end_column", location.end.column);
  });
}

void writeBug(json::OStream& out, const Finding& bug) {
  out.attribute("kind", llvm::StringRef(nameOf(bug.kind)));
  out.attribute("cwe", bug.cwe);
  writeSpan(out, bug.location);
  writeText(out, "source", bug.sourceLine);
  out.attribute("test", bug.test);
  out.attribute("message", asText(bug.message));
  if (bug.isSuppressed()) out.attribute("suppressed", asText(bug.suppressedBecause));
  if (!bug.inOwnBinary.empty()) out.attribute("own_binary", asText(bug.inOwnBinary));
  if (bug.object)
    out.attributeObject("object", [&] {
      out.attribute("name", asText(bug.object->name));
      out.attribute("size", bug.object->size);
      if (bug.object->declared) writeSpan(out, *bug.object->declared);
      if (bug.object->freed)
        out.attributeObject("freed", [&] { writeSpan(out, *bug.object->freed); });
    });
  writeObjects(out, "stack", bug.stack, [](json::OStream& frame, const Finding::Call& call) {
    frame.attribute("function", asText(call.function));
    writeLocation(frame, call.location);
  });
  writeObjects(out, "path", bug.path, [](json::OStream& item, const Finding::Step& step) {
    item.attribute("message", asText(step.what));
    writeSpan(item, step.location);
  });
}

void writeConcretizedInput(json::OStream& out, const ConcretizedInput& input) {
  out.attribute("function", asText(input.function));
  out.attribute("calls", input.calls);
  out.attribute("bytes", input.bytes);
}

void writeExpensiveLine(json::OStream& out, const ExpensiveLine& line) {
  writeLocation(out, line.location);
  out.attribute("queries", line.queries);
  out.attribute("milliseconds", line.milliseconds);
}

void writeBlockingBranch(json::OStream& out, const BlockingBranch& branch) {
  writeLocation(out, branch.location);
  out.attribute("message", asText(branch.what));
  out.attribute("statements", branch.statements);
}

void writeIncompleteness(json::OStream& out, const Incompleteness& reason) {
  out.attribute("reason", llvm::StringRef(Incompleteness::kindNames.at(reason.kind)));
  out.attribute("message", asText(reason.message));
  out.attribute("remedy", llvm::StringRef(remedyFor(reason)));
  if (reason.location) writeLocation(out, *reason.location);
  if (const auto& wanted = reason.wanted)
    out.attributeObject("wanted", [&] {
      if (wanted->channel) out.attribute("kind", std::string(nameOf(*wanted->channel)));
      writeText(out, "name", wanted->name);
      out.attribute("size", wanted->size);
    });
}

std::vector<Location> uncheckedPlaces(const Results& results) {
  std::vector<Location> places;
  for (const Incompleteness& reason : results.incompleteBecause)
    if (reason.kind == Incompleteness::Unchecked && reason.location)
      places.push_back(*reason.location);
  return places;
}

void writeBuildNote(json::OStream& out, const debugger::BuildNote& note) {
  out.attribute("kind", note.kind);
  writeText(out, "file", note.file);
  out.attribute("message", asText(note.message));
}

void writeStatistics(json::OStream& out, const Results& results) {
  for (const auto& [name, count] : statisticNames) out.attribute(name, results.statistics.*count);
  for (const auto& [name, seconds] : results.seconds)
    writeRaw(out, asText("seconds_" + name), fmt::format("{:.4f}", seconds));
}

void writeOptions(json::OStream& out, const RunOptions& options) {
  writeList(out, "targets", {options.targets.begin(), options.targets.end()});
  writeList(out, "arguments", options.arguments);
  out.attribute("stdin", formatRange(options.interpreter.input.standardInput));
  writeObjects(out, "inputs", options.interpreter.input.strings,
               [](json::OStream& item, const interp::StringOption& string) {
                 item.attribute("kind", std::string(nameOf(string.channel)));
                 if (!string.name.empty()) item.attribute("name", asText(string.name));
                 item.attribute("size", formatRange(string.size));
                 if (string.isOptional()) item.attribute("optional", true);
               });
  out.attribute("socket", formatRange(options.interpreter.input.connection));
  writeList(out, "seeds", {options.seeds.begin(), options.seeds.end()});
  writeList(out, "input_functions", options.interpreter.input.functions);
  std::vector<std::string> checks;
  for (const auto& [name, check] : interp::checkNames)
    if (options.interpreter.checks.*check) checks.emplace_back(name);
  writeList(out, "checks", checks);
  writeList(out, "cflags", options.sources.flags);
  out.attribute("coverage",
                std::string(merge::coverageNames.at(static_cast<size_t>(options.coverage))));
  out.attribute("stops", options.interpreter.stops == interp::Stops::Every ? "every" : "region");
  out.attribute("access_budget", options.interpreter.accessBudget);
  out.attribute("max_time", options.limits.seconds);
  out.attribute("max_depth", options.limits.depth);
  out.attribute("max_paths", options.limits.paths);
  out.attribute("max_memory", options.limits.memory);
  if (const std::optional<uint64_t> most = mostTests(options)) out.attribute("max_tests", *most);
}

void writeFlags(json::OStream& out, const Flags& flags) {
  for (const auto& [flag, values] : flags) writeList(out, flag, values);
}

} // namespace

std::string formatReport(const Report& report, const RunOptions& options) {
  const Results& results = report.results;
  return formatVersionedObject(2, [&](json::OStream& out) {
    out.attribute("complete", results.isComplete());
    out.attribute("partial", results.isPartial);
    out.attribute("has_progress", report.hasProgress);
    if (!report.sourceRoot.empty()) {
      writeText(out, "source_root", report.sourceRoot);
      writeText(out, "first_source", report.firstSource);
    }
    writeObjects(out, "incomplete_because", results.incompleteBecause, writeIncompleteness);
    writeObjects(out, "unchecked", uncheckedPlaces(results), writeLocation);
    if (!results.buildNotes.empty()) writeObjects(out, "build", results.buildNotes, writeBuildNote);
    writeObjects(out, "bugs", results.bugs, [&](json::OStream& item, const Finding& bug) {
      writeBug(item, bug);
      if (options.driver)
        item.attribute("call",
                       asText(SlotValues(options.driver->plan, bug.input, true).shownCall()));
    });
    if (options.driver)
      writeList(out, "assumed", assumptionsOf(options.driver->plan, options.interpreter.input));
    if (!results.unreachedBugs.empty())
      writeObjects(out, "unreached_bugs", results.unreachedBugs, writeBug);
    if (!results.testsNotRun.empty()) writeList(out, "tests_not_run", results.testsNotRun);
    if (!results.unusedSuppressions.empty())
      writeList(out, "unused_suppressions", results.unusedSuppressions);
    if (results.hasConnections) out.attribute("has_connections", true);
    out.attributeObject("stats", [&] { writeStatistics(out, results); });
    if (results.reach.lines > 0)
      out.attributeObject("reached", [&] {
        for (const auto& [name, count] : reachNames) out.attribute(name, results.reach.*count);
      });
    writeObjects(out, "fixed_input", results.concretizedInput, writeConcretizedInput);
    if (!results.expensiveLines.empty())
      writeObjects(out, "expensive_lines", results.expensiveLines, writeExpensiveLine);
    if (!results.blockingBranches.empty())
      writeObjects(out, "blocking_branches", results.blockingBranches, writeBlockingBranch);
    out.attributeObject("options", [&] { writeOptions(out, options); });
    out.attributeObject("flags", [&] { writeFlags(out, report.flags); });
    out.attribute("tests", json::Array(report.tests));
  });
}

void forEachValue(Flags& flags, RunOptions& options,
                  const std::function<void(std::string&)>& visit) {
  for (auto& [flag, values] : flags) std::ranges::for_each(values, visit);
  std::ranges::for_each(options.sources.flags, visit);
  std::ranges::for_each(options.arguments, visit);
  for (auto* paths : {&options.targets, &options.seeds})
    for (std::filesystem::path& path : *paths) {
      std::string text = path;
      visit(text);
      path = text;
    }
}

std::string formatRange(const interp::SizeRange& range) {
  if (range.least == range.greatest) return std::to_string(range.least);
  return fmt::format("{}..{}", range.least, range.greatest);
}

} // namespace breakpath::suite
