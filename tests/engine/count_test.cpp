#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <sstream>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

std::string count(const std::string& body, const Words& flags, int status = 0) {
  const Workspace here;
  here.build("gcc",
             "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {\n" +
                 body + "}\n");
  const CommandResult result = here.breakpath(Words{"count", "program"} + flags);
  INFO(result.output);
  REQUIRE(result.status == status);
  return result.output;
}

bool has(const std::string& output, const std::string& text) {
  return output.find(text) != std::string::npos;
}

} // namespace

TEST_CASE("count: three words in ascending order are C(2^32, 3) of 2^96 inputs") {
  const std::string output = count("int v[3]; read(0, v, 12);\n"
                                   "if (v[0] < v[1] && v[1] < v[2]) return 1;\n",
                                   {"--stdin", "12"});
  CHECK(has(output, "Inputs: 79228162514264337593543950336\n"));
  CHECK(has(output, "to exit 1: 13204693743154017563500871680\n"));
}

TEST_CASE(
    "count: each length counts by itself, and a bug takes its inputs from the lines after it") {
  const std::string output = count("int c = getchar();\n"
                                   "if (c == EOF)\n"
                                   "  return 9;\n"
                                   "c = 10 / (c & 3);\n"
                                   "return c;\n",
                                   {"--stdin", "0..2"});
  CHECK(has(output, "Inputs: 65793\n"));
  CHECK(has(output, "program.c:5: 65793\n"));
  CHECK(has(output, "program.c:7: 1\n"));
  CHECK(has(output, "program.c:9: 49344\n"));
  CHECK(has(output, "24.9996%  division-by-zero at program.c:8: 16448\n"));
}

TEST_CASE("count: results of input functions are input, whether or not a path draws them") {
  const std::string output =
      count("if (rand() % 2 && rand() % 4 == 0) abort();\n", {"--stdin", "0"});
  CHECK(has(output, "12.5000%  abort at program.c:5: 576460752303423488\n"));
}

TEST_CASE("count: what cannot be counted is unknown") {
  const std::string output = count("float f; read(0, &f, 4);\n"
                                   "if (f * f > 2) return 1;\n",
                                   {"--stdin", "4"}, 3);
  CHECK(has(output, "unknown  such as"));
  CHECK(has(output, "a path cannot be counted"));
}
