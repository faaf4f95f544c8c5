#include "suite/calls/driver_source.h"

#include "suite/calls/values.h"
#include "suite/encoding/lines.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>
#include <fmt/format.h>

namespace breakpath::suite {
namespace {

constexpr std::string_view marker = "breakpath: ";

constexpr const char* observerHelpers = R"(static int arg_garbage;

static size_t arg_length(const void *text, size_t size) {
  const char *zero = (const char *)memchr(text, 0, size);
  return zero ? (size_t)(zero - (const char *)text) : size;
}

static void arg_say(const char *what) {
  fflush(NULL);
  dprintf(1, "\nbreakpath: %s\n", what);
}

static void arg_observe(const char *what, const void *bytes, size_t size) {
  size_t at;
  if (size > 4096) return;
  dprintf(1, "breakpath: %s = ", what);
  for (at = 0; at < size; ++at) dprintf(1, "%02x", ((const unsigned char *)bytes)[at]);
  dprintf(1, "\n");
}

static void arg_soil(int garbage) {
  volatile char stack[1 << 16];
  size_t at;
  mallopt(M_PERTURB, garbage);
  for (at = 0; at < sizeof stack; ++at) stack[at] = (char)garbage;
}

)";

class DriverWriter {
public:
  DriverWriter(const CallPlan& plan, const DriverOptions& options)
      : plan_(plan), options_(options) {}

  std::string write() const {
    const Host host = options_.host;
    std::string body = preferences() + steps() + call();
    if (plan_.isCpp)
      body = fmt::format("try {{\n{}}} catch (...) {{\n  {}\n}}\n", indented(body),
                         host == Host::Observer
                             ? "arg_say(\"threw\");"
                             : "/* An exception is a way to refuse input, and no bug. */");
    std::string code = helpersFor(plan_, host, body);
    if (mentions(code, "arg_free_all"))
      body = "arg_free_all(); /* Those of the last input. */\n" + body;
    if (host == Host::Observer) code += observerHelpers;
    code += plan_.stubs + inputType();
    const char* linkage = plan_.isCpp ? "extern \"C\" " : "";
    if (host == Host::Analysis)
      code += fmt::format("{}void klee_prefer_cex(void *, unsigned long);\n", linkage);
    if (plan_.leaks && host == Host::Harness)
      code += fmt::format("/* Who frees the result or the objects is not known. */\n"
                          "{}int __lsan_is_turned_off(void) {{ return 1; }}\n\n",
                          linkage);
    code += fmt::format("{}int LLVMFuzzerTestOneInput(const uint8_t *fuzz_data, size_t fuzz_size) "
                        "{{\n{}\n{}  return 0;\n}}\n",
                        linkage, indented(inputVariables()), indented(body));
    if (host != Host::Harness) code += mainFunction(linkage);
    return preludeFor(plan_, plan_.prelude, plan_.isCpp, options_.spell, code) + code;
  }

private:
  std::string countOf(const Slot& slot) const {
    std::string count = "in." + slot.name;
    const uint64_t range = slot.most - slot.least + 1;
    if (range < uint64_t{1} << 8 * slot.size) count = fmt::format("{} % {}", count, range);
    if (slot.least > 0) count = fmt::format("({} + {})", slot.least, count);
    if (slot.isRest)
      count =
          plan_.rest()->size == 1 ? "rest_size" : fmt::format("rest_size / {}", plan_.rest()->size);
    for (const uint64_t bound : slot.operands)
      count = fmt::format("((size_t)({0}) < (size_t)({1}) ? {0} : {1}{2})", count, valueOf(bound),
                          slot.isBelow ? " - 1" : "");
    return slot.onlyIf ? fmt::format("({} ? {} : 0)", valueOf(*slot.onlyIf), count) : count;
  }

  std::string valueOf(size_t index) const {
    const Slot& slot = plan_.slots[index];
    if (slot.kind == Slot::Count) return countOf(slot);
    if (slot.kind == Slot::Condition)
      return valueOf(slot.operands[0]) + (slot.most > 0 ? fmt::format(" > {}", slot.most) : "");
    if (slot.kind != Slot::Choice) return slot.isRest ? "rest" : "in." + slot.name;
    const std::string choice = fmt::format("in.{} % {}", slot.name, slot.choices.size());
    if (!slot.isSequence) return fmt::format("arg_{}[{}]", slot.name, choice);
    return slot.type == "bool"
               ? choice
               : fmt::format("({})((long){} + {})", slot.type, slot.choices[0], choice);
  }

