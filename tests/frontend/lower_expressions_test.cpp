#include "tests/frontend/lowered.h"

namespace breakpath::test {
namespace {

using ir::Op;

TEST_SUITE_BEGIN("lowering expressions");

TEST_CASE("an element is stored through Index") {
  CHECK(Lowered("void f(int i) { int a[4]; a[i] = 1; }").text() ==
        "r0 = Constant i32 1; r1 = LocalAddress ptr a; r2 = LoadLocal i32 i; "
        "r3 = Convert i64 r2 from i32; r4 = Index ptr r1, r3 by 4; Store i32 r4, r0");
}

TEST_CASE("compound assignment computes in the promoted type") {
  CHECK(Lowered("void f(unsigned char c, long n) { c <<= n; }").text() ==
        "r0 = LoadLocal i64 n; r1 = LoadLocal u8 c; r2 = Convert i32 r1 from u8; "
        "r3 = Convert i32 r0 from i64; r4 = ShiftLeft i32 r2, r3; r5 = Convert u8 r4 from i32; "
        "StoreLocal u8 r5 c");
}

TEST_CASE("a conversion to _Bool compares") {
  CHECK(Lowered("_Bool f(double d) { return d; }").text() ==
        "r0 = LoadLocal f64 d; r1 = Constant f64 0; r2 = NotEqual f64 r0, r1; "
        "r3 = Convert u8 r2 from u1; Return u8 r3");
}

TEST_CASE("what folds is one constant") {
  const auto folded = [](const std::string& type, const std::string& expression) {
    return Lowered("unsigned long strlen(const char*); struct S { char a; int b; };" + type +
                   " f(int x) { return " + expression + "; }")
        .text();
  };
  CHECK(folded("int", "strlen(\"abc\") - 4") == "r0 = Constant i32 -1; Return i32 r0");
  CHECK(folded("int", "__builtin_offsetof(struct S, b)") == "r0 = Constant i32 4; Return i32 r0");
  CHECK(folded("int", "__builtin_constant_p(x) ? x : 7") == "r0 = Constant i32 7; Return i32 r0");
  CHECK(folded("int", "_Generic(x, int: 1, default: x)") == "r0 = Constant i32 1; Return i32 r0");
  CHECK(folded("float", "1") == "r0 = Constant f32 1065353216; Return f32 r0");
  CHECK(folded("__int128", "(__int128)1 << 64") ==
        "r0 = Constant i128 18446744073709551616; Return i128 r0");
}

TEST_CASE("undefined arithmetic on constants is left for the checks") {
  CHECK(Lowered("int f(void) { return 1 / 0; }").count(Op::Divide) == 1);
  CHECK(Lowered("int f(void) { return 2147483647 + 1; }").count(Op::Add) == 1);
}

TEST_CASE("addresses and discarded values are not loaded") {
  const std::string head = "struct S { int m; }; void f(struct S* p, volatile int* v) {";
  CHECK(Lowered(head + "int* q = &p[2].m; (void)p->m; *p; p->m + 1; }").count(Op::Load) == 0);
  CHECK(Lowered(head + "(void)*v; }").count(Op::Load) == 1);
}

TEST_CASE("a packed bit-field starts within its first byte") {
  const Lowered lowered("struct __attribute__((packed)) S { int a : 11; long b : 60; };"
                        "long f(struct S* s) { return s->b; }");
  CHECK(lowered.text() == "r0 = LoadLocal ptr s; r1 = Member ptr r0 at 1; "
                          "r2 = LoadBits i64 r1 60 bits at 3; Return i64 r2");
}

TEST_CASE("only an inner array member of a struct narrows") {
  const std::string types = "struct S { char a[4]; union { char u[2]; int i; }; char z[1]; };";
  const Lowered inner(types + "char* f(struct S* s) { return s->a; }");
  CHECK(print(inner.program, inner.f, inner.all(Op::Narrow).at(0)) ==
        "r2 = Narrow ptr r1 a size 4");
  CHECK(Lowered(types + "int f(struct S* s) { return s->u[0] + s->z[0]; }").count(Op::Narrow) == 0);
}

TEST_CASE("a pointer goes back by a negative stride") {
  CHECK(Lowered("int* f(int* p, unsigned n) { return p - n; }").all(Op::Index).at(0).scale == -4);
}

TEST_CASE("logical operators branch") {
  CHECK(Lowered("int f(int a, int b) { return a && b; }").count(Op::Branch) == 1);
  CHECK(Lowered("void f(int a, int b) { if (a && b) a = 1; }").count(Op::Branch) == 2);
  CHECK(Lowered("int f(int a) { return a ? 4 : 5; }").count(Op::Copy) == 2);
  CHECK(Lowered("int g(void); int f(void) { return g() ?: 5; }").mentions() == "g");
  CHECK(
      Lowered("void f(int a) { if (__builtin_expect(!(a > 1), 0)) a = 1; }").text() ==
      "r0 = LoadLocal i32 a; r1 = Constant i32 1; r2 = Less i32 r1, r0; Branch u1 r2 to 9 else 6");
}

TEST_CASE("an initializer clears, and then stores what it names") {
  CHECK(Lowered("void f(void) { struct { int a, b[3]; } s = {.b[2] = 7}; }").text() ==
        "r0 = LocalAddress ptr s; ZeroBytes r0 size 16; r1 = Member ptr r0 at 4; "
        "r2 = Member ptr r1 at 8; r3 = Constant i32 7; Store i32 r2, r3");
  CHECK(Lowered("void f(void) { char s[2] = \"ab\"; }").text() ==
        "r0 = LocalAddress ptr s; r1 = LiteralAddress ptr \"ab\\x00\"; CopyBytes r0, r1 size 2");
}

TEST_CASE("a wide literal ends in a wide terminator") {
  CHECK(Lowered("void* f(void) { return L\"a\"; }").program.literals.at(0) ==
        std::string("a\0\0\0\0\0\0\0", 8));
}

TEST_CASE("an unused result has no register") {
  const Lowered lowered("int g(void); int f(void) { g(); (void)g(); 0, g(); return g(); }");
  const std::vector<ir::Node> calls = lowered.all(Op::Call);
  REQUIRE(calls.size() == 4);
  for (size_t i = 0; i < calls.size(); ++i) CHECK((calls[i].result == ir::none) == (i < 3));
}

TEST_CASE("aggregates travel by the classes of the ABI") {
  const auto classes = [](const std::string& members) {
    return Lowered("struct S {" + members + "}; void f(struct S s) {}")
        .f.parameters.at(0)
        .passing.registers;
  };
  using enum ir::Type::Kind;
  CHECK(classes("double d; int i;") == std::array{Float, Integer});
  CHECK(classes("float f; char c;") == std::array{Integer, Void});
  CHECK(classes("float f[3];") == std::array{Float, Float});
  CHECK(classes("long l[3];") == std::array{Void, Void});
  CHECK(classes("char c; int i __attribute__((packed));") == std::array{Void, Void});
  CHECK(classes("long double d;") == std::array{Void, Void});
}

TEST_CASE("a call without a prototype promotes, and the definition keeps its own types") {
  const Lowered lowered(
      "int g(c, x) char c; float x; { return c; } int f(float x) { return g(1, x); }");
  CHECK(print(lowered.f.calls.at(0).arguments.at(1).passing.type) == "f64");
  const ir::Function& callee = lowered.program.functions[lowered.f.calls[0].callee];
  CHECK(print(callee.parameters.at(1).passing.type) == "f32");
}

TEST_CASE("builtins are lowered in place, or called") {
  const Lowered lowered(R"(int f(int* p, int n, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, n);
    __builtin_prefetch(p);
    __builtin_memcpy(__builtin_alloca(n), p, __builtin_va_arg(list, int));
    __builtin_va_end(list);
    __atomic_fetch_add(p, 1, 0);
    __sync_bool_compare_and_swap(p, 1, 2);
    return __builtin_popcount(n) + __builtin_isnan((double)n) + __builtin_mul_overflow(n, 1L, p);
  })");
  CHECK(lowered.mentions() == "memcpy __builtin_popcount __builtin_isnan");
  CHECK(lowered.count(Op::Native) == 0);
  CHECK(lowered.count(Op::Allocate) == 1);
  CHECK(lowered.count(Op::VaStart) == 1);
  CHECK(lowered.count(Op::VaArg) == 1);
  CHECK(lowered.count(Op::Store) == 3);
  CHECK(lowered.all(Op::Multiply).at(0).type.bits == 128);
}

TEST_CASE("assembly gets the values that it reads and the addresses that it writes") {
  const Lowered lowered(R"(void f(int x) { int y; asm("mov %1, %0" : "=r"(y) : "r"(x)); })");
  CHECK(lowered.text() ==
        "r0 = LocalAddress ptr y; r1 = LocalAddress ptr $2; CopyBytes r1, r0 size 4; "
        "r2 = LoadLocal i32 x; Native inline assembly r0 r2");
}

TEST_CASE("what the IR cannot compute is left to the machine") {
  for (const char* source : {
           "double f(_Complex double z) { return z / z; }",
           "int f(_Complex float z) { z++; return z ? 1 : 2; }",
           "typedef int V __attribute__((vector_size(16))); int f(V v) { v %= v; return v[1]; }",
           "int f(_BitInt(7) n, int* p) { switch (n) case 1: return p[n]; return n; }",
           "double f(__float128 q) { return q + 1; }",
           "struct S { long double d; } g(void); void f(void) { g(); }",
           "int f(void) { asm goto(\"\" :::: out); return 0; out: return 1; }",
       }) {
    CAPTURE(source);
    CHECK(Lowered(source).count(Op::Native) > 0);
  }
}

TEST_SUITE_END();

} // namespace
} // namespace breakpath::test
