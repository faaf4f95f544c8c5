// Where input may go.
#include "tests/taint/analysis_expectations.h"

using namespace breakpath;
using namespace breakpath::test;

TEST_CASE("an overwritten local is clean again") {
  Analyzed(R"(int main(int argc) {
    int x = getchar(); // input
    use(x);            // input
    x = 0;             // input
    use(x);            // none
    int y = 0;         // none
    for (int i = 0; i < 3; i++) { // none
      use(y);          // input
      y = getchar();
    }
    if (argc) y = 0;
    use(y);            // input
    y = 1;
    use(argc ? x : y); // none
  })")
      .check();
}

TEST_CASE("definitions follow switches, gotos and computed gotos") {
  Analyzed(R"(int main(int argc) {
    static void *labels[] = {&&first, &&second};
    int x = 0, y = 0;
    switch (argc) {
    case 1: x = getchar();
    case 2: use(x);  // input
      return 0;
    default: use(x); // none
    }
    y = getchar();
    goto *labels[argc & 1];
  first:
    y = 0;
    use(y);          // none
  second:
    use(y);          // input
  })")
      .check();
}

TEST_CASE("longjmp carries its value, and brings later stores back") {
  Analyzed(R"(long buffer[25];
  int main(void) {
    int x = 0;
    int code = _setjmp(buffer);
    use(code); // input
    use(x);    // input
    x = getchar();
    longjmp(buffer, x); // stops
  })")
      .check();
}

TEST_CASE("input flows through arguments, results and globals, across files") {
  Analyzed(libraryOptions(), {R"(int shared, twice(int), fetch(void);
  static int own;
  int main(void) {
    own = getchar();
    shared = twice(own); // input
    use(fetch());        // input
  })",
                              R"(extern int shared;
  static int own;
  int twice(int n) {
    use(own);      // none
    return 2 * n;  // input
  }
  int fetch(void) {
    return shared; // input
  })"})
      .check();
}

TEST_CASE("the members of a struct stay apart, and the elements of an array do not") {
  Analyzed(R"(struct User { char name[8]; int age, id; } users[4];
  void setAge(struct User *user) { user->age = getchar(); }
  int main(int argc) {
    struct User one, other;
    memset(&one, 0, sizeof one);
    setAge(&one);
    use(one.age);            // input
    use(one.id);             // none
    use(one.name[argc]);     // access
    other = one;
    use(other.age);          // input
    use(other.id);           // none
    fgets(users[argc].name, 8, stdin);
    use(users[2].name[3]);   // input
    use(users[2].age);       // none
  })")
      .check();
}

TEST_CASE("unions, casts and bit-fields share bytes") {
  Analyzed(R"(int main(void) {
    union { long whole; struct { int low, high; } half; } u;
    u.half.high = getchar();
    use(u.whole);    // input
    use(u.half.low); // none
    struct { int a, b; } pair;
    ((char *)&pair)[5] = getchar();
    use(pair.b);     // input
    struct { unsigned low : 3, high : 9; int rest; } bits;
    bits.high = getchar();
    bits.low = 1;    // input
    use(bits.rest);  // none
  })")
      .check();
}

TEST_CASE("accesses to array elements meet wherever one starts inside the other") {
  Analyzed(R"(union Word { long whole; struct { int low, high; } half; };
  struct { union Word word; long apart; } first[4], second[4];
  void f(int i) {
    first[i].word.whole = getchar();
    use(first[i].word.half.high); // input
    use(first[i].apart);          // clean
    second[i].word.half.high = getchar();
    use(second[i].word.whole);    // input
    use(second[i].word.half.low); // clean
  })")
      .check();
}

TEST_CASE("container_of finds the struct around a member") {
  Analyzed(R"(struct Item { int key; struct Link { int *next; } link; char tag[4]; int last; };
  struct Named { char name[4]; int key; };
  int main(void) {
    struct Item a, b;
    struct Named c;
    a.key = b.key = c.key = getchar();
    struct Link *link = &a.link;
    use(((struct Item *)((char *)link - 8))->key); // input
    char *tag = b.tag;
    use(((struct Item *)(tag - 16))->key);         // input
    char *name = c.name;
    use(((struct Named *)name)->key);              // input
  })")
      .check();
}

