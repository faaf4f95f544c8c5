#include "tests/debugger/running.h"

#include "debugger/launch/replay.h"
#include "support/error.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;
using doctest::Contains;

namespace {

constexpr const char* subject = R"(
  #include <pthread.h>
  #include <sys/wait.h>
  volatile int level;
  __attribute__((noinline)) static int sensor(void) { return level; }
  void* work(void* unused) { return fopen("/dev/null", "r"); }
  int main(void) {
    volatile char* block = malloc(8);
    pthread_t thread;
    void* result;
    int status;
    switch (getchar()) {
    case 'o': block[rand()] = 1; return 0;
    case 'u': level = rand() + 2147483647; return 0;
    case 'a': abort();
    case 'l': for (;;) pause();
    case 'f': if (!fork()) _exit(6); wait(&status); return WEXITSTATUS(status);
    case 't': pthread_create(&thread, 0, work, 0), pthread_join(thread, &result); return !result;
    case 'e': return getenv("ASAN_OPTIONS") || getenv("LD_PRELOAD");
    }
    return sensor() + rand();
  })";

/// Keeps what a replay writes to standard error out of the tests' output.
class CapturedErrors {
public:
  CapturedErrors() {
    const int file = creat((folder_ / "errors").c_str(), 0600);
    dup2(file, STDERR_FILENO);
    close(file);
  }
  ~CapturedErrors() {
    dup2(original_, STDERR_FILENO);
    close(original_);
  }
  std::string text() const { return readFile(folder_ / "errors"); }

private:
  TemporaryFolder folder_;
  int original_ = dup(STDERR_FILENO);
};

ReplayResult run(const Built& program, const std::string& input, uint64_t random = 0) {
  return replay({program.path(), {}, {"sensor"}}, {input, {{"rand", {random}}, {"sensor", {80}}}});
}

} // namespace

TEST_CASE("an optimised build is replayed") {
  for (const std::string& compiler : compilers) {
    const Built program(subject, compiler, {"-O2", "-no-pie"});
    CHECK(run(program, "", 3).exitStatus == 83);
    CHECK(run(program, "a").signal == SIGABRT);
    CHECK(run(program, "f").exitStatus == 6);
    const ReplayResult threaded = run(program, "t");
    CHECK((threaded.exitStatus == 0 && threaded.signal == 0));
    CHECK(replay({.program = program.path(), .hangLimit = std::chrono::milliseconds(20)}, {"l"})
              .hung);
  }
  CHECK(descendants().empty());
}

TEST_CASE("a sanitizer's report is told from any exit status") {
  for (const std::string& compiler : compilers) {
    CAPTURE(compiler);
    const Built program(subject, compiler, {"-fsanitize=address,undefined"});
    const CapturedErrors errors;
    for (const uint64_t random : {0, 6}) {
      const ReplayResult leaky = run(program, "", random);
      CHECK((leaky.exitStatus == int(80 + random) && !leaky.sanitizerReport));
    }
    CHECK(!run(program, "o", 7).sanitizerReport);
    CHECK(run(program, "a").signal == SIGABRT);
    CHECK(run(program, "e").exitStatus == 0);
    const ReplayResult threaded = run(program, "t");
    CHECK((threaded.exitStatus == 0 && threaded.signal == 0));
    CHECK(errors.text() == "");

    CHECK(run(program, "o", 8).sanitizerReport);
    CHECK(errors.text().find("heap-buffer-overflow") != std::string::npos);
    CHECK(errors.text().find("main.c:13") != std::string::npos);
    CHECK(run(program, "u", 1).sanitizerReport);
  }
}

TEST_CASE("a sanitizer that blocks signals does not stop the runtime") {
  const ReplayResult result = run(Built(subject, "gcc", {"-fsanitize=thread"}), "t");
  CHECK((result.exitStatus == 0 && result.signal == 0));
}

TEST_CASE("a coverage build writes its counts") {
  for (const std::string& compiler : compilers) {
    const Built program(subject, compiler, {"--coverage"});
    CHECK(run(program, "").exitStatus == 80);
    CHECK(std::ranges::any_of(
        std::filesystem::directory_iterator(program.folder().path()),
        [](auto& file) { return file.path().extension() == ".gcda" && file.file_size() > 0; }));
  }
  const Built program(subject, "clang-19", {"-fprofile-instr-generate"});
  setenv("LLVM_PROFILE_FILE", (program.folder() / "new/run-%p.raw").c_str(), 1);
  run(program, "");
  run(program, "");
  unsetenv("LLVM_PROFILE_FILE");
  CHECK(std::ranges::count_if(std::filesystem::directory_iterator(program.folder() / "new"),
                              [](auto& file) { return file.file_size() > 0; }) == 2);
}

TEST_CASE("an input function that cannot be replaced is refused by name") {
  CHECK_THROWS_WITH_AS(run(Built(subject, "gcc", {"-s"}), ""), Contains("sensor has no symbol"),
                       UserError);
  for (const std::string& compiler : compilers) {
    const Built program("volatile int level; int sensor(void) { return level; }"
                        "int main(void) { return sensor() + 1; }",
                        compiler, {"-O2"});
    CHECK_THROWS_WITH_AS(run(program, ""), Contains("sensor cannot be replaced"), UserError);
  }
  CHECK_THROWS_AS(replay({"/dev/null"}, {}), UserError);
}
