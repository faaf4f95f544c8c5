#include "juliet-tests/outcome_json.h"

namespace breakpath::juliet {
namespace {

using suite::asText;

Analysis readAnalysis(const suite::Fields& fields) {
  Analysis analysis{.error = fields.has("error") ? fields.text("error") : "",
                    .milliseconds = fields.number("milliseconds")};
  for (const suite::Fields& finding : fields.objects("findings"))
    analysis.findings.push_back({finding.text("kind"), finding.text("function"),
                                 finding.text("file"), finding.number("line")});
  for (const suite::Fields& reason : fields.objects("incomplete_because"))
    analysis.incompleteBecause.push_back(reason.text("message"));
  return analysis;
}

} // namespace

void writeAnalysis(llvm::json::OStream& json, const Analysis& analysis) {
  if (!analysis.error.empty()) json.attribute("error", asText(analysis.error));
  suite::writeObjects(json, "findings", analysis.findings, [](auto& out, const Finding& each) {
    out.attribute("kind", each.kind);
    out.attribute("function", asText(each.function));
    out.attribute("file", asText(each.file));
    out.attribute("line", each.line);
  });
  suite::writeObjects(
      json, "incomplete_because", analysis.incompleteBecause,
      [](auto& out, const std::string& each) { out.attribute("message", asText(each)); });
  json.attribute("milliseconds", analysis.milliseconds);
}

void writeOutcome(llvm::json::OStream& json, const Outcome& outcome) {
  json.attributeObject("bad", [&] { writeAnalysis(json, outcome.bad); });
  json.attributeObject("good", [&] { writeAnalysis(json, outcome.good); });
  json.attribute("cpu_milliseconds", outcome.cpuMilliseconds);
}

Outcome readOutcome(const suite::Fields& fields) {
  return {readAnalysis(fields.child("bad")), readAnalysis(fields.child("good")),
          fields.number("cpu_milliseconds")};
}

} // namespace breakpath::juliet
