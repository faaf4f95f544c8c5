// Signals, closed streams and full disks. BREAKPATH_TEST_SIGNALS=300 sends that many.
#include "tests/engine/harness/orphans.h"
#include "tests/update/project.h"

#include <random>

#include <fmt/core.h>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string source = R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int score = 0;
  for (int c; (c = getchar()) != EOF;) score = score * 2 + (c > 'm' ? 1 : 0);
  if (score == 5) abort();
  printf("%d\n", 100 / (score - 9));
}
)";

} // namespace

TEST_CASE("a signal at any moment loses no older test or bug, and leaves nothing behind") {
  Project here;
  const Orphans orphans;
  here.compile(source);
  const Written old = here.make("run program --stdin 0..4 --coverage path --out old", "old");
  REQUIRE(old.results.bugs.size() == 2);
  create_directory(here / "scratch");
  const char* wanted = std::getenv("BREAKPATH_TEST_SIGNALS");
  std::mt19937_64 random(1);
  for (uint64_t left = wanted ? std::strtoull(wanted, nullptr, 10) : 8; left > 0; --left) {
    std::filesystem::remove_all(here / "out");
    here.must(splitWords("cp -r old out"));
    // With so much input, neither command finishes by itself.
    const std::string command = fmt::format(
        "TMPDIR={} timeout {} --signal={} {:.3f} {} {} program --stdin 0..30 --coverage path "
        "--max-tests 200 --jobs {}",
        (here / "scratch").string(), random() % 2 ? "--foreground" : "",
        std::array{"INT", "TERM", "HUP", "KILL"}[left % 4],
        0.01 + 0.001 * static_cast<double>(random() % 900), Project::product(),
        random() % 2 ? "run --out out" : "update --from out", 1 + random() % 2);
    CAPTURE(command);
    const std::string output = here.run(splitWords(command)).output;
    INFO(output);
    CHECK(orphans.allEnd());
    CHECK(is_empty(here / "scratch"));
    const Written now{here.read("out")};
    CHECK(now.bugs() == old.bugs());
    CHECK(now.damaged.empty());
    CHECK(std::ranges::includes(now.tests | std::views::keys, old.tests | std::views::keys));
  }
}

TEST_CASE("closed streams change neither the exit status nor the suite") {
  Project here;
  here.compile(source);
  for (const char* streams : {"<&-", ">&-", "<&- >&- 2>&-", ">/dev/full", "--jobs 2 2>&1 | true"}) {
    CAPTURE(streams);
    std::filesystem::remove_all(here / "out");
    CHECK(here.run({"bash", "-o", "pipefail", "-c",
                    fmt::format("\"$0\" run program --stdin 4 --out out {}", streams),
                    Project::product()})
              .status == 1);
    CHECK(here.read("out").results.bugs.size() == 2);
  }
}

TEST_CASE("a report that cannot be written leaves the older one") {
  Project here;
  here.compile(source);
  here.make("run program --stdin 4 --out out");
  here.write("page.html", "older");
  CHECK(here.run({"bash", "-c",
                  "trap '' XFSZ; ulimit -f 4; \"$0\" report out --format html --out page.html",
                  Project::product()})
            .status == 2);
  CHECK(readFile(here / "page.html") == "older");
}

TEST_CASE("only replay writes the coverage files of a build") {
  Project here;
  here.build("gcc", source, {"--coverage"});
  const auto countsExist = [&] {
    return std::ranges::any_of(here.snapshot("."),
                               [](auto& file) { return file.first.ends_with(".gcda"); });
  };
  here.make("run program --stdin 2 --out out");
  here.make("update program --from out --check");
  CHECK_FALSE(countsExist());
  here.breakpath(splitWords("replay out program"));
  CHECK(countsExist());
}

TEST_CASE("large input costs only where it is read") {
  Project here;
  const std::string magic = R"(#include <string.h>
#include <unistd.h>
static char in[1 << 20];
int main(void) { return read(0, in, 6) >= 6 && !memcmp(in, "MAGIC", 5) ? 100 / (in[5] - '!') : 0; }
)";
  for (const std::string& program : {magic, replaced(magic, "in, 6", "in, sizeof in")}) {
    here.compile(program);
    const Written run = here.make("run program --stdin 0..1M --max-memory 400M --out out" +
                                  std::string(program == magic ? "" : " --stop-at-bug"));
    CHECK(run.bugs() == "4 division-by-zero\n");
    CHECK(run.isComplete() == (program == magic));
    for (const auto& [name, text] : run.texts) CHECK(text.size() < 1000);
  }
}

TEST_CASE("a limit that comes while the sources are read still leaves a report") {
  Project here;
  here.compile(source);
  for (const char* jobs : {"1", "2"}) {
    const Written run =
        here.make(std::string("run program --max-time 0.000001 --out out --jobs ") + jobs);
    CHECK(run.status == 3);
    CHECK(run.says("(--max-time)"));
    CHECK(here.make("run program --resume --max-time 60 --max-paths 3 --out out").stats().paths >
          0);
  }
}
