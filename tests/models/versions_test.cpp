// The models on versions of glibc that they were not checked against.
#include "interp/state/glibc_profile.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <gnu/libc-version.h>

namespace breakpath::testing {
namespace {

using interp::glibcProfileOf;

/// Analyzes `main` with a C library that calls itself `version`, and has `changes`.
Report analyzeOn(const std::string& version, const std::string& changes, const std::string& main) {
  const Workspace here;
  here.write("other.c",
             "const char* gnu_get_libc_version(void) { return \"" + version + "\"; }\n" + changes);
  const std::string library = here / "libother.so";
  here.must({"gcc", "-w", "-shared", "-fPIC", "other.c", "-o", library});
  here.build("gcc",
             "#include <stdio.h>\n#include <string.h>\n#include <wchar.h>\nint main(void) {" +
                 main + "}",
             {"-Wl,--no-as-needed", library});
  return here.analyze({"--stdin", "0..3"});
}

TEST_CASE("a version that was not checked starts from the next that was") {
  CHECK(glibcProfileOf("2.36").isChecked);
  CHECK_FALSE(glibcProfileOf("2.36").terminatesCutWideText);
  CHECK_FALSE(glibcProfileOf("2.41").rejectsBarePrefix);
  for (const char* version : {"2.35", "2.38", "2.41.9000", "2.44", "3.0", "2.", ""})
    CHECK_FALSE(glibcProfileOf(version).isChecked);
  CHECK(glibcProfileOf("2.38").terminatesCutWideText);
  CHECK(glibcProfileOf("2.44").rejectsBarePrefix);
}

TEST_CASE("on an unchecked version, a model that no longer fits is named") {
  const std::string main =
      "char text[4] = {0}; fgets(text, 4, stdin); long n = strspn(text, \"ab\");"
      "return n > 3 ? text[n] : 0;";
  const Report fits = analyzeOn("2.99", "", main);
  CHECK_MESSAGE(fits.complete, fits.output);
  const Report differs = analyzeOn("2.99", "long strspn() { return 40; }", main);
  CHECK(differs.reasons.contains("divergence"));
  CHECK_MESSAGE(contains(differs.output, "after `strspn`, whose model was not made for glibc 2.99"),
                differs.output);
}

TEST_CASE("on an unchecked version, the cases that are known to differ are tried") {
  // Each time, the version is one that guesses the opposite of what the real library does.
  const interp::GlibcProfile real = glibcProfileOf(gnu_get_libc_version());
  const Report prefix = analyzeOn(real.rejectsBarePrefix ? "2.30" : "2.99", "",
                                  "unsigned n = 1; int got = scanf(\"%x\", &n); return got;");
  CHECK_MESSAGE(contains(prefix.output, "after `scanf`"), prefix.output);
  const Report cut = analyzeOn(real.terminatesCutWideText ? "2.30" : "2.99", "",
                               "static wchar_t text[3] = L\"abc\"; int n = getchar() + 1;"
                               "swprintf(text, 3, L\"%d\", n); return 0;");
  CHECK_MESSAGE(contains(cut.output, "after `swprintf`"), cut.output);
}

} // namespace
} // namespace breakpath::testing
