#include "tests/debugger/running.h"

#include "debugger/launch/proc_files.h"
#include "support/command.h"

#include <doctest/doctest.h>

#include <csignal>
#include <thread>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;
using namespace std::chrono_literals;

namespace {

constexpr const char* unruly = R"(
  #include <poll.h>
  #include <pthread.h>
  long farewell;
  void bye(void) { farewell = 1; }
  void leave(int signal) { _exit(signal); }
  void* idle(void* unused) { return 0; }
  int descend(int depth) { return descend(depth + 1) + 1; }
  int main(void) {
    pthread_t thread;
    sigset_t all;
    char* block = malloc(8);
    time_t start = time(0);
    switch (getchar()) {
    case 'l': for (;;) puts("flood");
    case 'p': pause();
    case 'z': sleep(1000), poll(0, 0, 500000); return (time(0) - start) / 100;
    case 'r': return descend(0);
    case 'm': for (;;) memset(malloc(1 << 20), 1, 1 << 20);
    case 'e': atexit(bye); exit(259);
    case 'f': return fork();
    case 't': return pthread_create(&thread, 0, idle, 0);
    case 'x': return execl("/bin/true", "true", NULL);
    case 'd': free(block);
    case 'D': free(block); return 0;
    case 'i': free(block + 1);
    case 'h': signal(SIGSEGV, leave); return *(int*)0;
    case 'H': signal(SIGSEGV, leave); return descend(0);
    case 'g': signal(SIGINT, SIG_IGN), raise(SIGINT), raise(SIGCHLD), raise(SIGSTOP); return 1;
    case 'k': kill(getpid(), SIGKILL);
    case 'K': kill(0, SIGTERM);
    case 'b': __asm__("int3");
    case 'j': ((void (*)(void))0x4141414141)();
    case 'a': sigfillset(&all), sigprocmask(SIG_BLOCK, &all, 0), signal(SIGSYS, leave); return 2;
    }
  })";

} // namespace

TEST_CASE("whatever the program does is a stop, from which it can be rewound") {
  Running run(unruly, "clang-19");
  const auto start = run->checkpoint();
  const auto outcome = [&](const std::string& input, std::chrono::milliseconds patience = 30s) {
    REQUIRE(run->restore(start));
    run->setInput({input});
    const Stop stop = run->runFor(patience);
    return std::tuple(stop.reason, stop.code, stop.detail);
  };
  const auto is = [](Stop::Reason reason, int code = 0, std::string detail = "") {
    return std::tuple(reason, code, std::move(detail));
  };
  CHECK(outcome("l", 500ms) == is(Stop::Hung));
  CHECK(outcome("p", 500ms) == is(Stop::Hung));
  CHECK(run.isInside("main"));
  CHECK(outcome("z") == is(Stop::Exited, 15));
  CHECK(outcome("r") == is(Stop::Signalled, SIGSEGV));
  CHECK(run.isInside("descend"));
  CHECK(outcome("e") == is(Stop::Exited, 3));
  CHECK(run.global("farewell") == 1);
  CHECK(run.isInside("main"));
  CHECK(run.finish() == 3);
  CHECK(outcome("f") == is(Stop::Lost, 0, "the program forks"));
  CHECK(outcome("t") == is(Stop::Lost, 0, "the program starts a thread"));
  CHECK(outcome("x") == is(Stop::Lost, 0, "the program calls exec"));
  CHECK(outcome("d") == is(Stop::DoubleFree));
  CHECK(run.isInside("main"));
  CHECK(outcome("D") == is(Stop::Exited, 0));
  CHECK(outcome("i") == is(Stop::InvalidFree));
  CHECK(outcome("h") == is(Stop::Exited, SIGSEGV));
  CHECK(outcome("H") == is(Stop::Signalled, SIGSEGV));
  CHECK(outcome("g") == is(Stop::Exited, 1));
  CHECK(outcome("k") == is(Stop::Signalled, SIGKILL));
  CHECK(outcome("K") == is(Stop::Signalled, SIGTERM));
  CHECK(outcome("b") == is(Stop::Signalled, SIGTRAP));
  CHECK(outcome("j") == is(Stop::Signalled, SIGSEGV));
  CHECK(outcome("a") == is(Stop::Exited, 2));
  CHECK(run->statistics().launches == 1);

  REQUIRE(run->restore(start));
  run->setInput({"p"});
  run.cancellation.setDeadline(Cancellation::Clock::now() + 30ms);
  CHECK(run->runToAny({}).reason == Stop::Cancelled);
}

TEST_CASE("a new process follows one that ate the memory or lost its lldb-server") {
  Running run(unruly, "gcc", {.memoryLimit = 32 << 20});
  const auto start = run->checkpoint();
  run->setInput({"m"});
  CHECK(run->runToAny({}).detail == "the program uses more than 32 MiB");
  CHECK(!run->restore(start));
  run->restart();

  for (const int pid : descendants())
    if (readProcFile(pid, "comm").starts_with("lldb-server")) kill(pid, SIGKILL);
  run->setInput({"e"});
  CHECK(run->runToAny({}).reason == Stop::Lost);
  CHECK(!run->restore(start));
  run->restart();
  REQUIRE(run->restore(start));
  CHECK(run.finish() == 3);
}

// The next test runs this one in a process of its own, and kills that.
TEST_CASE("victim" * doctest::skip()) {
  const char* program = std::getenv("VICTIM_PROGRAM");
  if (!program) return;
  const Cancellation cancellation;
  Process process({program}, cancellation);
  process.setInput({"p"});
  writeFile(std::string(program) + ".ready", "");
  CHECK(process.runToAny({}).reason == Stop::Hung);
  // If it ended by itself before it is killed, it would clean up, and prove nothing.
  std::this_thread::sleep_for(60s);
}

TEST_CASE("no process and no scratch folder outlives breakpath, even if that is killed") {
  const Built program(unruly);
  const TemporaryFolder scratch;
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::jthread victim([&] {
    runCommand({"env", "VICTIM_PROGRAM=" + program.path().string(),
                "TMPDIR=" + scratch.path().string(), self, "--no-skip", "--test-case=victim"});
  });
  const auto eventually = [](const auto& condition) {
    for (int tries = 0; tries < 3000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
    return condition();
  };
  REQUIRE(eventually([&] { return exists(program.folder() / "a program.ready"); }));
  const std::vector<int> family = descendants();
  REQUIRE(family.size() == 4);
  kill(family.front(), SIGKILL);
  // An orphan stays a zombie, which has no command line, until init collects it.
  for (const int pid : family)
    CHECK(eventually([&] { return readProcFile(pid, "cmdline").empty(); }));
  CHECK(eventually([&] { return is_empty(scratch.path()); }));
}
