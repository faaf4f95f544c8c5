#include "tests/debugger/running.h"

#include "debugger/launch/runtime_library.h"
#include "support/command.h"
#include "support/error.h"

#include <doctest/doctest.h>

#include <bit>
#include <csignal>
#include <thread>

#include <sys/syscall.h>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;
using doctest::Contains;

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
  CHECK(descendants().empty());
}

TEST_CASE("the first stop comes before every constructor, with the world described") {
  const Built library("long early; __attribute__((constructor)) void begin(void) { early = 5; }"
                      "static int hidden(void) { return 1; }"
                      "int shown(void) { return hidden(); }",
                      "gcc", {"-shared", "-fPIC"});
  Running run(R"(
    #include <ctype.h>
    extern long early;
    __thread long mine = 77;
    void *errorNumber, *classes, *input;
    static double measure(void) { return 0; }
    int shown(void);
    int main(int argc, char** argv, char** envp) {
      errorNumber = &errno, classes = __ctype_b_loc(), input = stdin;
      EXPECT(argc == 2 && !strcmp(argv[1], "two words"));
      EXPECT(!getenv("LD_PRELOAD") && envp == environ && early == 5);
      EXPECT(measure() == 1.5 && shown() == -3 && shown() == 0 && getuid() == 123);
      EXPECT(random() == 9 && mrand48() == -2 && lrand48() == 0);
      return open("/dev/null", O_RDONLY) == 3 ? 0 : 1;
    })",
              "clang-19",
              {.arguments = {"two words"}, .inputFunctions = {"measure", "hidden", "getuid"}},
              {library.path()});
  const Module& shared = run->modules().at(2);
  CHECK(shared.path == library.path());
  CHECK(run.load<long>(library.symbol("early").begin + shared.bias) == 0);
  CHECK(run.load<long>(run->modules().front().threadLocals) == 77);

  run->setInput({.results = {{"measure", {std::bit_cast<uint64_t>(1.5)}},
                             {"hidden", {uint64_t(-3)}},
                             {"getuid", {123}},
                             {"random", {9}},
                             {"mrand48", {uint64_t(-2)}}}});
  CHECK(run.finish() == 0);
  CHECK(run->checkpoint()->progress().calls.at("hidden") == 2);
  CHECK(run.load<Address>(run.address("errorNumber")) == run->library().errorNumber);
  CHECK(run.load<Address>(run.address("classes")) == run->library().characterClasses);
  CHECK(run.load<Address>(run.address("input")) == run->library().standardInput);
}

TEST_CASE("standard input is never read ahead, and can be moved") {
  Running run(R"(
    int main(void) {
      static char buffer[64];
      setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
      int number;
      char bytes[2];
      scanf("%d", &number);
      mark();
      getchar();
      read(0, bytes, 2);
      mark();
      if (feof(stdin)) return 200;
      return getchar();
    })");
  run->setInput({"12 abcdef"});
  run.runTo("mark");
  InputProgress progress = run->checkpoint()->progress();
  CHECK((progress.standardInputOffset == 3 && progress.hasPushedBackByte));
  run.runTo("mark");
  const auto second = run->checkpoint();
  progress = second->progress();
  CHECK((progress.standardInputOffset == 5 && !progress.hasPushedBackByte));
  CHECK(progress.readCalls == 1);

  run->moveStandardInput(8, false);
  CHECK(run.finish() == 'f');
  REQUIRE(run->restore(second));
  run->moveStandardInput(8, true);
  CHECK(run.finish() == 200);
}

TEST_CASE("a Process may be made on a thread that then ends") {
  std::optional<Running> run;
  std::thread([&] { run.emplace("int main(void) { return 4; }"); }).join();
  CHECK(run->finish() == 4);
  (*run)->restart();
  CHECK(run->finish() == 4);
}

TEST_CASE("a program that cannot be launched is refused with the reason") {
  const auto launch = [](const Built& program, std::vector<std::string> inputFunctions = {}) {
    const Cancellation cancellation;
    const Process process({program.path(), {}, std::move(inputFunctions)}, cancellation);
  };
  const std::string empty = "int main(void) {}";
  CHECK_THROWS_WITH_AS(launch(Built(empty, "gcc", {"-static"})), Contains("not a dynamically"),
                       UserError);
  CHECK_THROWS_WITH_AS(launch(Built(empty), {"absent"}), Contains("absent has no symbol"),
                       UserError);
  CHECK_THROWS_WITH_AS(launch(Built(empty, "gcc", {"-fsanitize=address"})), Contains("sanitizer"),
                       UserError);

  std::optional<Built> library(std::in_place, "void call(void) {}", "gcc",
                               std::vector<std::string>{"-shared", "-fPIC"});
  const Built orphan("void call(void); int main(void) { call(); }", "gcc", {library->path()});
  library.reset();
  CHECK_THROWS_WITH_AS(launch(orphan), Contains("cannot open shared object"), UserError);

  const Built plain(empty);
  withoutSystemCalls({SYS_ptrace}, [&] {
    CHECK_THROWS_WITH_AS(launch(plain), Contains("cannot trace"), UserError);
  });
  CHECK(descendants().empty());
}

// The next test runs this one from an installed copy of the test program.
TEST_CASE("installed" * doctest::skip()) {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  Running run("int main(void) { return getenv(\"LD_PRELOAD\") ? 0 : rand(); }");
  CHECK(run->modules().at(1).path == prefix / "lib/breakpath/libbreakpath-runtime.so");
  run->setInput({.results = {{"rand", {5}}}});
  CHECK(run.finish() == 5);
}

TEST_CASE("the runtime is found under any prefix") {
  const TemporaryFolder folder;
  const std::filesystem::path prefix = folder / "my tools: new";
  create_directories(prefix / "bin");
  create_directories(prefix / "lib/breakpath");
  copy(findRuntimeLibrary("libbreakpath-runtime.so"), prefix / "lib/breakpath");
  copy_file(std::filesystem::read_symlink("/proc/self/exe"), prefix / "bin/tests");
  const CommandResult result =
      runCommand({prefix / "bin/tests", "--no-skip", "--test-case=installed"});
  CHECK_MESSAGE(result.output.find("2 passed | 0 failed") != std::string::npos, result.output);
}
