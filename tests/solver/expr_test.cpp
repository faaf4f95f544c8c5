#include "tests/solver/formulas.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <doctest/doctest.h>
#include <random>

namespace breakpath::solver {
namespace {

bool hasRange(Expr expr, Bits least, Bits greatest) {
  return expr.range().least == least && expr.range().greatest == greatest;
}

Bits bitsOf(long double value, unsigned width) {
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (width == 64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  Bits bits = 0;
  std::memcpy(&bits, &value, 10);
  return bits;
}

/// Zeros, a denormal, ordinary numbers, infinity, NaNs, and encodings that only the x87 has.
std::vector<Bits> awkwardFloats(unsigned width) {
  const Bits infinity = bitsOf(INFINITY, width);
  std::vector<Bits> values{0, bitsOf(-0.0L, width), 1, infinity, infinity + 1, lowBits(width)};
  for (const long double value : {0.1L, -2.5L, 2147483648.0L, -2147483648.0L, 1e30L})
    values.push_back(bitsOf(value, width));
  if (width == 80) values.insert(values.end(), {Bits{1} << 63, Bits{0x4000} << 64 | 5});
  return values;
}

} // namespace

TEST_CASE_FIXTURE(Formulas, "C's promotions and truth values leave no trace") {
  const Expr c = byte("c");
  const Expr isDigit = op(Op::SLess, zext(c), 58);
  CHECK(no(op(Op::Equal, zext(isDigit), 0)) == op(Op::ULess, c, 58));
  CHECK(op(Op::Equal, sext(c), -1) == op(Op::Equal, c, 255));
  CHECK(op(Op::Equal, sext(c), 200).isFalse());
  CHECK(op(Op::SLessEqual, zext(c), 255).isTrue());
  CHECK(op(Op::SLess, sext(c), sext(byte("d"))) == op(Op::SLess, c, byte("d")));
  CHECK(context.extract(op(Op::Add, sext(c), 1), 0, 8) == op(Op::Add, c, 1));
}

TEST_CASE_FIXTURE(Formulas, "a word that is stored in bytes and loaded again is the same word") {
  const Expr c = byte("c");
  for (const Expr stored : {word("x"), op(Op::Multiply, word("x"), word("y")), sext(c), zext(c),
                            op(Op::Add, sext(c), 1), zext(op(Op::Equal, c, 1))}) {
    Expr loaded = context.extract(stored, 0, 8);
    for (unsigned low = 8; low < 32; low += 8)
      loaded = context.concat(context.extract(stored, low, 8), loaded);
    CHECK(loaded == stored);
  }
}

TEST_CASE_FIXTURE(Formulas, "a word that is put together with shifts is a Concat") {
  Expr assembled = context.constant(0, 32);
  for (const char* name : {"x3", "x2", "x1", "x0"})
    assembled = op(Op::Or, op(Op::ShiftLeft, assembled, 8), zext(byte(name)));
  CHECK(assembled == word("x"));
}

TEST_CASE_FIXTURE(Formulas, "linear terms are collected") {
  const Expr x = word("x");
  const Expr y = word("y");
  Expr total = y;
  for (int i = 0; i < 20'000; ++i) total = op(Op::Add, op(Op::Add, total, x), 1);
  CHECK(total == op(Op::Add, op(Op::Add, op(Op::Multiply, x, 20'000), 20'000), y));
  CHECK(op(Op::Subtract, op(Op::Add, x, y), x) == y);
  CHECK(op(Op::ShiftLeft, x, 1) == op(Op::Add, x, x));
  CHECK(!op(Op::ULess, op(Op::Add, x, 10), x).isConstant());
}

TEST_CASE_FIXTURE(Formulas, "bounds are tight for the usual array offsets") {
  const Expr offset = op(Op::Add, op(Op::Multiply, zext(byte("c"), 64), 4), 8);
  CHECK(hasRange(offset, 8, 1028));
  CHECK(offset.trailingZeros() == 2);
  CHECK(hasRange(op(Op::And, word("x"), 255), 0, 255));
  CHECK(hasRange(op(Op::URemainder, word("x"), 10), 0, 9));
  CHECK(hasRange(op(Op::Add, op(Op::SRemainder, word("x"), 10), 9), 0, 18));
  CHECK(hasRange(op(Op::Add, sext(byte("c")), 128), 0, 255));
  Expr count = context.constant(0, 32);
  for (int i = 0; i < 100; ++i)
    count = op(Op::Add, count, zext(op(Op::Equal, byte("c" + std::to_string(i)), 'a')));
  CHECK(hasRange(count, 0, 100));
}

TEST_CASE_FIXTURE(Formulas, "an expression may be deeper than the call stack") {
  const Expr x = context.variable("x", 32);
  Expr deep = x;
  uint32_t expected = 7;
  for (int i = 0; i < 60'000; ++i) {
    deep = op(Op::Xor, op(Op::Add, deep, 3), 0x55);
    expected = (expected + 3) ^ 0x55;
  }
  Model model;
  model.set(x.variable(), 7);
  CHECK((evaluate(deep, model) == expected));
  CHECK(context.substitute(deep, [&](Expr) { return context.constant(7, 32); }) ==
        context.constant(expected, 32));
  CHECK(evaluate(op(Op::Equal, deep, expected), model) == 1);
}

TEST_CASE_FIXTURE(Formulas, "lookup gives the entry, in every encoding") {
  std::mt19937 random(1);
  const auto crc = [](uint32_t entry) {
    for (int bit = 0; bit < 8; ++bit) entry = (entry >> 1) ^ ((entry & 1) != 0 ? 0xedb88320 : 0);
    return entry;
  };
  const std::vector<std::function<uint32_t(uint32_t)>> tables{
      crc, [](uint32_t c) { return c >= 'a' && c <= 'z' ? c - 32 : c; },
      [](uint32_t c) { return c >= '0' && c <= '9' ? 2048 : 0; },
      [&](uint32_t) { return random(); }};
  const Expr c = byte("c");
  const Expr indexes[] = {zext(c), op(Op::Multiply, zext(c), 4), op(Op::Add, zext(c), 37),
                          op(Op::And, c, 0x5a), zext(op(Op::ULess, c, 9))};
  for (const auto& table : tables) {
    for (const size_t size : {1, 2, 100, 256, 300}) {
      std::vector<Expr> entries;
      while (entries.size() < size) entries.push_back(context.constant(table(entries.size()), 32));
      if (size == 100) entries[50] = word("x");
      for (const Expr index : indexes) {
        const Expr found = context.lookup(entries, index);
        size_t wrong = 0;
        for (Model model; model[c.variable()] < 256;
             model.set(c.variable(), model[c.variable()] + 1))
          if (const Bits at = evaluate(index, model); at < size)
            wrong += evaluate(found, model) != evaluate(entries[at], model) ? 1 : 0;
        CHECK(wrong == 0);
      }
    }
  }
}

TEST_CASE_FIXTURE(Formulas, "floats fold as the machine computes") {
  const auto number = [&](long double value, unsigned width) {
    return context.constant(bitsOf(value, width), width);
  };
  CHECK(op(Op::FloatAdd, number(0.1F, 32), number(0.2F, 32)) == number(0.1F + 0.2F, 32));
  CHECK(op(Op::FloatDivide, number(1, 80), number(3, 80)) == number(1.0L / 3, 80));
  CHECK(op(Op::FloatEqual, number(NAN, 64), number(NAN, 64)).isFalse());
  CHECK(op(Op::FloatDivide, number(0, 32), number(0, 32)) == context.constant(0xffc00000, 32));
  CHECK(context.convert(Op::FloatToSigned, number(-2.9, 64), 32) == context.constant(-2, 32));
  CHECK(context.convert(Op::FloatToSigned, number(3e9, 64), 32) == context.constant(1U << 31, 32));
  CHECK(context.convert(Op::UnsignedToFloat, context.constant(-1, 64), 32) == number(0x1p64, 32));
}

TEST_CASE_FIXTURE(Formulas, "Z3 and the evaluator agree on every bit of a float") {
  Solver solver(context, {.layers = parseSolverLayers("concrete")}, cancellation);
  for (const unsigned width : {32, 64, 80}) {
    const Expr a = context.variable("a" + std::to_string(width), width);
    const Expr b = context.variable("b" + std::to_string(width), width);
    std::vector<Expr> results;
    for (const Op binary : {Op::FloatAdd, Op::FloatSubtract, Op::FloatMultiply, Op::FloatDivide,
                            Op::FloatEqual, Op::FloatLess, Op::FloatLessEqual})
      results.push_back(op(binary, a, b));
    for (const Op unary :
         {Op::FloatToFloat, Op::FloatToSigned, Op::SignedToFloat, Op::UnsignedToFloat})
      for (const unsigned to : {32, 64, 80}) results.push_back(context.convert(unary, a, to));
    const std::vector<Bits> values = awkwardFloats(width);
    for (size_t i = 0; i < values.size(); ++i) {
      INFO("value ", i, " of width ", width);
      Model model;
      model.set(a.variable(), values[i]);
      model.set(b.variable(), values[i * 3 % values.size()]);
      Expr agrees = context.boolean(true);
      for (const Expr result : results)
        agrees =
            op(Op::And, agrees,
               op(Op::Equal, result, context.constant(evaluate(result, model), result.width())));
      const PathCondition path =
          pathOf({op(Op::Equal, a, context.constant(values[i], width)),
                  op(Op::Equal, b, context.constant(model[b.variable()], width))});
      CHECK(std::holds_alternative<Unsat>(solver.check(path, no(agrees), model)));
    }
  }
}

TEST_CASE("copies of a model are independent") {
  Model first;
  first.set(3, 7);
  Model second = first;
  CHECK(second.isSameAs(first));
  second.set(3, 8);
  CHECK(!second.isSameAs(first));
  CHECK((first[3] == 7 && second[3] == 8 && first[900] == 0));
}

TEST_CASE_FIXTURE(Formulas, "operands of the wrong width are refused") {
  CHECK_THROWS_AS(op(Op::Add, byte("c"), word("x")), std::invalid_argument);
  CHECK_THROWS_AS(op(Op::FloatAdd, byte("c"), byte("c")), std::invalid_argument);
  CHECK_THROWS_AS(context.extract(byte("c"), 4, 5), std::invalid_argument);
  CHECK_THROWS_AS(context.variable("c", 9), std::invalid_argument);
}

} // namespace breakpath::solver
