#include "tests/debugger/running.h"

#include <doctest/doctest.h>

#include <csignal>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

TEST_CASE("a program is run, rewound and given another input") {
  for (const std::string& compiler : compilers) {
    Running run(R"(
      long sum;
      int main(void) {
        sum = getchar();
        mark();
        char* line = malloc(16);
        if (!fgets(line, 16, stdin)) return 99;
        if (line[0] == 'a') abort();
        if (line[0] == 's') *(int*)24 = 1;
        return atoi(line) + rand();
      })",
                compiler);
    run->setInput({"x12\nrest", {{"rand", {30}}}});
    REQUIRE(run.runTo("mark").reason == Stop::Arrived);
    CHECK(run->registers().pc() == run.address("mark"));
    CHECK(run.global("sum") == 'x');
    const auto middle = run->checkpoint();
    CHECK(middle->progress().standardInputOffset == 1);
    CHECK(run.finish() == 42);
    CHECK(run.isInside("_start"));
    const InputProgress end = run->checkpoint()->progress();
    CHECK(end.standardInputOffset == 4);
    CHECK(end.calls == std::map<std::string, uint64_t>{{"rand", 1}});

    REQUIRE(run->restore(middle));
    CHECK(run.isInside("main"));
    run->setInput({"xa"});
    CHECK(run->runToAny({}).code == SIGABRT);
    CHECK(run.isInside("main"));

    REQUIRE(run->restore(middle));
    run->setInput({"xs"});
    const Stop crash = run->runToAny({});
    CHECK(crash.reason == Stop::Signalled);
    CHECK(crash.code == SIGSEGV);
    CHECK(crash.faultAddress == Address{24});
    CHECK(run.range("main").contains(run->registers().pc()));

    REQUIRE(run->restore(middle));
    run->setInput({"x"});
    CHECK(run.finish() == 99);
    CHECK(run->checkpoint()->progress().endOfFileFlag);
    CHECK(run->statistics().launches == 1);

    run->restart();
    REQUIRE(run->restore(middle));
    run->setInput({"x7", {{"rand", {1}}}});
    CHECK(run.finish() == 8);
    CHECK(run->statistics().launches == 2);
  }
  CHECK(descendantCount() == 0);
}
