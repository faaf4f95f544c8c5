#include "support/command.h"
#include "tests/frontend/lowered.h"

namespace breakpath::test {
namespace {

using ir::Op;
using Ids = std::vector<uint32_t>;

std::string span(const ir::Place& place) {
  const auto text = [](ir::Position at) {
    return std::to_string(at.line) + ':' + std::to_string(at.column);
  };
  return text(place.begin) + ' ' + text(place.caret) + ' ' + text(place.end);
}

TEST_SUITE_BEGIN("lowering statements");

TEST_CASE("a for loop's increment follows its body") {
  const Lowered lowered("void f(int n) { for (int i = 0; i < n; ++i) { if (i) continue; n--; } }");
  const std::vector<Ids> expected{{1}, {2}, {3, 6}, {4, 5}, {5}, {2}, {}};
  REQUIRE(lowered.f.endStatement == expected.size());
  for (uint32_t i = 0; i < expected.size(); ++i) {
    CHECK(std::ranges::equal(lowered.statement(i).successors, expected[i]));
    CHECK(lowered.statement(i).mayReturn == (i == 6));
  }
}

TEST_CASE("a constant condition is a jump") {
  const Lowered lowered("static const int on = 1; void f(int n) { while (on) n++; }");
  CHECK(lowered.count(Op::Branch) == 0);
  CHECK(std::ranges::equal(lowered.statement(1).successors, Ids{2}));
  CHECK(Lowered("void f(void) { for (;;); }").statement(0).successors.empty());
}

TEST_CASE("a switch lists its cases as bits, and may enter a loop") {
  const Lowered lowered(R"(void f(int n) {
    switch (n) { case -1: case 2 ... 5: do { n--; case 7: n--; } while (n); }
  })");
  CHECK(lowered.text() == "r0 = LoadLocal i32 n; "
                          "Switch i32 r0 4294967295 to 4, 2...5 to 4, 7 to 9, else 19");
}

TEST_CASE("a computed goto may reach each label whose address is taken") {
  const Lowered lowered(R"(int f(int n) {
    static void* table[] = {&&one};
    goto *(n ? table[0] : &&three);
    one: return 1;
    two: return 2;
    three: return 3;
  })");
  CHECK(std::ranges::equal(lowered.statement(1).successors, Ids{2, 4}));
  CHECK(lowered.f.addressedLabels.at(0).name == "one");
}

TEST_CASE("a statement expression belongs to the statement around it") {
  const Lowered lowered("#include <assert.h>\n"
                        "int f(int n) { assert(n); n = ({ if (n > 2) return 1; n; }); }");
  CHECK(lowered.f.endStatement - lowered.f.firstStatement == 4);
  CHECK(lowered.mentions() == "__assert_fail");
  CHECK(lowered.statement(2).mayReturn);
}

TEST_CASE("only main returns zero at its closing brace") {
  const Lowered lowered("int f(void) {} int main(void) {}");
  CHECK(lowered.text() == "Return");
  CHECK(lowered.program.functions[functionId(lowered.program, "main")].nodes.back().a != ir::none);
}

TEST_CASE("a local has an address only if it needs one") {
  const Lowered lowered("void g(int*); void f(int a, int b) { int c[1]; a = b; g(&b); }");
  CHECK_FALSE(lowered.local("a").addressTaken);
  CHECK(lowered.local("b").addressTaken);
  CHECK(lowered.local("c").addressTaken);
}

TEST_CASE("a local and a compound literal live in their block, a temporary in its statement") {
  const Lowered lowered(R"(struct S { int m; } g(void);
    void f(int n) { n = 1; { n = g().m; int* p = (int[]){n}; n = *p; } n = 2; })");
  REQUIRE(lowered.f.locals.size() == 4);
  CHECK(lowered.f.locals[1].scopeEnd == lowered.statement(2).end);
  for (const ir::Local& local : {lowered.local("p"), lowered.f.locals[3]}) {
    CHECK(local.scopeBegin == lowered.statement(2).begin);
    CHECK(local.scopeEnd == lowered.statement(4).end);
  }
}

