#include "step/syntax/command_error.h"
#include "step/syntax/commands.h"
#include "step/syntax/syntax.h"

#include <doctest/doctest.h>

#include <random>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace breakpath::step {
namespace {

using doctest::Contains;

/// In prefix form.
std::string shapeOf(const Syntax& syntax) {
  if (syntax.kind == Syntax::Literal || syntax.kind == Syntax::Name) return syntax.token.text;
  std::string text = syntax.kind == Syntax::Index    ? "[]"
                     : syntax.kind == Syntax::Choice ? "?"
                     : syntax.kind == Syntax::Member ? "." + syntax.token.text
                                                     : syntax.token.text;
  if (!syntax.type.base.empty())
    text += "<" + syntax.type.base + std::string(syntax.type.pointers, '*') + ">";
  for (const Syntax& operand : syntax.operands) text += " " + shapeOf(operand);
  return "(" + text + ")";
}

std::string shapeOf(const std::string& text) {
  return shapeOf(parseExpression(text, {[](const std::string& name) { return name == "cell"; }}));
}

TEST_CASE("the table of commands is in the order of the verbs, and no word is taken twice") {
  for (size_t i = 0; i < commandRows().size(); ++i) {
    const CommandRow& row = commandRows()[i];
    CHECK(static_cast<size_t>(row.verb) == i);
    CHECK(&findCommand(row.name) == &row);
    for (std::string_view aliases = row.aliases; !aliases.empty();)
      CHECK(&findCommand(takeWord(aliases)) == &row);
  }
}

TEST_CASE("a command goes by its short form, or by any start of its name that is unique") {
  CHECK(parseRequest("s")->verb == Verb::Step);
  CHECK(parseRequest("  sol x > 1 ")->argument == "x > 1");
  CHECK(parseRequest("p*q")->argument == "*q");
  CHECK(parseRequest("p/x n")->format == "x");
  CHECK(parseRequest("frame variable")->verb == Verb::Locals);
  CHECK(parseRequest("frame variable n")->verb == Verb::Print);
  CHECK(parseRequest("breakpoint set -f a.c -l 3")->argument == "a.c:3");
  CHECK(!parseRequest("# a comment"));
  CHECK_THROWS_WITH_AS(parseRequest("ba"), Contains("back, backtrace"), CommandError);
  CHECK_THROWS_WITH_AS(parseRequest("nxet"), Contains("did you mean `next`"), CommandError);
  CHECK_THROWS_WITH_AS(parseRequest("print"), Contains("usage: print EXPR"), CommandError);
  CHECK_THROWS_WITH_AS(parseRequest("finish now"), Contains("no argument"), CommandError);
}

TEST_CASE("locations and inputs") {
  const Spot spot = parseSpot("src/a.c:12 if x == ':'");
  CHECK(std::tie(spot.file, spot.line, spot.condition) == std::tuple("src/a.c", 12, "x == ':'"));
  CHECK(parseSpot("Table::find").function == "Table::find");
  CHECK(parseSpot("verify").condition.empty());
  CHECK_THROWS_AS(parseSpot("a.c:"), CommandError);
  CHECK_THROWS_AS(parseSpot("99999999999"), CommandError);

  CHECK(parseInputChange(R"("a\x00b\n" "\101")").bytes == std::string("a\0b\nA", 5));
  CHECK(parseInputChange(R"(arg1 = "")").name == "arg1");
  CHECK(parseInputChange("rand 4, -1").numbers == std::vector<uint64_t>{4, ~uint64_t{0}});
  CHECK(parseInputChange("< my file").file == "my file");
  CHECK_THROWS_WITH_AS(parseInputChange("12"), Contains("in quotes"), CommandError);
}

TEST_CASE("operators bind as in C") {
  CHECK(shapeOf("a + b * c << 2 == d & e || !f") == "(|| (& (== (<< (+ a (* b c)) 2) d) e) (! f))");
  CHECK(shapeOf("a - b - c") == "(- (- a b) c)");
  CHECK(shapeOf("a ? b : c ? d : e") == "(? a b (? c d e))");
  CHECK(shapeOf("*p->next[1].x") == "(* (.x ([] (.next (* p)) 1)))");
  CHECK(shapeOf("(const struct s*)p + 1") == "(+ (<struct s*> p) 1)");
  CHECK(shapeOf("(cell)-x") == "(<cell> (- x))");
  CHECK(shapeOf("(count)-x") == "(- count x)");
  CHECK(shapeOf("sizeof(unsigned long) * sizeof x") == "(* (<unsigned long>) (sizeof x))");
}

TEST_CASE("a bad expression is told, however large") {
  CHECK_THROWS_WITH_AS(parseExpression("x = 1"), Contains("write `==`"), CommandError);
  CHECK_THROWS_WITH_AS(parseExpression("(x + 1"), Contains("`)` is missing"), CommandError);
  CHECK_THROWS_WITH_AS(parseExpression("09"), Contains("not a number"), CommandError);
  CHECK_THROWS_WITH_AS(parseExpression("'ab'"), Contains("one character"), CommandError);
  CHECK_THROWS_WITH_AS(parseExpression(std::string(900, '(')), Contains("too deeply"),
                       CommandError);
  CHECK_THROWS_WITH_AS(parseExpression(std::string(100'000, '!')), Contains("too long"),
                       CommandError);
}

TEST_CASE("mutated lines are parsed or refused") {
  const std::string seeds[] = {"p/x (struct s*)p->a[1] + 0x1fu", R"(input arg1 "a\x41\101" '\n')",
                               "break a.c:3 if M > 1.5e3f ? sizeof(int[2]) : f(a, b)"};
  std::mt19937 random(8);
  for (int round = 0; round < 3000; ++round) {
    const std::string& other = seeds[random() % std::size(seeds)];
    std::string line = seeds[round % std::size(seeds)].substr(random() % 16);
    for (unsigned edits = random() % 4; edits > 0; --edits)
      line.replace(random() % (line.size() + 1), random() % 4,
                   other.substr(random() % other.size(), random() % 4));
    if (round % 4 == 0) line += static_cast<char>(random());
    CAPTURE(line);
    CHECK_NOTHROW(
        LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(line.data()), line.size()));
  }
}

} // namespace
} // namespace breakpath::step
