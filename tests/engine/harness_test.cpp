// The corpus proves something only if its runner can fail.
#include "tests/engine/harness/annotated_program.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

std::string complaintAbout(const std::string& expectation, const std::string& mark) {
  try {
    check(AnnotatedProgram("// run: --stdin 1\n// expect: " + expectation +
                           "\n#include <stdio.h>\nint main(void) { return 9 / getchar(); } " +
                           mark),
          "gcc");
    return "";
  } catch (const Mismatch& mismatch) {
    return mismatch.what();
  }
}

TEST_CASE("the corpus runner refuses an answer that is not the stated one") {
  CHECK(complaintAbout("complete", "").starts_with("run: found [4 division-by-zero], not []"));
  CHECK(complaintAbout("paths>=3", "// BUG: division-by-zero").starts_with("run: expected paths"));
  CHECK(complaintAbout("incomplete", "// BUG: division-by-zero").starts_with("run: expected inc"));
}

TEST_CASE("comments are stripped, and lines keep their numbers") {
  const AnnotatedProgram program(
      "// expect: complete\nchar* s = \"//\"; // BUG: crash abort\n"
      "// file: other.c -O2\nint x; // BUG: leak sanitizers-miss: why\n");
  REQUIRE(program.files.size() == 2);
  CHECK(program.files[0].code == "\nchar* s = \"//\"; \n\n");
  CHECK(program.files[1].code == "\n\n\nint x; \n");
  CHECK(program.files[1].flags == Words{"-O2"});
  CHECK(program.findings == std::set<std::string>{"2 abort", "2 crash", "4 leak"});
  CHECK(program.missedBySanitizers == std::set<std::string>{"4 leak"});
}

} // namespace
} // namespace breakpath::testing