TEST_CASE("a compound literal that is only read is a temporary") {
  const Lowered lowered("struct S { int a, b; } s; void f(void) { s = (struct S){s.b, s.a}; }");
  CHECK(lowered.f.locals.at(0).scopeEnd == lowered.statement(1).end);
}

TEST_CASE("an array's length is evaluated once") {
  const Lowered lowered("int g(void); long f(void) { int a[g()][2]; return sizeof a; }");
  CHECK(lowered.mentions() == "g");
  CHECK(lowered.local("a").isVariableLength);
  CHECK(lowered.count(Op::Allocate) == 1);
  CHECK(lowered.text(2).starts_with("r0 = LoadLocal u64 $1; r1 = Constant u64 8; r2 = Multiply"));
  CHECK(Lowered("int f(int n, int a[][n]) { return a[1][0]; }").text() ==
        "r0 = LoadLocal i32 n; r1 = Convert u64 r0 from i32; StoreLocal u64 r1 $2");
}

TEST_CASE("cleanups run on each way out of their scope") {
  const auto calls = [](const std::string& inner) {
    return Lowered("void a(int*); void b(int*); void f(int n) {"
                   "int x __attribute__((cleanup(a))); while (n) {"
                   "int y __attribute__((cleanup(b))); " +
                   inner + "} out:; }")
        .mentions();
  };
  CHECK(calls("") == "b a");
  CHECK(calls("break;") == "b b a");
  CHECK(calls("goto out;") == "b b a");
  CHECK(calls("goto in; in:;") == "b a");
  CHECK(calls("return;") == "b a b a");
}

TEST_CASE("places are those of debug info") {
  const Lowered lowered("#define SET(to) to = 1\n"
                        "void f(int* data, int n) {\n"
                        "  if (n > 10) data[n] = n;\n"
                        "  SET(*data);\n"
                        "  int a = 1, bc = 22;\n"
                        "#line 70 \"grammar.y\"\n"
                        "  do {} while (n);\n"
                        "}");
  CHECK(span(lowered.statement(1).place) == "3:6 3:9 3:13");
  CHECK(span(lowered.f.places[lowered.all(Op::Store).at(0).place]) == "3:15 3:15 3:21");
  CHECK(span(lowered.f.places[lowered.all(Op::Store).at(1).place]) == "4:3 4:3 4:12");
  CHECK(span(lowered.statement(5).place) == "5:14 5:14 5:20");
  CHECK(span(lowered.statement(6).place) == "70:15 70:16 70:17");
  const ir::File& generated = lowered.program.files[lowered.statement(6).place.file];
  CHECK(generated.path.ends_with("/grammar.y"));
  CHECK(generated.md5.empty());
}

TEST_CASE("the invariants notice damage") {
  ir::Program program = parsed("int f(int a) { return a + 1; }");
  std::vector<ir::Node>& nodes = program.functions.at(0).nodes;
  REQUIRE(violations(program).empty());
  SUBCASE("order") { std::swap(nodes[3], nodes[4]); }
  SUBCASE("types") { nodes[3].type.isSigned = false; }
  SUBCASE("successors") { program.statements[0].successors.clear(); }
  CHECK_FALSE(violations(program).empty());
}

TEST_CASE("generated programs keep the invariants") {
  const TemporaryFolder folder;
  for (const char* seed : {"1", "2", "3", "4"}) {
    CAPTURE(seed);
    const CommandResult generated =
        runCommand({"csmith", "--seed", seed, "--max-funcs", "4"}, folder.path());
    REQUIRE(generated.status == 0);
    for (const frontend::Compiler compiler : {clang, gcc}) {
      const ir::Program program = parsed(generated.output, compiler, {"-I/usr/include/csmith"});
      CHECK(program.functions[functionId(program, "func_1")].hasSource());
      for (const std::string& violation : violations(program)) FAIL_CHECK(violation);
    }
  }
}

TEST_SUITE_END();

} // namespace
} // namespace breakpath::test
