// Whole programs from Csmith, with their globals as input, run under --verify with no divergence.
//
// Csmith keeps a program free of bugs only for the values that it gave the globals, so findings are
// expected. Each has to bring down a sanitizer build.
#include "tests/engine/harness/seeds.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>

namespace breakpath::testing {
namespace {

const Words includes{"-I/usr/include/csmith"};

/// The global that the line defines, if it holds no pointer and can be written.
std::string inputDefinedBy(const std::string& line) {
  const std::string declaration = line.substr(0, line.find(" = "));
  const size_t name = declaration.find(" g_");
  if (!line.starts_with("static ") || name == std::string::npos ||
      declaration.find_first_of("*(") != std::string::npos ||
      declaration.find("const") != std::string::npos)
    return "";
  return declaration.substr(name + 1, declaration.find('[') - name - 1);
}

/// Input is mixed into the globals, so that the first path is Csmith's own.
std::string withGlobalsAsInput(const std::string& generated) {
  std::string source = R"(#include <stdio.h>
static void mix(void* global, unsigned long size) {
  unsigned char bytes[8] = {0};
  unsigned long count = fread(bytes, 1, size < 8 ? size : 8, stdin);
  for (unsigned long i = 0; i < count; i++) ((unsigned char*)global)[i] ^= bytes[i];
}
)";
  std::string mixing;
  std::istringstream lines(generated);
  for (std::string line; std::getline(lines, line);) {
    if (const std::string name = inputDefinedBy(line); !name.empty())
      mixing += fmt::format("    mix((void*)&{0}, sizeof {0});\n", name);
    source += (line == "    func_1();" ? mixing : "") + line + "\n";
  }
  if (source.find("    func_1();") == std::string::npos) throw Mismatch("no call of func_1");
  return source;
}

void checkFindings(const Workspace& here, const std::string& compiler, const Report& report) {
  if (report.bugs.empty()) return;
  // The same compiler, since the two evaluate operands in different orders.
  here.must(Words{compiler, "-g", "-O0", "-w", "-fsanitize=address,bounds,null",
                  "-fno-sanitize-recover=all", "program.c", "-o", "sanitized"} +
            includes);
  for (const Report::Bug& bug : report.bugs) {
    const CommandResult replay = here.breakpath({"replay", bug.test, "sanitized", "--max-time",
                                                 bug.kind == "infinite-loop" ? "0.5" : "20"});
    CHECK_MESSAGE(replay.status == 1, "line ", bug.line, " does not reproduce: ", replay.output);
  }
}

TEST_CASE("generated programs neither diverge nor get a false report") {
  int64_t paths = 0;
  int64_t runs = 0;
  size_t bugs = 0;
  for (const unsigned seed : seeds(1, 8)) {
    const Workspace here;
    const std::string source =
        withGlobalsAsInput(here.must({"csmith", "--seed", std::to_string(seed), "--max-funcs", "8",
                                      "--no-argc", "--no-checksum", "--concise"}));
    const std::string& compiler = compilers[seed % 2];
    INFO("seed ", seed, " with ", compiler);
    here.build(compiler, source, includes);
    const Report report =
        here.analyze({"--stdin", "1024", "--cflags=" + includes[0], "--verify", "--coverage",
                      "path", "--max-paths", "10", "--max-time", "3"});
    INFO(report.output);
    CHECK(report.stats.at("divergences") == 0);
    CHECK_FALSE(report.reasons.contains("unsupported"));
    checkFindings(here, compiler, report);
    paths += report.stats.at("paths");
    bugs += report.bugs.size();
    ++runs;
  }
  MESSAGE(runs, " programs, ", paths, " paths, ", bugs, " findings");
  CHECK(paths > 0);
}

} // namespace
} // namespace breakpath::testing
