// Where the two compilers' binaries differ. Each expectation was seen in a binary built at -O0.
#include "tests/frontend/lowered.h"

namespace breakpath::test {
namespace {

using ir::Op;

std::string order(const std::string& code, frontend::Compiler compiler) {
  return Lowered("int a(void), b(void), c(int), two(int, int), *p(void), x; long wide(void);"
                 "struct S { int m, n; } *s(void), *t(void); void f(int r, int* v) {" +
                     code + "; }",
                 compiler)
      .mentions();
}

/// The expression that computes `value`, with its variables and constants.
std::string tree(const Lowered& lowered, ir::Register value) {
  const auto& nodes = lowered.f.nodes;
  const ir::Node& node = *std::find_if(nodes.begin(), nodes.end(),
                                       [&](const ir::Node& each) { return each.result == value; });
  const auto infix = [&](const char* symbol) {
    return '(' + tree(lowered, node.a) + symbol + tree(lowered, node.b) + ')';
  };
  switch (node.op) {
  case Op::Constant: return std::to_string(node.constant);
  case Op::LoadLocal: return lowered.f.locals[node.local].name;
  case Op::Convert: return tree(lowered, node.a);
  case Op::Negate: return '-' + tree(lowered, node.a);
  case Op::Add: return infix(" + ");
  case Op::Subtract: return infix(" - ");
  case Op::Multiply: return infix(" * ");
  case Op::Divide: return infix(" / ");
  case Op::Equal: return infix(" == ");
  case Op::Less: return infix(" < ");
  case Op::LessEqual: return infix(" <= ");
  default: return "?";
  }
}

std::string computed(const std::string& expression, frontend::Compiler compiler = gcc,
                     const std::vector<std::string>& flags = {}) {
  const Lowered lowered("int f(int a, int b, unsigned u, volatile int v) { return " + expression +
                            "; }",
                        compiler, flags);
  return tree(lowered, lowered.all(Op::Return).at(0).a);
}

TEST_SUITE_BEGIN("lowering as each compiler does");

TEST_CASE("order of evaluation") {
  const struct {
    const char* code;
    const char* inClang;
    const char* inGcc;
  } cases[] = {
      {"two(a(), b())", "a b two", "b a two"},
      {"v[a()] = c(b())", "b c a", "b a c"},
      {"v[a()] = wide()", "wide a", "wide a"},
      {"v[a()] = b() + 1", "b a", "b a"},
      {"v[a()] += b()", "b a", "b a"},
      {"v[a()] += x", "x a", "a x"},
      {"*s() = *t()", "s t", "t s"},
      {"r = a()[p()]", "a p", "p a"},
      {"r = x + a()", "x a", "a x"},
      {"r = x - a()", "x a", "x a"},
      {"r = x + wide()", "x wide", "x wide"},
      {"r = -a() + b()", "a b", "b a"},
      {"r = a() - (b(), x)", "a b x", "b a x"},
      {"struct S i = {.n = a(), .m = b()}", "b a", "b a"},
  };
  for (const auto& each : cases) {
    CAPTURE(each.code);
    CHECK(order(each.code, clang) == each.inClang);
    CHECK(order(each.code, gcc) == each.inGcc);
  }
}

TEST_CASE("GCC assumes that signed arithmetic does not overflow") {
  const std::pair<const char*, const char*> cases[] = {
      {"a + 1 > a", "1"},
      {"a + 100 < 50", "(a < -50)"},
      {"a + b < a", "(b < 0)"},
      {"a - b > a", "(b < 0)"},
      {"a * 3 > 0", "(0 < a)"},
      {"a * -3 >= 1", "(a < 0)"},
      {"a * 4 == 9", "0"},
      {"a * 2 / 2", "a"},
      {"a * b / b", "a"},
      {"a * 6 % 3", "0"},
      {"-a < 0", "(0 < a)"},
      {"a + 1 > b", "(b <= a)"},
      {"a + 5 < b + 7", "(a <= (b + 1))"},
      {"(a + 2) / 2 <= 3", "(a <= 5)"},
      {"a * a < 0", "0"},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK(computed(each.first) == each.second);
  }
}

TEST_CASE("other arithmetic stays as it is written") {
  CHECK(computed("a + 1 > a", clang) == "(a < (a + 1))");
  CHECK(computed("a + 1 > a", gcc, {"-fwrapv"}) == "(a < (a + 1))");
  CHECK(computed("a + 1 > a", gcc, {"-fno-strict-overflow"}) == "(a < (a + 1))");
  CHECK(computed("u + 1 > u") == "(u < (u + 1))");
  CHECK(computed("v + b < v") == "((v + b) < v)");
  CHECK(computed("(b = a + 1) < 0") == "((a + 1) < 0)");
  CHECK(computed("a - b < 0") == "((a - b) < 0)");
  CHECK(computed("a * 3 > 9") == "(9 < (a * 3))");
}

TEST_CASE("GCC computes a wide bit-field in its own width") {
  const std::string source = "struct { unsigned long m : 40; } s; long f(void) { return s.m + 1; }";
  CHECK(Lowered(source, gcc).text().find("Constant u64 1099511627775") != std::string::npos);
  CHECK(Lowered(source, clang).count(Op::And) == 0);
}

TEST_CASE("the user's code sees the macros of its own compiler") {
  const std::string source = R"(
    #define _GNU_SOURCE
    #include <math.h>
    #include <stdlib.h>
    #if defined __clang__
    int f(void) { return -1; }
    #elif __GNUC_PREREQ(5, 0)
    int f(void) { return __GNUC__; }
    #endif
  )";
  CHECK(Lowered(source, clang).all(Op::Constant).at(0).constant == -1);
  const Lowered lowered(source, gcc);
  CHECK(lowered.all(Op::Constant).at(0).constant == 12);
  CHECK_FALSE(lowered.program.units.at(0).hasOtherCompilersMacros);
}

TEST_CASE("code that only GCC parses gives way to the branch for Clang, and that is recorded") {
  const Lowered lowered(R"(
    #ifndef __clang__
    void* open(void) __attribute__((malloc(__builtin_free, 1)));
    #endif
    void f(void) {}
  )",
                        gcc);
  CHECK(lowered.program.units.at(0).hasOtherCompilersMacros);
}