TEST_CASE("a pointer survives integers, byte copies and memcpy") {
  Analyzed(R"(int a, b, c, d, e, untouched;
  int main(int argc) {
    a = b = c = d = e = getchar();
    unsigned long tagged = (unsigned long)&a | 1;
    use(*(int *)(tagged & ~1ul));                 // input
    unsigned high = (unsigned long)&b >> 32, low = (unsigned long)&b;
    use(*(int *)((unsigned long)high << 32 | low)); // input
    int *from = &c, *to;
    for (int i = 0; i < 8; i++) ((char *)&to)[i] = ((char *)&from)[i];
    use(*to);                                     // input
    struct { int *first, *second; } pair = {&d, &untouched}, copy, vague;
    memcpy(&copy, &pair, sizeof pair);
    use(*copy.first);                             // input
    use(*copy.second);                            // clean
    memcpy(&vague, &pair, argc);
    use(*vague.first);                            // input
    use(*(int *)((char *)0 + (unsigned long)&e)); // input
  })")
      .check();
}

TEST_CASE("a pointer that walks along members ends up anywhere in its object") {
  Analyzed(R"(struct Pair { long first, second; };
  int main(int argc) {
    long *block = malloc(8000), *p = block;
    ((struct { char gap[4000]; long far; } *)block)->far = getchar();
    while (argc--) p = &((struct Pair *)p)->second;
    use(*p); // input
  })")
      .check();
}

TEST_CASE("structs travel by value") {
  Analyzed(R"(struct Pair { int key, value; };
  struct Pair swap(struct Pair pair) {
    use(pair.key);   // input
    use(pair.value); // none
    return (struct Pair){pair.value, pair.key};
  }
  int main(void) {
    struct Pair pair = {0, 0};
    pair.key = getchar();
    struct Pair swapped = swap(pair);
    use(swapped.key);   // none
    use(swapped.value); // input
  })")
      .check();
}

TEST_CASE("unnamed arguments carry input and pointers") {
  Analyzed(R"(struct Box { int *content; long pad[3]; };
  void fill(int count, ...) {
    va_list list, copy;
    __builtin_va_start(list, count);
    __builtin_va_copy(copy, list);
    *__builtin_va_arg(copy, int *) = getchar();
    *__builtin_va_arg(copy, struct Box).content = getchar();
  }
  int first(int count, ...) {
    va_list list;
    __builtin_va_start(list, count);
    return __builtin_va_arg(list, int); // input
  }
  int main(void) {
    int a, b, c = 0;
    fill(2, &a, (struct Box){&b});
    use(b); // input
    use(c); // none
    first(1, a);
  })")
      .check();
}

TEST_CASE("heap blocks are told apart by where they are allocated") {
  Analyzed(R"(int main(void) {
    int *a = malloc(4), *b = malloc(4), **list = malloc(8);
    *a = getchar();
    use(*b);      // access
    *list = a;
    int **grown = realloc(list, 16);
    use(**grown); // input
    char *c = __builtin_alloca(4), *d = __builtin_alloca(4);
    *c = *a;
    use(*c);      // input
    use(*d);      // access
  })")
      .check();
}

TEST_CASE("an address that depends on input taints what is read and written") {
  Analyzed(R"(int table[256], seen[256];
  int main(void) {
    int entry = table[getchar() & 255];
    use(entry);    // input
    use(table[0]); // none
    seen[entry] = 1;
    use(seen[0]);  // input
  })")
      .check();
}

TEST_CASE("library effects move input and pointers") {
  Analyzed(R"(int main(void) {
    char line[16], other[16], *end, *text = 0;
    int a, b;
    size_t size;
    fgets(line, 16, stdin);       // input
    use(atoi(other));             // access
    use(*strchr(line, ' '));      // input
    strtol(line, &end, 10);
    *end = 0;                     // input
    use(*__errno_location());     // input
    strtok(line, " ");
    strtok(0, " ");               // input
    scanf("%d %d", &a, &b);
    use(b);                       // input
    getline(&text, &size, stdin);
    use(*text);                   // input
    free(malloc(1));              // clean
  })")
      .check();
}

