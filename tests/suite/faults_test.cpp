// Whatever stops a run, what it found is kept and an older suite stays whole.
#include "tests/engine/harness/watcher.h"
#include "tests/update/project.h"

#include <random>
#include <thread>

#include <unistd.h>

using namespace breakpath;
using namespace breakpath::testing;
namespace fs = std::filesystem;

namespace {

/// Its first path has a bug, and with enough input its paths are past counting.
const std::string vast = R"(#include <stdio.h>
int main(void) {
  unsigned long hash = 9 / (getchar() - 'x');
  for (int c; (c = getchar()) != EOF;) hash = c > 'm' ? hash * 3 + 1 : hash * 5 + 2;
  return hash % 7;
}
)";
const std::string everyPath = "run program --coverage path --out out --stdin ";

/// The folder `out` holds ROOM bytes.
constexpr const char* smallDisk = R"(#define _GNU_SOURCE
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
static long used;
static int add(const char *name, const struct stat *status, int kind) {
  if (kind == FTW_F) used += status->st_size;
  return 0;
}
ssize_t write(int file, const void *bytes, size_t size) {
  char link[32], path[4096] = "";
  sprintf(link, "/proc/self/fd/%d", file);
  readlink(link, path, sizeof path - 1);
  if (strstr(path, "/out/")) {
    used = 0;
    ftw("out", add, 8);
    long room = atol(getenv("ROOM")) - used;
    if (room <= 0) return errno = ENOSPC, -1;
    if (size > room) size = room;
  }
  return syscall(SYS_write, file, bytes, size);
})";

class Faults : public Project {
public:
  Faults() { compile(vast); }

  CommandResult runUnder(const Words& wrapper, const std::string& command) const {
    CommandResult result = run(wrapper + Words{product()} + splitWords(command));
    CHECK_MESSAGE(leavesNoProcess(), command);
    return result;
  }

private:
  /// The kernel may take a while to end those whose parent was killed.
  bool leavesNoProcess() const {
    const auto isOurs = [&](const fs::directory_entry& process) {
      std::error_code ignored;
      return fs::read_symlink(process.path() / "cwd", ignored) / "" == *this / "";
    };
    for (int attempt = 0; attempt < 600; ++attempt) {
      if (std::ranges::none_of(fs::directory_iterator("/proc"), isOurs)) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return false;
  }
};

} // namespace

TEST_CASE("on a full disk the findings are kept, and an older suite stays as it was") {
  const Faults here;
  here.write("disk.c", smallDisk);
  here.must(splitWords("clang-19 -w -shared -fPIC disk.c -o disk.so"));
  const auto runWithRoom = [&](size_t bytes, const std::string& command) {
    const CommandResult result =
        here.runUnder({"env", "LD_PRELOAD=./disk.so", "ROOM=" + std::to_string(bytes)}, command);
    INFO(result.output);
    CHECK(result.status == 2);
    CHECK(has(result.output, "No space left on device"));
    return result.output;
  };

  CHECK(has(runWithRoom(10, everyPath + "2"), "division-by-zero"));
  CHECK_FALSE(fs::exists(here / "out"));

  runWithRoom(6000, everyPath + "9");
  const suite::StoredSuite rescued = here.read("out");
  CHECK(rescued.damaged.empty());
  CHECK(rescued.results.bugs.at(0).input.standardInput.starts_with('x'));
  CHECK(has(rescued.results.incompleteBecause.at(0).message, "only the findings"));
  CHECK(here.snapshot("out/tests").size() == 1);

  here.make(everyPath + "3");
  const auto before = here.snapshot("out");
  size_t used = 0;
  for (const auto& [name, contents] : before) used += contents.size();
  for (const size_t room : {0, 2000}) {
    runWithRoom(used + room, "update program --from out --stdin 9");
    CHECK(here.snapshot("out") == before);
  }
}

