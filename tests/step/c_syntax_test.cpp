#include "solver/print/c_syntax.h"

#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

#include <fmt/core.h>

namespace breakpath::solver {
namespace {

constexpr size_t byteCount = 8;

struct Formulas {
  Formulas() {
    for (size_t i = 0; i < byteCount; ++i) bytes.push_back(context.variable(std::to_string(i), 8));
  }
  Expr word(unsigned first, unsigned count) {
    return count == 1 ? bytes[first] : context.concat(word(first + 1, count - 1), bytes[first]);
  }
  Printed print(Expr expr, Reading reading, size_t room = 100'000) const {
    return printAsC(
        expr, reading, [](Expr variable) { return VariableName{"in", variable.variable()}; }, room);
  }

  Expr resized(Expr expr, unsigned width) {
    if (expr.width() >= width)
      return context.extract(expr, random() % (expr.width() - width + 1), width);
    return context.convert(random() % 2 ? Op::ZeroExtend : Op::SignExtend, expr, width);
  }
  unsigned someWidth() {
    return std::array{1, 5, 8, 8, 16, 24, 32, 32, 32, 40, 64, 64}[random() % 12];
  }

  /// With no division that traps and no shift that C leaves undefined.
  Expr any(unsigned width, unsigned depth) {
    const auto constant = [&](Bits value) {
      return context.constant(value & lowBits(width), width);
    };
    if (depth == 0) {
      const unsigned count = 1 << random() % 4;
      return random() % 4 ? resized(word(random() % (byteCount / count) * count, count), width)
                          : constant(random() % 2 ? random() : random() % 9 - 4);
    }
    const auto pick = [&](Op first, Op last) {
      return Op(unsigned(first) + random() % (unsigned(last) - unsigned(first) + 1));
    };
    const Expr left = any(width, depth - 1), right = any(width, random() % depth);
    const unsigned other = someWidth(), kind = random() % 9;
    if (kind == 0) return context.unary(pick(Op::Not, Op::Negate), left);
    if (kind == 1) return context.ifThenElse(any(1, depth - 1), left, right);
    if (kind == 2)
      return resized(
          context.binary(pick(Op::Equal, Op::SLessEqual), any(other, depth - 1), any(other, 0)),
          width);
    if (kind == 3 && other < width)
      return context.concat(any(width - other, depth - 1), any(other, depth - 1));
    if (kind == 3) return resized(any(other, depth - 1), width);
    if (kind == 4 && width > 4)
      return context.binary(
          pick(Op::UDivide, Op::SRemainder), left,
          context.binary(Op::Or, context.binary(Op::And, right, constant(~Bits{2})), constant(1)));
    if (kind == 5 && width > 4)
      return context.binary(pick(Op::ShiftLeft, Op::SShiftRight), left,
                            context.binary(Op::And, right, constant(3)));
    return context.binary(kind % 2 ? pick(Op::Add, Op::Multiply) : pick(Op::And, Op::Xor), left,
                          right);
  }

  Context context;
  std::vector<Expr> bytes;
  std::mt19937_64 random{8};
};

TEST_CASE_FIXTURE(Formulas, "a compiler gives a printed formula the formula's value") {
  std::array<Model, 4> models;
  std::string inputs;
  for (Model& model : models) {
    uint64_t all = 0;
    for (size_t i = 0; i < byteCount; ++i) {
      model.set(bytes[i].variable(),
                std::array<uint64_t, 4>{0, 255, 128,
                                        random() % 256}[std::min<uint64_t>(random() % 6, 3)]);
      all |= static_cast<uint64_t>(model[bytes[i].variable()]) << 8 * i;
    }
    inputs += fmt::format("{:#x},", all);
  }
  std::string checks;
  Evaluator evaluate;
  for (int round = 0; round < 1500; ++round) {
    const Expr expr = any(someWidth(), 1 + round % 3);
    const Reading reading = round % 2 ? Reading::Signed : Reading::Unsigned;
    std::string expected;
    for (const Model& model : models)
      expected +=
          fmt::format(R"("{}",)", printNumber(evaluate(expr, model), expr.width(), reading));
    checks += fmt::format("  CHECK(({}), {})\n", print(expr, reading).text, expected);
  }
  testing::Workspace here;
  here.build("clang-19",
             fmt::format(R"(
#include <stdint.h>
#include <stdio.h>
#include <string.h>
int wrong;
static void check(__int128 value, const char* text, const char* expected) {{
  char found[32];
  value < 0 ? sprintf(found, "%ld", (long)value) : sprintf(found, "%lu", (unsigned long)value);
  if (strcmp(found, expected)) wrong = printf("%s is %s, not %s\n", text, found, expected);
}}
#define CHECK(e, ...) {{ static const char* all[] = {{__VA_ARGS__}}; check(e, #e, all[round]); }}
int main(void) {{
  uint64_t inputs[] = {{{}}};
  for (int round = 0; round < 4; round++) {{
    unsigned char* in = (unsigned char*)&inputs[round];
{}  }}
  return wrong != 0;
}})",
                         inputs, checks),
             {"-fwrapv", "-w"});
  const CommandResult result = here.run({"./program"});
  CHECK_MESSAGE(result.status == 0, result.output.substr(0, 3000));
}

TEST_CASE_FIXTURE(Formulas, "formulas read as a person would write them") {
  const Expr number = word(0, 4), share = word(4, 4);
  CHECK(print(context.binary(Op::SLess,
                             context.binary(Op::Add, number, context.constant(0xfffffffd, 32)),
                             share),
              Reading::Unsigned)
            .text == "*(int32_t*)&in[0] - 3 < *(int32_t*)&in[4]");
  CHECK(print(context.unary(Op::Not, context.binary(Op::Equal, bytes[2], context.constant('a', 8))),
              Reading::Unsigned)
            .text == "in[2] != 'a'");
  CHECK(print(context.binary(Op::FloatMultiply, share, context.constant(0x41000000, 32)),
              Reading::Float)
            .text == "*(float*)&in[4] * 8.0f");
}

TEST_CASE_FIXTURE(Formulas, "a formula whose text would have no end is cut") {
  Expr hash = word(0, 4);
  for (int round = 0; round < 100'000; ++round)
    hash = context.binary(Op::Xor, context.binary(Op::Multiply, hash, hash),
                          context.binary(Op::Add, hash, word(4, 4)));
  const Printed printed = print(hash, Reading::Unsigned, 100);
  CHECK(!printed.isWhole);
  CHECK(printed.text.size() <= 100);
  CHECK(testing::contains(printed.text, "&in[4]"));
  CHECK(testing::contains(printed.text, "..."));
  const auto named = [&](Expr part) {
    return part == hash ? std::optional(Alias{"hash()"}) : std::nullopt;
  };
  CHECK(printAsC(
            context.binary(Op::UDivide, hash, context.constant(3, 32)), Reading::Unsigned,
            [](Expr) { return VariableName{"in"}; }, 100, named)
            .text == "hash() / 3");
  CHECK(variablesOf({hash}) == bytes);
}

} // namespace
} // namespace breakpath::solver