TEST_CASE("an input function's body is not followed") {
  taint::AnalysisOptions options = libraryOptions();
  options.inputFunctions = {"sensor"};
  Analyzed(R"(int sensor(int channel) {
    return channel; // none
  }
  int main(void) {
    int value = sensor(1); // input stops
    use(sensor(value));    // input
  })",
           options)
      .check();
}

TEST_CASE("calls through pointers reach only what the pointer may hold") {
  const Analyzed analyzed(R"(void taken(int n) {
    use(n); // input
  }
  void other(int n) {
    use(n); // none
  }
  void (*table[])(int) = {taken};
  int main(void) {
    struct { void (*run)(int); int (*get)(void); } ops = {other, getchar};
    ops.run(1);
    int c = ops.get(); // input stops
    table[0](c);
  })");
  analyzed.check();
  CHECK(analyzed.analysis.calleesOf(analyzed.statementsOn(11)[0]) ==
        std::vector{functionId(analyzed.program, "getchar")});
  CHECK(analyzed.analysis.calleesOf(analyzed.statementsOn(12)[0]) ==
        std::vector{functionId(analyzed.program, "taken")});
  CHECK_FALSE(analyzed.analysis.mayBeCalledFromOutside(functionId(analyzed.program, "taken")));
}

TEST_CASE("what input decides makes values differ between paths") {
  Analyzed(R"(int calls, fixed;
  void count(void) { calls++; }
  int sign(int n) {
    if (n < 0) return -1;
    return 1;
  }
  int main(void) {
    int c = getchar(), flag = 0, after;
    if (c) flag = 1;
    after = 2;
    fixed = 3;
    use(flag);  // path
    use(after); // none
    use(fixed); // none
    if (flag) count();
    use(calls); // path
    int s = sign(c), size = c > 1 ? 8 : 4;
    use(s);     // path
    use(size);  // path
    int rounds = 0;
    for (;;) {
      use(rounds); // path
      if (getchar()) rounds = 1;
    }
  })")
      .check();
}

TEST_CASE("a chain tells how input gets to a site") {
  const Analyzed analyzed(R"(int seats[8];
  void book(int number) { seats[number] = 1; }
  int main(void) {
    char line[8];
    fgets(line, 8, stdin);
    int seat = atoi(line);
    book(seat);
    seat++;
    seat = 0;
  })");
  const auto chainTo = [&](uint32_t line) {
    std::string chain;
    for (const ir::StatementId statement : analyzed.statementsOn(line))
      if (const auto reason = analyzed.analysis.reasonOf(statement))
        for (const taint::Site::Step& step : analyzed.analysis.explain({statement, *reason}))
          chain += std::to_string(step.place.caret.line) + ": " + step.what + "\n";
    return chain;
  };
  CHECK(chainTo(2) == "5: `fgets` reads input into `line`\n"
                      "6: `atoi` computes its result from `line`\n"
                      "6: `seat` is assigned\n"
                      "7: passed to `book` as `number`\n"
                      "2: used here\n");
  CHECK(chainTo(8).ends_with("8: used here\n"));
  CHECK(chainTo(9).ends_with("9: overwritten here\n"));
  CHECK(chainTo(5) == "5: `fgets` reads input\n");
}

TEST_CASE("only the nodes that input reaches may hold it") {
  const Analyzed analyzed("int main(int argc) { return argc * 2 + getchar(); }");
  const ir::FunctionId main = functionId(analyzed.program, "main");
  std::map<ir::Op, bool> holds;
  for (ir::NodeId node{}; node < analyzed.program.functions[main].nodes.size(); ++node)
    holds[analyzed.program.functions[main].nodes[node].op] |=
        analyzed.analysis.mayHoldInput(main, node);
  CHECK(holds.at(ir::Op::Call));
  CHECK(holds.at(ir::Op::Add));
  CHECK_FALSE(holds.at(ir::Op::Multiply));
}