TEST_CASE("a folder that is read-only, in use or no suite is refused before the exploration") {
  const Faults here;
  here.make(everyPath + "2");
  const auto checkRefused = [&](const Words& wrapper, const std::string& out, const char* cause) {
    const auto before = here.snapshot(".");
    const CommandResult result = here.runUnder(wrapper, "run program --store none --out " + out);
    INFO(result.output);
    CHECK(result.status == 2);
    CHECK(has(result.output, cause));
    CHECK_FALSE(has(result.output, "division-by-zero"));
    CHECK(here.snapshot(".") == before);
  };

  checkRefused({"flock", "out"}, "out", "another run is writing to out");

  // Without this capability, root obeys permissions too.
  const Words asUser =
      geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}
                     : Words{};
  for (const char* folder : {"out", "out/tests", "out/records"}) {
    here.must({"chmod", "a-w", folder});
    checkRefused(asUser, "out", "Permission denied");
    CHECK(here.runUnder(asUser, "report out").status == 0);
    here.must({"chmod", "u+w", folder});
  }

  here.write("notes/todo.txt", "mine");
  here.write("project/tests/unit.c", "mine");
  here.write("flat/tests", "mine");
  here.write("other/report.json", R"({"tool": "another"})");
  for (const char* folder : {"notes", "project", "flat", "."})
    checkRefused({}, folder, "is not a suite");
  checkRefused({}, "other", "is not a valid report");
  checkRefused({}, "program.c", "cannot write to program.c");
}

TEST_CASE("a run that is interrupted before its first test leaves the older suite") {
  const Faults here;
  here.make(everyPath + "2");
  const auto before = here.snapshot("out");
  here.compile(R"(#include <semaphore.h>
    int main(void) { sem_t never; sem_init(&never, 0, 0); sem_wait(&never); })");
  const Words interrupter =
      watcher("until programIs S || ! kill -0 $run; do sleep 0.01; done; kill -INT $run");
  const CommandResult result = here.runUnder(interrupter, everyPath + "2");
  INFO(result.output);
  CHECK(result.status == 2);
  CHECK(has(result.output, "interrupted before its first test"));
  CHECK(here.snapshot("out") == before);
}

TEST_CASE("after a signal at any moment there is a whole suite, and each finding's test") {
  const Faults here;
  const Written old = here.make("run program --coverage path --stdin 1..3 --out old", "old");
  std::mt19937 random(1);
  for (const std::string signal : {"INT", "TERM", "KILL"})
    for (const std::string command :
         {"run program --coverage path --stdin 60 --out out",
          "update program --from out --stdin 1..60",
          "run program --coverage path --stdin 60 --out new --jobs 2"}) {
      const std::string moment = std::to_string(0.05 + random() % 1200 / 1000.0);
      const std::string out = has(command, "--out new") ? "new" : "out";
      here.must(splitWords("rm -rf out new"));
      here.must(splitWords("cp -r old out"));
      const CommandResult result = here.runUnder(
          {"timeout", "--foreground", "--preserve-status", "--signal=" + signal, moment}, command);
      INFO(signal, " after ", moment, " s of ", command, ":\n", result.output);

      if (const size_t at = result.output.find(" replay " + out); at != std::string::npos) {
        const std::string test = splitWords(result.output.substr(at)).at(1);
        CHECK(suite::readTest(here / test).input.standardInput.starts_with('x'));
      }
      // It may be stopped before it can answer a signal, and is not given a second chance at KILL.
      if (result.status > 128 || result.status == 2) {
        if (out == "out") CHECK(here.read(out).texts == old.texts);
        if (out == "new") CHECK(here.make("run program --stdin 1 --out new", out).isComplete());
        continue;
      }
      const suite::StoredSuite suite = here.read(out);
      CHECK(result.status == (suite.results.bugs.empty() ? 3 : 1));
      CHECK(suite.damaged.empty());
      CHECK(has(suite.progress.stoppedBecause.value_or(""), "interrupted"));
      if (command.starts_with("update"))
        for (const auto& [name, test] : old.tests) CHECK(suite.tests.contains(name));
    }
}
