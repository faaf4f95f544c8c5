// A function that cannot be read costs that function: the rest is analyzed, and the run is
// incomplete exactly if the function runs.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

using Set = std::set<std::string>;

Report analyzeCpp(const Workspace& here, const std::string& compiler, std::string_view source) {
  here.write("program.cpp", source);
  here.must({compiler == "gcc" ? "g++" : "clang++-19", "-std=c++20", "-g", "program.cpp", "-o",
             "program"});
  return here.analyze({"--verify"});
}

TEST_CASE("a nested function costs the function around it, and only if that runs") {
  const std::string source = R"(#include <stdio.h>
    static int table[4];
    static void put(void) { table[getchar() & 4] = 1; }
    static int sum(int n) {
      int twice(int x) { return 2 * x + n; }
      put();
      return twice(n);
    }
    int main(void) {
      int c = getchar();
      if (c == WANTED) return sum(3);
      return 10 / (c - 'x');
    })";
  const Workspace here;
  here.build("gcc", "#define WANTED 'n'\n" + source);
  const Report runs = here.analyze({"--verify"});
  INFO(runs.output);
  CHECK(runs.findings() == Set{"4 out-of-bounds-write", "13 division-by-zero"});
  CHECK(runs.reasons == Set{"unchecked"});
  CHECK(contains(runs.output, "`sum` ran unchecked, as it has a nested function at line 6"));

  here.build("gcc", "#define WANTED 300\n" + source);
  const Report neverRuns = here.analyze({"--verify"});
  CHECK(neverRuns.findings() == Set{"13 division-by-zero"});
  CHECK_MESSAGE(neverRuns.complete, neverRuns.output);
}

TEST_CASE("no way into an unreadable function ends as complete") {
  const std::string body = "{ int cells[2]; void put(int i) { cells[i] = 0; } put(1); }\n";
  const std::string programs[] = {
      "int main(void) " + body,
      "static void f(void) " + body + "int main(void) { void (*p)(void) = f; p(); }",
      "static void f(void) " + body + "int atexit(void (*)(void)); int main(void) { atexit(f); }",
      "__attribute__((constructor)) static void f(void) " + body + "int main(void) {}",
      "__attribute__((always_inline)) static inline void f(void) " + body +
          "int main(void) { f(); }",
      "void f(void) " + body +
          "int main(void) { for (int i = 0; i < 3000000; ++i) if (i == 2999999) f(); }",
      // The C library's function of this name has a model.
      "static int ffs(int n) " + body + "int main(void) { ffs(1); }",
      // Clang must not get by with the branch that it likes better.
      "void f(void)\n#ifdef __clang__\n{}\n#else\n" + body + "#endif\nint main(void) { f(); }",
  };
  for (const std::string& program : programs) {
    const Workspace here;
    here.build("gcc", program);
    const Report report = here.analyze();
    INFO(program, "\n", report.output);
    CHECK(report.status == 3);
    CHECK(report.reasons == Set{"unchecked"});
    CHECK(contains(report.output, "nested function"));
  }
}

TEST_CASE("what only GCC parses costs one member or template of C++") {
  const Workspace here;
  const Report report = analyzeCpp(here, "gcc", R"(#include <cstdio>
    template <typename T> T first(T n) { T cells[n] = {n}; return cells[0]; }
    struct Pair {
      int sum(int n) { int cells[n] = {1, 2}; return cells[0] + cells[1]; }
    };
    int main() {
      const int base = first(2) + Pair().sum(2);
      return 10 / (std::getchar() - base);
    })");
  INFO(report.output);
  CHECK(report.findings() == Set{"8 division-by-zero"});
  CHECK(report.reasons == Set{"unchecked"});
  CHECK(contains(report.output, "`first` ran unchecked, as Clang cannot parse line 2"));
  CHECK(contains(report.output, "`Pair::sum` ran unchecked"));
}

TEST_CASE("a coroutine runs natively, and the code around it is analyzed") {
  for (const std::string& compiler : compilers) {
    const Workspace here;
    const Report report = analyzeCpp(here, compiler, R"(#include <coroutine>
      #include <cstdio>
      struct Numbers {
        struct promise_type {
          int value;
          Numbers get_return_object() { return {Handle::from_promise(*this)}; }
          std::suspend_always initial_suspend() { return {}; }
          std::suspend_always final_suspend() noexcept { return {}; }
          std::suspend_always yield_value(int next) { value = next; return {}; }
          void return_void() {}
          void unhandled_exception() {}
        };
        using Handle = std::coroutine_handle<promise_type>;
        Handle handle;
      };
      Numbers upTo(int end) { for (int i = 1; i <= end; ++i) co_yield i; }
      int main() {
        const Numbers numbers = upTo(3);
        int sum = 0;
        for (numbers.handle.resume(); !numbers.handle.done(); numbers.handle.resume())
          sum += numbers.handle.promise().value;
        numbers.handle.destroy();
        return 10 / (std::getchar() - sum);
      })");
    INFO(compiler, "\n", report.output);
    CHECK(report.findings() == Set{"23 division-by-zero"});
    CHECK(contains(report.output, "stdin \"\\x06\""));
    CHECK(report.reasons.contains("unchecked"));
    CHECK(contains(report.output, "`upTo` ran unchecked, as it is a coroutine"));
  }
}

} // namespace
} // namespace breakpath::testing
