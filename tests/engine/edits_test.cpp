// One constant, operator or macro is edited after the build, and the binary looks no older for it.
#include "tests/engine/harness/seeds.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <random>
#include <regex>

namespace breakpath::testing {
namespace {

// Each `[[a|b|c]]` is a place with its alternatives.
constexpr const char* header = R"(#define LAST [[7|8|6]]
#define SCALE(x) ((x) [[*|+|<<]] [[2|3|1]])
#define GREETING "[[ok|no|okay]]"
#ifndef SLOTS
#define SLOTS [[8|9|6|200]]
#endif
#[[ifdef|ifndef]] LEGACY
#define FIRST [[1|2]]
#else
#define FIRST [[0|1]]
#endif
enum { stride = [[1|2|3]] };
static inline int clamp(int n) { return n [[>|>=|<]] [[5|6|9]] ? [[5|4|8]] : n; }
)";

constexpr const char* source = R"(#include "limits_of.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>
static const unsigned char order[4] = {[[0|1]], [[3|9]], [[5|8]], [[7|2]]};
int bias = [[0|1|4]];
static double weight = [[0.5|1.5|0.25]];
static const char* const names[] = {"[[a|ab]]", "[[c|d]]"};
char cells[8];
static int pick(int kind, int n) {
  switch (kind) {
  case 0: return n [[&|^|%]] [[7|15|3]];
  case 1: return order[n & [[3|1|7]]];
  case 2: return SCALE(n & 3);
  case 3: return clamp(n) [[+|-]] bias;
  case 4: return n [[<|<=|!=]] SLOTS [[&&|&]] n > [[0|2]] ? n : 0;
  case [[5|6]]: return (n & 3) * stride + FIRST;
  default: return [[0|7|8]];
  }
}
int main(void) {
  unsigned char input[2] = {0};
  if (read(0, input, 2) [[!=|<|==]] 2) return puts(GREETING) < 0;
  if (input[0] == [[200|201]]) return (int)(weight * [[4.0|6.0]]) + strlen(names[input[1] & 1]);
  if (input[0] == 100 && input[1] [[<=|<]] LAST) cells[input[1]] = [[1|2]];
  cells[pick(input[0], input[1])][[++|--]];
  return cells[[[0|1]]];
}
)";

/// The text as it was built, and with another alternative in one place.
struct Versions {
  std::array<std::string, 2> built;
  std::array<std::string, 2> edited;
};

Versions generate(unsigned seed) {
  const std::regex place(R"(\[\[([^\[\]]+)\]\])");
  const std::array<std::string, 2> texts{header, source};
  const std::string all = texts[0] + texts[1];
  std::mt19937 random(seed);
  auto toEdit = random() % std::distance(std::sregex_iterator(all.begin(), all.end(), place), {});
  Versions versions;
  for (size_t file = 0; file < texts.size(); ++file) {
    std::string rest = texts[file];
    for (std::smatch found; std::regex_search(rest, found, place); rest = found.suffix()) {
      const Words choices = splitWords(std::regex_replace(found.str(1), std::regex("\\|"), " "));
      // The first alternatives make a program without a bug.
      const size_t built = random() % 12 == 0 ? random() % choices.size() : 0;
      const size_t other = (built + 1 + random() % (choices.size() - 1)) % choices.size();
      versions.built[file] += found.prefix().str() + choices[built];
      versions.edited[file] += found.prefix().str() + choices[toEdit-- == 0 ? other : built];
    }
    versions.built[file] += rest;
    versions.edited[file] += rest;
  }
  return versions;
}

TEST_CASE("an edit after the build never ends complete with another verdict than the binary's") {
  for (const std::string& compiler : compilers) {
    std::map<std::string, unsigned> outcomes;
    for (const unsigned seed : seeds(1, 4)) {
      const Versions versions = generate(seed);
      // Without DWARF 5, Clang records no checksums that would give the edit away.
      const Words flags{seed % 4 == 0 ? "-O2" : "-O0", seed % 3 == 0 ? "-gdwarf-5" : "-gdwarf-4"};
      const Workspace here;
      const auto save = [&](const std::array<std::string, 2>& texts) {
        here.write("limits_of.h", texts[0]);
        here.write("program.c", texts[1]);
      };
      const auto build = [&](const std::array<std::string, 2>& texts, const std::string& name) {
        save(texts);
        here.must(Words{compiler, "-g", "-w", "program.c", "-Wl,--build-id=none", "-o", name} +
                  flags);
        here.must({"strip", name, "-o", "stripped"});
        return readFile(here / "stripped");
      };
      const std::string code = build(versions.built, "program");
      const bool differs = build(versions.edited, "edited") != code;
      here.must({"touch", "program"});

      const CommandResult run = here.breakpath({"run", "program", "--stdin", "0..2"});
      INFO(compiler, ", seed ", seed, "\n", run.output);
      if (run.status == 2) {
        CHECK(
            (contains(run.output, "has changed since") || contains(run.output, "does not match")));
        ++outcomes["refused"];
        continue;
      }
      if (!contains(run.output, "The exploration is complete")) {
        if (differs)
          CHECK(contains(readFile(here / "breakpath-out/report.json"), "source-mismatch"));
        ++outcomes["incomplete"];
        continue;
      }
      // A -D may undo the edit.
      if (differs) CHECK(contains(run.output, "was read with -D"));
      ++outcomes[differs ? "complete with flags that were found" : "complete with the same code"];
      const Report edited = here.analyze({"--stdin", "0..2"});
      save(versions.built);
      const Report own = here.analyze({"--stdin", "0..2"});
      CHECK(own.complete);
      if (differs) CHECK(edited.findings() == own.findings());
    }
    for (const auto& [outcome, count] : outcomes) MESSAGE(compiler, ": ", count, " ", outcome);
  }
}

} // namespace
} // namespace breakpath::testing
