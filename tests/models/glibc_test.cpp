// Holds the models against the real glibc. trials/trial.h says how.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <cstdlib>

namespace breakpath::testing {
namespace {

struct Trial {
  std::string name;
  unsigned rounds = 0;
  std::string inputSize = "16";
  /// Sorting looks for the caller's frame in the process. No other call may stop it.
  unsigned stopsEachRound = 0;
};

/// Another seed may be named by BREAKPATH_TRIAL_SEED.
std::string seedFor(const std::string& compiler) {
  const char* chosen = std::getenv("BREAKPATH_TRIAL_SEED");
  return std::string(chosen ? chosen : "1") + (compiler == "gcc" ? "1" : "2");
}

Report attempt(const Workspace& here, const Trial& trial, const std::string& compiler,
               const Words& objects = {}) {
  here.build(compiler,
             "#define SEED " + seedFor(compiler) + "\n#define ROUNDS " +
                 std::to_string(trial.rounds) +
                 "\n#include \"" BREAKPATH_SOURCES "/tests/models/trials/" + trial.name + ".c\"\n",
             objects + Words{"-lm"});
  return here.analyze(
      {"--stdin", trial.inputSize, "--verify", "--coverage", "path", "--store", "none"});
}

void expectAgreement(const Trial& trial, const Words& objects = {}) {
  constexpr int64_t stopsOfAnyRun = 16;
  for (const std::string& compiler : compilers) {
    const Workspace here;
    const Report report = attempt(here, trial, compiler, objects);
    INFO(compiler, "\n", report.output);
    CHECK(report.complete);
    CHECK(report.bugs.empty());
    CHECK(report.stats.at("divergences") == 0);
    // A call that ran natively would agree with glibc and prove nothing.
    CHECK(report.stats.at("stops") <= stopsOfAnyRun + trial.stopsEachRound * trial.rounds);
    CHECK(report.stats.at("queries") > trial.rounds / 4);
  }
}

TEST_CASE("filling and copying agree with glibc") { expectAgreement({"copying", 240}); }
TEST_CASE("comparing and searching agree with glibc") { expectAgreement({"searching", 32}); }
TEST_CASE("wide strings agree with glibc") { expectAgreement({"wide", 120}); }
TEST_CASE("characters agree with glibc") { expectAgreement({"characters", 120}); }
TEST_CASE("text to numbers agrees with glibc") { expectAgreement({"numbers", 140}); }
TEST_CASE("decimals agree with glibc") { expectAgreement({"decimals", 120}); }
TEST_CASE("options agree with glibc") { expectAgreement({"options", 200}); }
TEST_CASE("integers and floats agree with glibc") { expectAgreement({"arithmetic", 120}); }
TEST_CASE("math.h agrees with glibc") { expectAgreement({"mathematics", 100}); }
TEST_CASE("vectors and complex numbers agree with the processor") { expectAgreement({"lanes", 8}); }
TEST_CASE("files and pipes agree with glibc") { expectAgreement({"files", 16, "16", 1}); }
TEST_CASE("printing agrees with glibc") { expectAgreement({"printing", 300}); }
TEST_CASE("scanning agrees with glibc") { expectAgreement({"scanning", 300}); }
TEST_CASE("streams agree with glibc") { expectAgreement({"streams", 20, "16..70"}); }
TEST_CASE("sorting and allocation agree with glibc") { expectAgreement({"sorting", 30, "16", 2}); }

TEST_CASE("functions of recent versions agree with glibc, or with what stands in for them") {
  const Workspace here;
  const std::string library = here / "libstand_ins.so";
  const std::string source = BREAKPATH_SOURCES "/tests/models/trials/stand_ins.c";
  here.must({"gcc", "-shared", "-fPIC", source, "-o", library});
  expectAgreement({"recent", 150}, {library});
}

TEST_CASE("a trial fails on a library that differs from the models") {
  struct Difference {
    Trial trial;
    std::string library;
  };
  const Difference differences[] = {
      {{"searching", 8}, "long strspn(const char* text, const char* set) { return 40; }"},
      {{"copying", 24}, "void explicit_bzero(char* to, long size) { to[size] = 1; }"},
      {{"numbers", 8},
       "#include <errno.h>\nlong strtol(const char*, char**, int);\n"
       "long atol(const char* text) { errno = 0; return strtol(text, 0, 10); }"},
  };
  for (const auto& [trial, library] : differences) {
    const Workspace here;
    here.write("other.c", library);
    here.must({"gcc", "-w", "-shared", "-fPIC", "other.c", "-o", (here / "libother.so").string()});
    const Report report = attempt(here, trial, "clang-19", {(here / "libother.so").string()});
    INFO(library, "\n", report.output);
    CHECK(report.stats.at("divergences") > 0);
  }
}

} // namespace
} // namespace breakpath::testing
