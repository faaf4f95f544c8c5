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

void writeBug(json::OStream& out, const Bug& bug) {
  out.attribute("kind", bug.kind);
  out.attribute("cwe", bug.cwe);
  writeLocation(out, bug.location);
  out.attributeObject("span", [&] {
    out.attribute("line", bug.location.begin.line);
    out.attribute("column", bug.location.begin.column);
    out.attribute("end_line", bug.location.end.line);
    out.attribute("end_column", bug.location.end.column);
  });
  out.attribute("source", asText(bug.sourceLine));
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
  for (const auto& [name, count] : statisticNames) out.attribute(name, statistics.*count);
}

void writeOptions(json::OStream& out, const RunOptions& options) {
  const auto writeList = [&](llvm::StringRef key, const std::vector<std::string>& items) {
    out.attributeArray(key, [&] {
      for (const std::string& item : items) writeBytes(out, item);
    });
  };
  writeList("arguments", options.arguments);
  out.attribute("stdin", formatRange(options.interpreter.input.standardInput));
  writeObjects(out, "inputs", options.interpreter.input.strings,
               [](json::OStream& item, const interp::StringOption& string) {
                 item.attribute("kind", std::string(nameOf(string.channel)));
                 if (!string.name.empty()) item.attribute("name", asText(string.name));
                 item.attribute("size", formatRange(string.size));
               });
  out.attribute("socket", formatRange(options.interpreter.input.connection));
  writeList("seeds", {options.seeds.begin(), options.seeds.end()});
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

void writeFlags(json::OStream& out, const Flags& flags) {
  for (const auto& flag : flags)
    out.attributeArray(flag.first, [&] {
      for (const std::string& value : flag.second) writeBytes(out, value);
    });
}

} // namespace

std::string formatReport(const Report& report, const RunOptions& options) {
  const Results& results = report.results;
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  out.object([&] {
    out.attribute("format", formatVersion);
    out.attribute("complete", results.isComplete());
    out.attribute("partial", results.isPartial);
    out.attribute("has_progress", report.hasProgress);
    writeObjects(out, "incomplete_because", results.shortfalls, writeShortfall);
    writeObjects(out, "unchecked", results.unchecked, writeLocation);
    writeObjects(out, "bugs", results.bugs, writeBug);
    out.attributeObject("stats", [&] { writeStatistics(out, results.statistics); });
    out.attributeObject("options", [&] { writeOptions(out, options); });
    out.attributeObject("flags", [&] { writeFlags(out, report.flags); });
    out.attribute("tests", json::Array(report.tests));
  });
  return text + '\n';
}

std::string formatRange(const interp::SizeRange& range) {
  if (range.least == range.greatest) return std::to_string(range.least);
  return fmt::format("{}..{}", range.least, range.greatest);
}

} // namespace breakpath::analyzer