  std::string sizeOf(size_t index) const {
    const Slot& slot = plan_.slots[index];
    std::vector<std::string> factors;
    factors.reserve(slot.operands.size() + 1);
    for (const uint64_t each : slot.operands)
      factors.push_back(slot.operands.size() > 1 ? '(' + valueOf(each) + ')' : valueOf(each));
    if (factors.empty()) factors.push_back(std::to_string(slot.most));
    if (slot.size > 1) factors.push_back(std::to_string(slot.size));
    // A test has a string only up to its first zero.
    if (slot.isText && options_.host == Host::Observer)
      return fmt::format("arg_length({}, {})", valueOf(index), factors[0]);
    return llvm::join(factors, " * ");
  }

  std::string filled(const std::string& text) const {
    return expand(text, [&](size_t slot, bool isSize) {
      // GCC binds no reference to a packed member.
      const bool mayBeBound = plan_.isCpp && plan_.slots[slot].kind != Slot::Elements &&
                              !text.ends_with(fmt::format("= ${{{}}};", slot));
      std::string value = isSize ? sizeOf(slot) : valueOf(slot);
      if (!mayBeBound || value != "in." + plan_.slots[slot].name) return value;
      const std::string& type = plan_.slots[slot].type;
      return fmt::format("({}){}", type.empty() ? "size_t" : type, value);
    });
  }

  std::string inputType() const {
    std::string tables, members;
    for (const Slot& slot : plan_.slots) {
      if (slot.kind == Slot::Choice && !slot.isSequence)
        tables += fmt::format("static const {} arg_{}[] = {{{}}};\n\n", slot.type, slot.name,
                              fmt::join(slot.choices, ", "));
      if (slot.bytesInHead() == 0) continue;
      members += slot.kind == Slot::Number ? fmt::format("  {} {};\n", slot.type, slot.name)
                 : slot.kind == Slot::Elements
                     ? fmt::format("  uint8_t {}[{}];\n", slot.name, slot.bytesInHead())
                     : fmt::format("  uint{}_t {};\n", 8 * slot.size, slot.name);
    }
    if (members.empty()) return tables;
    std::string text = fmt::format("{}/* The first bytes of the input. */\nstruct "
                                   "__attribute__((packed)) arg_input {{\n{}}};\n",
                                   tables, members);
    if (options_.host == Host::Harness)
      text += fmt::format("{}const size_t {} = sizeof(struct arg_input);\n",
                          plan_.isCpp ? "extern " : "", headSizeVariable);
    return text + '\n';
  }

  std::string inputVariables() const {
    if (plan_.headSize() == 0)
      return plan_.rest()
                 ? "const uint8_t *rest = fuzz_data;\nconst size_t rest_size = fuzz_size;\n"
                 : "(void)fuzz_data, (void)fuzz_size;\n";
    return std::string(
               "struct arg_input in;\n"
               "const size_t head_size = fuzz_size < sizeof in ? fuzz_size : sizeof in;\n") +
           (plan_.rest() ? "const uint8_t *rest = fuzz_data + head_size;\n"
                           "const size_t rest_size = fuzz_size - head_size;\n"
                         : "") +
           "memcpy(memset(&in, 0, sizeof in), fuzz_data, head_size);\n";
  }

  /// The numbers of a finding are zero or small where they can be.
  std::string preferences() const {
    constexpr size_t mostWishes = 12;
    std::string text;
    size_t wishes = 0;
    for (const Slot& slot : plan_.slots)
      if (options_.host == Host::Analysis && slot.kind == Slot::Number &&
          slot.format != NumberFormat::Float && ++wishes <= mostWishes)
        text += fmt::format("klee_prefer_cex(0, in.{0} == 0);\n"
                            "klee_prefer_cex(0, (uint64_t)in.{0} + 1 <= 256);\n",
                            slot.name);
    return text;
  }

  std::string steps() const {
    std::string text;
    std::vector<uint64_t> open;
    const auto addLine = [&](const std::string& line) {
      text += std::string(2 * open.size(), ' ') + line + '\n';
    };
    const auto moveTo = [&](const std::vector<uint64_t>& when) {
      while (open.size() > when.size() || !std::equal(open.begin(), open.end(), when.begin()))
        open.pop_back(), addLine("}");
      while (open.size() < when.size())
        addLine(fmt::format("if ({}) {{", valueOf(when[open.size()]))),
            open.push_back(when[open.size()]);
    };
    for (const Step& step : plan_.steps) {
      moveTo(step.when);
      addLine(step.kind == Step::Statement
                  ? filled(step.text)
                  : fmt::format("if (!({})) return -1;", filled(step.text)));
    }
    moveTo({});
    return text;
  }