/// The value of a constant expression, as a version of a compiler sees it.
int64_t valueFor(frontend::Compiler compiler, const std::string& version, const std::string& file,
                 const std::string& expression) {
  const TemporaryFolder folder;
  writeFile(folder / file, "long f(void) { return " + expression + "; }");
  const ir::Program program =
      frontend::parseProgram({{folder / file, folder.path(), {}, compiler, version}});
  const std::vector<ir::Node>& nodes = program.functions[functionId(program, "f")].nodes;
  return std::ranges::find(nodes, Op::Constant, &ir::Node::op)->constant;
}

TEST_CASE("the version of a compiler decides its default standard and its macros") {
  CHECK(valueFor(gcc, "14.2.0", "a.c", "__STDC_VERSION__") == 201710);
  CHECK(valueFor(gcc, "15.1.0", "a.c", "__STDC_VERSION__") == 202311);
  CHECK(valueFor(gcc, "15.1.0", "a.cpp", "__cplusplus") == 201703);
  CHECK(valueFor(gcc, "16.1.0", "a.cpp", "__cplusplus") == 202002);
  CHECK(valueFor(clang, "14.0.6", "a.cpp", "__cplusplus") == 201402);
  CHECK(valueFor(clang, "16.0.6", "a.cpp", "__cplusplus") == 201703);
  CHECK(valueFor(gcc, "11.3.0", "a.c", "__GNUC__ * 100 + __GNUC_MINOR__") == 1103);
  CHECK(valueFor(clang, "22.1.0", "a.c", "__clang_major__") == 22);
}

TEST_CASE("GCC's names of floats are known, whether or not glibc declares them for Clang") {
  const TemporaryFolder headers;
  writeFile(headers / "newer.h", "typedef __float128 _Float128;\ntypedef float _Float32;\n");
  for (const std::string include : {"", "#include <newer.h>\n"}) {
    const Lowered lowered(include + "long f(void) { return sizeof(_Complex _Float128) + "
                                    "sizeof(_Float64x) + sizeof(_Float32); }",
                          gcc, {"-isystem", headers.path()});
    CHECK(lowered.all(Op::Constant).at(0).constant == 32 + 16 + 4);
  }
}

TEST_SUITE_END();

} // namespace
} // namespace breakpath::test
