// What was written for KLEE, libFuzzer, AFL++ and SV-COMP works as it is.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

using Findings = std::set<std::string>;

Words kleeFlags() {
  const auto folder = std::filesystem::path(Workspace::product()).parent_path();
  return {"-I" + (folder / "include").string(), folder / "libbreakpath-harness.so"};
}

TEST_CASE("each function of klee.h does what a harness expects") {
  constexpr std::string_view harness = R"(#include <errno.h>
#include <klee/klee.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int x = klee_int("x"), plain = 7, row[3];
  char* block = malloc(klee_choose(4) + 1);
  klee_set_forking(1), klee_mark_global(row), klee_stack_trace(), klee_print_range("x", x);
  klee_open_merge(), klee_posix_prefer_cex(&x, x > 0), klee_close_merge();
  klee_assert(klee_is_symbolic(x) && !klee_is_symbolic(plain));
  klee_assert(klee_get_obj_size(row) == sizeof row);
  block[klee_get_obj_size(block) - 1] = 0;
  errno = 5;
  klee_assert(klee_get_errno() == 5);
  klee_assert(klee_get_valuef(1.5f) + klee_get_valued(2) == 3.5);
  klee_assert(klee_get_valuel(x) == klee_get_valuell(x) && klee_get_value_i64(x) == x);
  if (klee_is_replay()) fputs("replayed\n", stderr);
  klee_check_memory_access(row, sizeof row);
  if (klee_get_value_i32(x) == 41) klee_check_memory_access(row, sizeof row + 1);
  free(block);
  return x == 42 ? 1 / (int)klee_is_replay() : 0;
}
)";
  const Workspace here;
  for (const std::string& compiler : compilers) {
    here.build(compiler, harness, kleeFlags() + Words{"-std=c89", "-pedantic-errors"});
    const Report report = here.analyze({"--stdin", "0", "--verify"});
    INFO(report.output);
    CHECK(report.complete);
    REQUIRE(report.findings() == Findings{"19 out-of-bounds-read", "21 division-by-zero"});
    CHECK(contains(report.output, "object klee_choose"));
    here.build(compiler, harness, kleeFlags() + Words{"-fsanitize=address"});
    const std::string replayed = here.breakpath({"replay", "out", "program"}).output;
    CHECK(contains(replayed, "replayed\n"));
    CHECK(contains(replayed, "stack-buffer-overflow"));
    CHECK(contains(replayed, ", 1 crashed"));
  }
}

TEST_CASE("a fixed object is memory at its address, if a process can have that") {
  const auto harnessAt = [](const std::string& address) {
    return "#include <klee/klee.h>\nint main(void) {\n  int* device = (int*)" + address + R"(;
  klee_define_fixed_object(device, 8);
  device[1] += 9;
  return 10 / (device[1] - klee_range(0, 99, "x"));
})";
  };
  const Workspace here;
  here.build("gcc", harnessAt("0x40021000"), kleeFlags());
  const Report report = here.analyze({"--stdin", "0", "--verify"});
  CHECK_MESSAGE(report.complete, report.output);
  REQUIRE(report.findings() == Findings{"6 division-by-zero"});
  CHECK(contains(here.breakpath({"replay", report.bugs[0].test, "program"}).output, "SIGFPE"));
  here.build("gcc", harnessAt("0x80"), kleeFlags());
  const Report low = here.analyze({"--stdin", "0"});
  CHECK(low.bugs.empty());
  CHECK(contains(low.output, "first 64 KiB"));
}

TEST_CASE("a harness with a mutator is analyzed, and replayed on its build for libFuzzer") {
  const Workspace here;
  here.write("harness.c", R"(#include <stdlib.h>
size_t LLVMFuzzerMutate(unsigned char* data, size_t size, size_t greatest);
size_t LLVMFuzzerCustomMutator(unsigned char* data, size_t size, size_t greatest, unsigned seed) {
  return LLVMFuzzerMutate(data, size, greatest);
}
int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
  if (size == 1 && data[0] == 'A') abort();
  return size > 0 && data[0] == 'F' && data[1];
}
)");
  CHECK(contains(here.breakpath({"run", "harness.c", "--out", "out"}).output,
                 "2 bugs. The exploration is complete"));
  here.must({"clang-19", "-s", "-fsanitize=fuzzer,address", "harness.c", "-o", "fuzzer"});
  const CommandResult replayed = here.breakpath({"replay", "out", "fuzzer"});
  INFO(replayed.output);
  CHECK(replayed.status == 1);
  for (const char* part : {"killed by SIGABRT", "heap-buffer-overflow", ", 2 crashed"})
    CHECK(contains(replayed.output, part));
}

TEST_CASE("the queues of all instances of AFL++ are seeds") {
  const Workspace here;
  here.build("gcc", R"(#include <stdio.h>
int main(void) {
  int others = 0;
  for (int i = 0; i < 12; ++i)
    if (getchar() != 'z') ++others;
  return 10 / others;
})");
  here.write("sync/main/queue/id:000000", "nothing");
  here.write("sync/main/fuzzer_stats", "no input");
  const Words flags{"--coverage", "path", "--max-paths", "3", "--stdin", "12", "--seed", "sync"};
  CHECK(here.analyze(flags).bugs.empty());
  here.write("sync/second/queue/id:000000", "zzzzzzzzzzzz");
  CHECK(here.analyze(flags).bugs.size() == 1);
}

} // namespace
} // namespace breakpath::testing
