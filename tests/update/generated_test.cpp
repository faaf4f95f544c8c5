// Each generated program gets one edit. BREAKPATH_TEST_EDITS=500 tries that many, and
// BREAKPATH_TEST_SEED others.
#include "tests/merge/generator.h"
#include "tests/update/project.h"

#include <random>

#include <fmt/core.h>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

constexpr unsigned programsInFile = 3;
constexpr unsigned inputBytes = 3;
constexpr std::array levels{"path", "error", "context", "branch"};

uint64_t fromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

/// Changes an operator, a bound, a type or a macro of one program, or moves lines.
std::string edited(std::string source, unsigned program, std::mt19937_64& random) {
  using Edit = std::pair<std::string_view, std::string_view>;
  constexpr auto edits =
      std::to_array<Edit>({{" == ", " != "},
                           {" == ", " >= "},
                           {" > ", " <= "},
                           {" + ", " - "},
                           {" && ", " || "},
                           {"++;", " += 2;"},
                           {" += 2;", "++;\n"},
                           {"] & ", "] & 3 & "},
                           {"local[", "local[2 + "},
                           {"unsigned x = 0", "unsigned char x = 0"},
                           {"#define DIVISOR(x) (x)", "#define DIVISOR(x) (x | 1)"},
                           {"unsigned char in[", "signed char in["}});
  const auto startOf = [&](unsigned number) {
    return source.find(number < programsInFile ? fmt::format("static unsigned c{},", number)
                                               : "static void run(");
  };
  const size_t first = startOf(program);
  const size_t last = startOf(program + 1);
  while (true) {
    const size_t index = random() % edits.size();
    const auto [old, now] = edits[index];
    const bool isInPrelude = index + 2 >= edits.size();
    // All programs share the prelude, which one edit is enough for.
    if (isInPrelude && program > 0) continue;
    const size_t at = source.find(old, isInPrelude ? 0 : first + random() % (last - first));
    if (at < last) return source.replace(at, old.size(), now);
  }
}

/// At `branch`, which bugs are met on the way depends on the order of paths.
void checkAgrees(const Written& other, const Written& fresh, const std::string& level) {
  INFO(other.output.substr(other.output.rfind("The exploration")));
  CHECK(other.isComplete());
  if (level != "branch") CHECK(other.bugs() == fresh.bugs());
  if (level == "path") CHECK(other.stats().paths == fresh.stats().paths);
}

void checkUnchanged(const Project& here, const std::string& suite) {
  const auto files = here.snapshot(suite);
  CHECK(here.make("update program --stats --from " + suite, suite)
            .says("solver_calls              0"));
  CHECK((here.snapshot(suite) == files));
}

void checkParts(const Project& here, const std::string& flags, const Written& fresh,
                const std::string& level) {
  checkAgrees(here.make("run program --jobs 2 --out out " + flags), fresh, level);

  Written part = here.make(
      fmt::format("run program --max-paths {} --out out {}", fresh.stats().paths / 2 + 1, flags));
  if (!part.progress.open.empty())
    part = here.make("run program --resume --max-paths 1M --out out");
  checkAgrees(part, fresh, level);

  here.make("split program --parts 2 --out jobs " + flags, "jobs");
  for (const std::string job : {"jobs/job-1", "jobs/job-2"})
    here.make("run program --resume --out " + job, job);
  checkAgrees(here.make("gather jobs --out out"), fresh, level);
}

} // namespace

TEST_CASE("updates and parts of runs agree with fresh runs of generated programs") {
  const uint64_t firstSeed = fromEnvironment("BREAKPATH_TEST_SEED", 1);
  const uint64_t edits = fromEnvironment("BREAKPATH_TEST_EDITS", levels.size() * programsInFile);
  const uint64_t files = (edits + programsInFile - 1) / programsInFile;
  uint64_t bugs = 0;
  uint64_t kept = 0;
  uint64_t shorter = 0;
  for (uint64_t seed = firstSeed; seed < firstSeed + files; ++seed) {
    const std::string level = levels[seed % levels.size()];
    CAPTURE(seed);
    CAPTURE(level);
    const std::string flags = fmt::format("--stdin {} --coverage {}", 1 + inputBytes, level);
    std::mt19937_64 random(seed);
    std::string source = generatePrograms(seed * programsInFile, programsInFile, inputBytes);
    Project here;
    here.build(compilers[seed / levels.size() % 2], source, {"-lm"});
    here.make("run program --out suite " + flags, "suite");
    // The first few go through more.
    const bool isThorough = seed < firstSeed + levels.size();
    if (isThorough) checkUnchanged(here, "suite");

    // One at a time, so that an update can leave the other programs out.
    for (unsigned program = 0; program < programsInFile; ++program) {
      CAPTURE(program);
      source = edited(source, program, random);
      here.build(compilers[seed / levels.size() % 2], source, {"-lm"});
      const Written fresh = here.make("run program --out fresh " + flags, "fresh");
      REQUIRE(fresh.isComplete());
      const Written updated = here.make("update program --from suite", "suite");
      checkAgrees(updated, fresh, level);
      CHECK(updated.results.reach.branchesReached == fresh.results.reach.branchesReached);
      bugs += fresh.results.bugs.size();
      kept += updated.stats().testsKept;
      shorter += updated.stats().queries < fresh.stats().queries * 3 / 4;
      if (program + 1 < programsInFile || !isThorough) continue;
      checkUnchanged(here, "suite");
      if (level == "path" || level == "error") checkParts(here, flags, fresh, level);
    }
  }
  MESSAGE((files * programsInFile), " edits, ", bugs, " bugs, ", kept, " tests kept, ", shorter,
          " updates left a part out");
  CHECK(bugs > 0);
  CHECK(kept > 0);
  CHECK(shorter > 0);
}
