#include "tests/debugger/sources_project.h"

#include <doctest/doctest.h>

#include <string>
#include <utility>

namespace breakpath::debugger::testing {
namespace {

constexpr const char* configurable = R"(#include <assert.h>
#ifndef SLOTS
#define SLOTS 2
#endif
namespace shop {
struct Till {
  int sum = 0;
  void add(int price) { sum += price; }
};
}
int main(int argc, char**) {
  shop::Till tills[SLOTS];
  tills[0].add(1);
#ifndef SKIP
  tills[0].add(2);
#endif
  tills[1].add(3);
#ifdef MORE
  tills[1].add(4);
#endif
  assert(argc != 3);
}
)";

TEST_CASE("C++ that was built with other macros is refused by line") {
  for (const std::string compiler : {"clang++-19 -x c++ ", "g++ "}) {
    const ScratchProject project;
    for (const auto& [flag, where] : {std::pair("-DSLOTS=3", "main.c:12:"),
                                      {"-DSKIP", "main.c:15:"},
                                      {"-DMORE", "main.c:19:"},
                                      {"-DNDEBUG", "main.c:21:"}}) {
      const std::string command = compiler + flag;
      CAPTURE(command);
      project.build(command, configurable);
      CHECK(doctest::String(project.refusal().c_str()) == doctest::Contains(where));
      CHECK(project.refusal({.flags = {flag}}) == "accepted");
    }
  }
}

TEST_CASE("the standard that Clang does not record is found") {
  const ScratchProject project;
  project.build("clang++-19 -x c++ -std=c++20",
                "consteval int zero() { return 0; }\nint main() { return zero(); }\n");
  CHECK(project.refusal() == "accepted");
}

} // namespace
} // namespace breakpath::debugger::testing
