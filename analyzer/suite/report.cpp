#include "analyzer/suite/report.h"

#include "analyzer/suite/json.h"
#include "analyzer/suite/test.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

namespace json = llvm::json;

void writeLocation(json::OStream& out, const Location& location) {
  out.attribute("file", asText(location.file));
  out.attribute("line", location.caret.line);
  out.attribute("column", location.caret.column);
}

template <typename Items, typename Write>
void writeObjects(json::OStream& out, llvm::StringRef key, const Items& items, Write write) {
  out.attributeArray(key, [&] {
    for (const auto& item : items) out.object([&] { write(out, item); });
  });
}

void writeBug(json::OStream& out, const Bug& bug) {
  out.attribute("kind", bug.kind);
  out.attribute("cwe", bug.cwe);
  writeLocation(out, bug.location);
  out.attribute("test", bug.test);
  out.attribute("message", asText(bug.message));
  if (bug.object)
    out.attributeObject("object", [&] {
      out.attribute("name", asText(bug.object->name));
      out.attribute("size", bug.object->size);
      if (bug.object->declared) writeLocation(out, *bug.object->declared);
    });
  writeObjects(out, "stack", bug.stack, [](json::OStream& frame, const Bug::Call& call) {
    frame.attribute("function", asText(call.function));
    writeLocation(frame, call.location);
  });
}

void writeShortfall(json::OStream& out, const Shortfall& shortfall) {
  out.attribute("reason", shortfall.reason);
  out.attribute("message", asText(shortfall.message));
  if (shortfall.location) writeLocation(out, *shortfall.location);
}

void writeStatistics(json::OStream& out, const Statistics& statistics) {
  out.attribute("paths", statistics.paths);
  out.attribute("merged", statistics.merged);
  out.attribute("tests", statistics.tests);
  out.attribute("stops", statistics.stops);
  out.attribute("launches", statistics.launches);
  out.attribute("divergences", statistics.divergences);
  out.attribute("queries", statistics.queries);
  out.attribute("solver_calls", statistics.solverCalls);
  out.attribute("store_hits", statistics.storeHits);
  out.attribute("tests_kept", statistics.testsKept);
  out.attribute("tests_added", statistics.testsAdded);
  out.attribute("tests_dropped", statistics.testsDropped);
}

void writeOptions(json::OStream& out, const RunOptions& options) {
  const auto writeList = [&](llvm::StringRef key, const std::vector<std::string>& items) {
    out.attributeArray(key, [&] {
      for (const std::string& item : items) writeBytes(out, item);
    });
  };
  writeList("arguments", options.arguments);
  out.attribute("stdin", formatRange(options.interpreter.input.standardInput));
  writeList("input_functions", options.interpreter.input.functions);
  writeList("cflags", options.sources.flags);
  out.attribute("coverage",
                std::string(merge::coverageNames.at(static_cast<size_t>(options.coverage))));
  out.attribute("stops", options.interpreter.stops == interp::Stops::Every ? "every" : "region");
  out.attribute("access_budget", options.interpreter.accessBudget);
  out.attribute("max_time", options.limits.seconds);
  out.attribute("max_depth", options.limits.depth);
  out.attribute("max_paths", options.limits.paths);
  out.attribute("max_memory", options.limits.memory);
}

} // namespace

std::string formatReport(const Results& results, const RunOptions& options,
                         const std::vector<std::string>& tests) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  out.object([&] {
    out.attribute("format", formatVersion);
    out.attribute("complete", results.isComplete());
    writeObjects(out, "incomplete_because", results.shortfalls, writeShortfall);
    writeObjects(out, "unchecked", results.unchecked, writeLocation);
    writeObjects(out, "bugs", results.bugs, writeBug);
    out.attributeObject("stats", [&] { writeStatistics(out, results.statistics); });
    out.attributeObject("options", [&] { writeOptions(out, options); });
    out.attribute("tests", json::Array(tests));
  });
  return text + '\n';
}

std::vector<std::string> readTestList(const std::filesystem::path& report) {
  const json::Object object = readVersionedObject(report, "report");
  const json::Array* list = object.getArray("tests");
  if (!list || !object.getBoolean("complete"))
    failAsDamaged(report, "report", "it lacks `tests` or `complete`");
  std::vector<std::string> tests;
  for (const json::Value& item : *list) {
    llvm::StringRef name = item.getAsString().value_or("");
    tests.push_back(name.str());
    if (!name.consume_front("tests/") || !isTestFileName(name.str()))
      failAsDamaged(report, "report", "`tests` holds something that is not the name of a test");
  }
  return tests;
}

std::string formatRange(const interp::SizeRange& range) {
  if (range.least == range.greatest) return std::to_string(range.least);
  return fmt::format("{}..{}", range.least, range.greatest);
}

} // namespace breakpath::analyzer
