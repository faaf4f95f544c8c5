#include "analyzer/suite/json.h"
#include "analyzer/suite/report.h"
#include "analyzer/suite/test.h"

namespace breakpath::analyzer {
namespace {

Location readLocation(const Fields& fields) {
  const ir::Position caret{static_cast<uint32_t>(fields.number("line")),
                           static_cast<uint32_t>(fields.number("column"))};
  Location location{fields.text("file"), caret, caret, caret};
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

Bug readBug(const Fields& fields) {
  Bug bug{fields.text("kind"), static_cast<int>(fields.number("cwe")), readLocation(fields),
          fields.text("message")};
  bug.test = fields.text("test");
  bug.sourceLine = fields.text("source");
  if (fields.has("object")) {
    const Fields object = fields.child("object");
    bug.object = {object.text("name"), object.number("size"), readLocationIfAny(object)};
  }
  for (const Fields& call : fields.objects("stack"))
    bug.stack.push_back({call.text("function"), readLocation(call)});
  return bug;
}

} // namespace

Report parseReport(std::string_view text, const std::filesystem::path& file) {
  const llvm::json::Object object = parseVersionedObject(text, file, "report");
  const Fields fields{object, file, "report"};
  Report report{.tests = fields.list("tests"), .hasProgress = fields.truth("has_progress")};
  for (const std::string& test : report.tests)
    if (!test.starts_with("tests/") || !isTestFileName(test.substr(test.find('/') + 1)))
      failAsDamaged(file, "report", "`tests` holds something that is not the name of a test");

  Results& results = report.results;
  results.isPartial = fields.truth("partial");
  for (const Fields& bug : fields.objects("bugs")) results.bugs.push_back(readBug(bug));
  for (const Fields& gap : fields.objects("incomplete_because"))
    results.shortfalls.push_back({gap.text("reason"), gap.text("message"), readLocationIfAny(gap)});
  for (const Fields& place : fields.objects("unchecked"))
    results.unchecked.push_back(readLocation(place));
  for (const auto& [name, count] : statisticNames)
    results.statistics.*count = fields.child("stats").number(name);
  const Fields flags = fields.child("flags");
  for (const auto& flag : flags.object) report.flags[flag.first.str()] = flags.list(flag.first);
  return report;
}

} // namespace breakpath::analyzer
