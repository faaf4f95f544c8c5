// Which statements may run natively while some memory is symbolic.
#include "tests/taint/analysis_expectations.h"

using namespace breakpath;
using namespace breakpath::test;

TEST_CASE("work that input does not reach runs natively") {
  const Analyzed analyzed(R"(unsigned sieve(unsigned below) {
    char *marks = calloc(below, 1);                       // runs
    for (unsigned n = 0; n < below; n++) marks[n] = n % 3; // runs
    free(marks);                                          // runs
    return below;                                         // runs
  }
  int main(void) {
    char *in = malloc(4);
    unsigned total = sieve(1000);  // runs
    read(0, in, 4);                // stops
    if (in[0])                     // stops
      total = sieve(total);        // path runs
    free(in);                      // stops
  })");
  analyzed.check({.blocks = true});
}

TEST_CASE("only what is symbolic now needs breakpoints") {
  const Analyzed analyzed(R"(struct { int key, count; } entry;
  int other;
  void clear(int *p) {
    *p = 0;        // stops
  }
  int main(void) {
    entry.key = other = getchar(); // stops
    entry.count++; // runs
    use(other);    // input runs
    use(entry.key); // stops
    clear(&entry.key); // runs
    memset(&entry, 0, sizeof entry); // stops
  })");
  analyzed.check({.globals = {globalId(analyzed.program, "entry")}});
}

TEST_CASE("memory that was thought clean is watched as a whole") {
  const Analyzed analyzed(R"(struct { int key, count; } entry;
  int main(void) {
    int *p = malloc(4); // runs
    entry.count++;      // stops
    *p = 0;             // stops
  })");
  analyzed.check({.globals = {globalId(analyzed.program, "entry")}, .blocks = true});
}

TEST_CASE("a symbolic local is watched until its life ends") {
  const Analyzed analyzed(R"(void work(void) {
    int total = 0;
    {
      int c = getchar();
      for (int i = 0; i < 1000; i++) // runs
        total += i;                  // runs
      use(c);                        // stops
      c = 0;                         // stops
      total++;                       // runs
    }
    total++; // stops
    total++; // runs
  }          // stops
  int main(void) {
    work();  // runs
  })");
  analyzed.check({.locals = {analyzed.local("work", "c")}});
}

TEST_CASE("the interpreter is there before a call that it must see return") {
  Analyzed(R"(int next(void) { return getchar(); }
  int outer(void) { return next(); }
  void skip(void) { getchar(); }
  void skipAll(int count, ...) { skip(); }
  void quiet(int count, ...) {}
  void indirect(void) {
    skipAll(1, 2);   // stops
  }
  int main(void) {
    int c = outer(); // stops
    skip();          // runs
    indirect();      // runs
    quiet(1, 2);     // runs
  })")
      .check();
}

TEST_CASE("a va_list lets a library read what the arguments point to") {
  const Analyzed analyzed(R"(void say(const char *format, ...) {
    va_list list;
    __builtin_va_start(list, format);
    vprintf(format, list); // stops
  }
  int main(void) {
    char line[8];
    fgets(line, 8, stdin);
    say("%s", line);       // stops
  })");
  analyzed.check({.locals = {analyzed.local("main", "line")}});
}

TEST_CASE("any library call may overwrite errno") {
  Analyzed(R"(int main(int argc) {
    argc++;                     // runs
    free(0);                    // stops
    argc = *__errno_location(); // stops
  })")
      .check({.foreign = true});
}

TEST_CASE("a block that code without source allocated is a block too") {
  Analyzed(R"(char *make(void);
  int main(void) {
    char *ours = malloc(1), *theirs = make();
    *ours = *theirs = getchar();
    use(*theirs); // stops
  })")
      .check({.blocks = true});
}

TEST_CASE("the interpreter sees the blocks made that input sites access") {
  Analyzed(R"(int main(int argc) {
    char *used = __builtin_alloca(8); // stops
    char *idle = __builtin_alloca(8); // runs
    int row[argc];                    // stops
    int *list = (int[]){1, 2, 3};     // stops
    int *spare = (int[]){1, 2, 3};    // runs
    *idle = *spare;
    int c = getchar();
    used[c] = row[c] + list[c];
  })")
      .check();
}

TEST_CASE("a symbolic stack block is watched until its life ends") {
  Analyzed(R"(void work(int size) {
    {
      char line[size];
      read(0, line, size);
      size++; // runs
    }
    size++;   // stops
    size++;   // runs
  }           // stops)")
      .check({.blocks = true});
}