  std::string observation(size_t number) const {
    const Observation& each = plan_.observations[number];
    const std::string value = filled(each.expression);
    const std::string call = fmt::format("arg_observe(\"{}\", ", number);
    const auto ofNumber = [&](const char* type) {
      return fmt::format("{0} arg_value = ({0})({1}); {2}&arg_value, 8);", type, value, call);
    };
    std::string text;
    switch (each.kind) {
    case Observation::Signed: text = ofNumber("long long"); break;
    case Observation::Unsigned: text = ofNumber("unsigned long long"); break;
    case Observation::Float: text = ofNumber("double"); break;
    case Observation::Truth: text = ofNumber("long long"); break;
    case Observation::Text: text = fmt::format("{0}{1}, strlen({1}));", call, value); break;
    case Observation::Bytes:
      text = fmt::format("{}{}, {});", call, value, filled(each.size));
      break;
    case Observation::String:
      text = fmt::format("{0}({1}).data(), ({1}).size());", call, value);
      break;
    }
    return fmt::format("if ({}) {{ {} }}\n", each.guard.empty() ? "1" : filled(each.guard), text);
  }

  std::string call() const {
    const bool observes = options_.host == Host::Observer;
    const bool keepsResult =
        !plan_.result.empty() && (options_.host != Host::Harness || !plan_.cleanup.empty());
    std::string text = observes ? "arg_say(\"called\");\narg_soil(arg_garbage);\n" : "";
    text += fmt::format("{}{};\n",
                        keepsResult            ? plan_.result + " = "
                        : plan_.result.empty() ? ""
                                               : "(void)",
                        filled(plan_.call));
    if (observes) text += "arg_say(\"returned\");\n";
    for (size_t number = 0; observes && number < plan_.observations.size(); ++number)
      text += observation(number);
    if (!plan_.cleanup.empty()) text += plan_.cleanup + '\n';
    return options_.checksLeaks ? text + "exit(0);\n" : text;
  }

  std::string mainFunction(const char* linkage) const {
    const bool observes = options_.host == Host::Observer;
    return fmt::format(R"(
{}void klee_silent_exit(int);

int main({}) {{
  const size_t size = lseek(0, 0, SEEK_END);
  uint8_t *data = (uint8_t *)malloc(size);
  lseek(0, 0, SEEK_SET);
  read(0, data, size);
  {}if (LLVMFuzzerTestOneInput(data, size) != 0) klee_silent_exit(0);
  free(data);
  return 0;
}}
)",
                       linkage, observes ? "int count, char **words" : "void",
                       observes ? "arg_soil(arg_garbage = count > 1 ? 0x5a : 0xa5);\n  " : "");
  }

  const CallPlan& plan_;
  const DriverOptions& options_;
};

} // namespace

std::string formatDriver(const CallPlan& plan, const DriverOptions& options) {
  return DriverWriter(plan, options).write();
}

std::optional<std::string> describeObservation(const CallPlan& plan, std::string_view line) {
  const std::optional<CallResult> result =
      parseObservations(fmt::format("{}called\n{}", marker, line), 0);
  if (!result || result->values.empty()) return std::nullopt;
  const auto& [number, bytes] = *result->values.begin();
  if (number >= plan.observations.size()) return std::nullopt;
  const Observation& what = plan.observations[number];
  if (what.kind >= Observation::Text) return what.expression + " is " + stringLiteral(bytes);
  if (bytes.size() != sizeof(uint64_t)) return std::nullopt;
  if (what.kind == Observation::Truth)
    return fmt::format("{} is {}", what.expression,
                       bytes.find_first_not_of('\0') != std::string::npos);
  return what.expression + " is " +
         numberLiteral(bytes, what.kind == Observation::Float      ? NumberFormat::Float
                              : what.kind == Observation::Unsigned ? NumberFormat::Unsigned
                                                                   : NumberFormat::Signed);
}

std::optional<CallResult> parseObservations(std::string_view output, int exitStatus) {
  std::optional<CallResult> result;
  for (llvm::StringRef line : fieldsOf(output, '\n')) {
    if (!line.consume_front(marker)) continue;
    if (line == "called") result = {CallResult::Exited, exitStatus};
    if (!result) continue;
    if (line == "returned") result->ending = CallResult::Returned;
    if (line == "threw" && result->ending == CallResult::Exited) result->ending = CallResult::Threw;
    const auto [name, digits] = line.split(" = ");
    uint64_t number = 0;
    if (std::string bytes; readNumber(name, number) && llvm::tryGetFromHex(digits, bytes))
      result->values[number] = std::move(bytes);
  }
  return result;
}

} // namespace breakpath::suite
