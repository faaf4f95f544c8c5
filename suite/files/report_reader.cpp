#include "suite/encoding/json.h"
#include "suite/encoding/lines.h"
#include "suite/files/report.h"
#include "suite/test.h"

#include <algorithm>
#include <cmath>

namespace breakpath::suite {
namespace {

std::string readText(const Fields& fields, const std::string& key) {
  return fields.has(key + "_bytes") ? fields.bytes(key + "_bytes") : fields.text(key);
}

Location readLocation(const Fields& fields) {
  const ir::Position caret{static_cast<uint32_t>(fields.number("line")),
                           static_cast<uint32_t>(fields.number("column"))};
  Location location{readText(fields, "file"), caret, caret, caret};
  if (!fields.has("span")) return location;
  const Fields span = fields.child("span");
  location.begin = {static_cast<uint32_t>(span.number("line")),
                    static_cast<uint32_t>(span.number("column"))};
  location.end = {static_cast<uint32_t>(span.number("end_line")),
                  static_cast<uint32_t>(span.number("end_column"))};
  return location;
}

std::optional<Location> readLocationIfAny(const Fields& fields) {
  return fields.has("file") ? std::optional(readLocation(fields)) : std::nullopt;
}

Incompleteness readIncompleteness(const Fields& fields) {
  const auto& names = Incompleteness::kindNames;
  const auto* name = std::ranges::find(names, fields.text("reason"));
  // Whatever a later version calls the reason, its message tells it.
  Incompleteness reason{name == names.end() ? Incompleteness::Unsupported
                                            : Incompleteness::Kind(name - names.begin()),
                        fields.text("message"), readLocationIfAny(fields)};
  if (!fields.has("wanted")) return reason;
  const Fields wanted = fields.child("wanted");
  reason.wanted = {wanted.has("kind") ? channelCalled(wanted.text("kind")) : std::nullopt,
                   readText(wanted, "name"), wanted.number("size")};
  return reason;
}

Finding readBug(const Fields& fields) {
  const auto kind = interp::bugKindCalled(fields.text("kind"));
  if (!kind)
    failAsDamaged(fields.file, fields.what, "it has a kind of bug that this version does not know");
  Finding bug{*kind, static_cast<uint16_t>(fields.number("cwe")), readLocation(fields),
              fields.text("message")};
  bug.test = fields.text("test");
  bug.sourceLine = readText(fields, "source");
  if (fields.has("suppressed")) bug.suppressedBecause = fields.text("suppressed");
  if (fields.has("own_binary")) bug.inOwnBinary = fields.text("own_binary");
  if (fields.has("object")) {
    const Fields object = fields.child("object");
    bug.object = {object.text("name"), object.number("size"), readLocationIfAny(object)};
    if (object.has("freed")) bug.object->freed = readLocation(object.child("freed"));
  }
  for (const Fields& call : fields.objects("stack"))
    bug.stack.push_back({call.text("function"), readLocation(call)});
  if (fields.has("path"))
    for (const Fields& step : fields.objects("path"))
      bug.path.push_back({readLocation(step), step.text("message")});
  return bug;
}

interp::SizeRange readRange(const Fields& fields, llvm::StringRef key) {
  const std::string text = fields.text(key);
  const auto parts = fieldsOf(text, '.');
  interp::SizeRange range;
  if (!readNumber(parts.front(), range.least) || !readNumber(parts.back(), range.greatest))
    failAsDamaged(fields.file, fields.what, "`" + key.str() + "` is not a size");
  return range;
}

/// Each is there only if the version that wrote the report knew of it.
RunOptions readOptions(const Fields& fields) {
  RunOptions options;
  if (fields.has("targets"))
    for (const std::string& target : fields.list("targets")) options.targets.emplace_back(target);
  if (fields.has("cflags")) options.sources.flags = fields.list("cflags");
  interp::InputOptions& input = options.interpreter.input;
  if (fields.has("stdin")) input.standardInput = readRange(fields, "stdin");
  if (fields.has("socket")) input.connection = readRange(fields, "socket");
  if (fields.has("inputs"))
    for (const Fields& string : fields.objects("inputs")) {
      input.strings.push_back({channelCalled(string.text("kind")).value_or(debugger::Channel::File),
                               string.has("name") ? string.text("name") : "",
                               readRange(string, "size")});
      input.strings.back().size.isDefault = string.has("optional");
    }
  if (fields.has("input_functions")) input.functions = fields.list("input_functions");
  if (fields.has("checks"))
    for (const auto& [name, check] : interp::checkNames)
      options.interpreter.checks.*check = std::ranges::count(fields.list("checks"), name) > 0;
  const auto* coverage = std::ranges::find(
      merge::coverageNames, std::string_view(fields.object.getString("coverage").value_or("")));
  if (coverage != merge::coverageNames.end())
    options.coverage = static_cast<merge::Coverage>(coverage - merge::coverageNames.begin());
  Limits& limits = options.limits;
  if (const double seconds = fields.object.getNumber("max_time").value_or(NAN);
      std::isfinite(seconds))
    limits.seconds = seconds;
  if (fields.has("max_depth")) limits.depth = fields.number("max_depth");
  if (fields.has("max_paths")) limits.paths = fields.number("max_paths");
  if (fields.has("max_memory")) limits.memory = fields.number("max_memory");
  return options;
}

void readMeasures(const Fields& fields, Results& results) {
  const Fields statistics = fields.child("stats");
  for (const auto& [name, count] : statisticNames)
    if (statistics.has(name)) results.statistics.*count = statistics.number(name);
  for (const auto& [key, value] : statistics.object)
    if (llvm::StringRef name = key;
        name.consume_front("seconds_") && std::isfinite(value.getAsNumber().value_or(NAN)))
      results.seconds[name.str()] = *value.getAsNumber();
  if (fields.has("reached"))
    for (const auto& [name, count] : reachNames)
      results.reach.*count = fields.child("reached").number(name);
  if (fields.has("expensive_lines"))
    for (const Fields& line : fields.objects("expensive_lines"))
      results.expensiveLines.push_back(
          {readLocation(line), line.number("queries"), line.number("milliseconds")});
  if (fields.has("blocking_branches"))
    for (const Fields& branch : fields.objects("blocking_branches"))
      results.blockingBranches.push_back(
          {readLocation(branch), branch.text("message"), branch.number("statements")});
  if (fields.has("fixed_input"))
    for (const Fields& input : fields.objects("fixed_input"))
      results.concretizedInput.push_back(
          {input.text("function"), input.number("calls"), input.number("bytes")});
}

} // namespace

Report parseReport(std::string_view text, const std::filesystem::path& file) {
  const llvm::json::Object object = parseVersionedObject(text, file, "report");
  const Fields fields{object, file, "report"};
  Report report{.tests = fields.list("tests"), .hasProgress = fields.truth("has_progress")};
  for (const std::string& test : report.tests)
    if (!test.starts_with("tests/") || !isTestFileName(test.substr(test.find('/') + 1)))
      failAsDamaged(file, "report", "`tests` holds something that is not the name of a test");

  if (fields.has("source_root")) {
    report.sourceRoot = readText(fields, "source_root");
    report.firstSource = readText(fields, "first_source");
  }

  Results& results = report.results;
  if (fields.has("tests_not_run")) results.testsNotRun = fields.list("tests_not_run");
  if (fields.has("unused_suppressions"))
    results.unusedSuppressions = fields.list("unused_suppressions");
  results.isPartial = fields.truth("partial");
  for (const Fields& bug : fields.objects("bugs")) results.bugs.push_back(readBug(bug));
  if (fields.has("unreached_bugs"))
    for (const Fields& bug : fields.objects("unreached_bugs"))
      results.unreachedBugs.push_back(readBug(bug));
  results.hasConnections = fields.has("has_connections") && fields.truth("has_connections");
  for (const Fields& reason : fields.objects("incomplete_because"))
    results.incompleteBecause.push_back(readIncompleteness(reason));
  // A report may have these places without their reasons.
  if (std::ranges::count(results.incompleteBecause, Incompleteness::Unchecked,
                         &Incompleteness::kind) == 0)
    for (const Fields& place : fields.objects("unchecked"))
      results.incompleteBecause.push_back(
          {Incompleteness::Unchecked, "accesses ran unchecked", readLocation(place)});
  if (fields.has("build"))
    for (const Fields& note : fields.objects("build"))
      results.buildNotes.push_back(
          {note.text("kind"), readText(note, "file"), note.text("message")});
  readMeasures(fields, results);
  if (fields.has("options")) report.options = readOptions(fields.child("options"));
  const Fields flags = fields.child("flags");
  for (const auto& flag : flags.object) report.flags[flag.first.str()] = flags.list(flag.first);
  return report;
}

} // namespace breakpath::suite
