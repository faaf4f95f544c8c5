#include "report/exports/test_case.h"

#include "suite/calls/source_parts.h"
#include "suite/calls/values.h"

#include <llvm/ADT/StringRef.h>

#include <cstring>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::CallResult;
using suite::NumberFormat;
using suite::Observation;

class CaseWriter {
public:
  CaseWriter(const suite::CallPlan& plan, const suite::Test& test, Framework framework)
      : plan_(plan), values_(plan, test.input, test.outcome.bug.has_value()),
        isPlain_(framework == Framework::Plain),
        overflows_(test.outcome.bug == "out-of-bounds-write") {}

  std::string write(const CallResult* result) {
    std::string body;
    for (const suite::Step& step : plan_.steps) {
      if (step.kind == suite::Step::Precondition || !values_.holds(step.when)) continue;
      body += step.kind == suite::Step::Check ? holds(filled(step.text)) : filled(step.text) + '\n';
    }
    const auto isCalled = [&](const char* helper) { return suite::mentions(body, helper); };
    if (!plan_.ownsBlocks &&
        std::ranges::any_of(std::array{"arg_block", "arg_copy", "arg_string"}, isCalled))
      body.insert(0, "arg_given_away = 1; /* The function may free or keep the blocks. */\n");
    const std::string call = filled(plan_.call);
    if (result && result->ending == CallResult::Threw)
      return tables_ + body +
             (isPlain_ ? fmt::format("bool threw = false;\ntry {{\n  (void){};\n}} catch (...) {{\n"
                                     "  threw = true;\n}}\nCHECK(threw);\n",
                                     call)
                       : fmt::format("ASSERT_ANY_THROW((void){});\n", call));

    std::string checks;
    if (result)
      for (const auto& [number, bytes] : result->values)
        checks += check(plan_.observations.at(number), bytes);
    for (const std::string& member : plan_.neighbours) {
      if (!overflows_) break;
      body += fmt::format("{} = 90; /* Only an overflow can change it. */\n", member);
      checks += holds(member + " == 90");
    }
    if (!plan_.cleanup.empty()) checks += plan_.cleanup + '\n';
    body += suite::mentions(checks, "result") ? fmt::format("{} = {};\n", plan_.result, call)
            : plan_.result.empty()            ? call + ";\n"
                                   : fmt::format("{} = {};\n(void)result;\n", plan_.result, call);
    body = tables_ + body + checks;
    if (result || !plan_.isCpp) return body;
    return fmt::format("try {{\n{}}} catch (...) {{\n  /* To throw is no bug. */\n}}\n",
                       suite::indented(body));
  }

private:
  std::string filled(const std::string& text) {
    return suite::expand(text, [&](size_t index, bool isSize) -> std::string {
      if (isSize) return std::to_string(values_.sizeOf(index));
      const suite::Slot& slot = plan_.slots.at(index);
      if (slot.kind != suite::Slot::Elements || slot.size == 1) return values_.literalOf(index);
      if (values_.sizeOf(index) == 0) return "\"\"";
      tables_ += fmt::format("static const {} {}_values[] = {};\n", slot.type, slot.name,
                             values_.literalOf(index));
      return slot.name + "_values";
    });
  }

  std::string holds(const std::string& condition) const {
    return fmt::format("{}({});\n", isPlain_ ? "CHECK" : "ASSERT_TRUE", condition);
  }

  std::string equals(const std::string& actual, const std::string& expected) const {
    return isPlain_ ? holds(actual + " == " + expected)
                    : fmt::format("ASSERT_EQ({}, {});\n", actual, expected);
  }

  std::string number(const Observation& what, const std::string& bytes) const {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    llvm::StringRef code = what.expression;
    if (what.kind == Observation::Truth)
      return holds(bits != 0                       ? what.expression
                   : code.consume_back(" != NULL") ? code.str() + " == NULL"
                                                   : '!' + what.expression);
    if (bits < what.names.size() && !what.names[bits].empty())
      return equals(what.expression, what.names[bits]);
    if (!what.names.empty())
      return equals("(long long)" + what.expression, numberLiteral(bytes, NumberFormat::Signed));
    if (what.kind == Observation::Unsigned)
      return equals(what.expression, fmt::format("{}u", bits));
    const std::string literal = numberLiteral(
        bytes, what.kind == Observation::Float ? NumberFormat::Float : NumberFormat::Signed);
    return literal.ends_with("NAN") ? holds(fmt::format("isnan({})", what.expression))
                                    : equals(what.expression, literal);
  }

  std::string check(const Observation& what, std::string bytes) const {
    const std::string& code = what.expression;
    if (what.kind < Observation::Text) return number(what, bytes);
    if (what.kind == Observation::String)
      return equals(code,
                    fmt::format("std::string({}, {})", suite::stringLiteral(bytes), bytes.size()));
    if (what.kind == Observation::Text)
      return isPlain_ ? holds(fmt::format("strcmp({}, {}) == 0", code, suite::stringLiteral(bytes)))
                      : fmt::format("ASSERT_STREQ({}, {});\n", code, suite::stringLiteral(bytes));
    // A buffer ends in zeros, of which the first few tell enough.
    constexpr size_t zerosKept = 8;
    bytes.resize(std::min(bytes.size(), bytes.find_last_not_of('\0') + 1 + zerosKept));
    if (bytes.empty()) return "";
    return holds(
        fmt::format("memcmp({}, {}, {}) == 0", code, suite::stringLiteral(bytes), bytes.size()));
  }

  const suite::CallPlan& plan_;
  const suite::SlotValues values_;
  const bool isPlain_;
  const bool overflows_;
  std::string tables_;
};

} // namespace

std::string formatTestCase(const suite::CallPlan& plan, const suite::Test& test,
                           const CallResult* result, Framework framework) {
  return CaseWriter(plan, test, framework).write(result);
}

} // namespace breakpath::report
