// Code without source.
#include "tests/taint/analysis_expectations.h"

using namespace breakpath;
using namespace breakpath::test;

TEST_CASE("an unknown function keeps and returns what it was given") {
  const Analyzed analyzed(R"(void keep(void *), later(void); int *recall(void);
  int kept, own;
  int main(void) {
    struct { int *inner; } box = {&kept};
    keep(&box);
    kept = getchar();
    later();         // input stops
    use(*recall());  // input stops
    use(own);        // none runs
  })");
  analyzed.check({.globals = {globalId(analyzed.program, "kept")}});
}

TEST_CASE("an unknown function that gets only numbers and literals reaches nothing of ours") {
  const Analyzed analyzed(R"(void pause_for(int, const char *);
  int secret;
  int main(int argc, char **argv) {
    secret = getchar();
    pause_for(argc, "tick"); // none runs
    use(argv[1][0]);         // access runs
  })");
  analyzed.check({.globals = {globalId(analyzed.program, "secret")}});
}

TEST_CASE("extern globals belong to the outside") {
  const Analyzed analyzed(R"(extern char *slot;
  void work(void);
  int main(void) {
    char text[4];
    slot = text;
    text[0] = getchar();
    work(); // input stops
  })");
  analyzed.check({.locals = {analyzed.local("main", "text")}});
}

TEST_CASE("libraries call back") {
  const Analyzed analyzed(R"(void on_event(void (*)(int *), int *), poll_events(void);
  int compare(const void *a, const void *b) {
    return *(int *)a - *(int *)b; // input stops
  }
  void handle(int *data) {
    use(*data); // input stops
  }
  int main(void) {
    int numbers[4], datum = getchar();
    read(0, numbers, 16);
    qsort(numbers, 4, 4, compare);
    on_event(handle, &datum);
    poll_events();
  })");
  analyzed.check({.locals = {analyzed.local("main", "numbers"), analyzed.local("main", "datum")}});
  const auto id = [&](const char* name) { return functionId(analyzed.program, name); };
  const auto calls = [&](uint32_t line, const char* name) {
    const auto& callees = analyzed.analysis.calleesOf(analyzed.statementsOn(line)[0]);
    return std::find(callees.begin(), callees.end(), id(name)) != callees.end();
  };
  CHECK(calls(11, "qsort"));
  CHECK(calls(11, "compare"));
  CHECK(calls(13, "handle"));
  CHECK_FALSE(calls(13, "compare"));
  CHECK(analyzed.analysis.mayBeCalledFromOutside(id("compare")));
  CHECK(analyzed.analysis.mayBeCalledFromOutside(id("handle")));
  CHECK_FALSE(analyzed.analysis.mayBeCalledFromOutside(id("main")));
}

TEST_CASE("the binary's own code without source reaches all that is not static") {
  taint::AnalysisOptions options = libraryOptions();
  options.outsideReachesGlobals = true;
  const Analyzed analyzed(R"(void optimised(void);
  int exported, second;
  static int hidden;
  void visible(int n) {
    use(n);      // input
  }
  static void invisible(int n) {
    use(n);      // clean
  }
  int main(void) {
    exported = getchar();
    optimised(); // stops
    use(second); // input
    invisible(hidden); // clean
  })",
                          options);
  analyzed.check({.globals = {globalId(analyzed.program, "exported")}});
  CHECK(analyzed.analysis.mayBeCalledFromOutside(functionId(analyzed.program, "visible")));
  CHECK_FALSE(analyzed.analysis.mayBeCalledFromOutside(functionId(analyzed.program, "invisible")));
}

TEST_CASE("the program's arguments can be input") {
  taint::AnalysisOptions options = libraryOptions();
  options.argumentsAreInput = true;
  Analyzed(R"(int main(int argc, char **argv) {
    argc++;             // none runs
    use(atoi(argv[1])); // input stops
  })",
           options)
      .check({.foreign = true});
}

TEST_CASE("inline assembly may touch all that its operands reach") {
  const Analyzed analyzed(R"(int main(void) {
    int deep = getchar(), *pointer = &deep, out, apart = 0;
    __asm__("" : "=r"(out) : "r"(&pointer)); // input stops
    use(out);                                // input
    __asm__("" : "+r"(apart));               // clean runs
  })");
  analyzed.check({.locals = {analyzed.local("main", "deep")}});
}
