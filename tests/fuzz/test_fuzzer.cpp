#include "suite/test.h"
#include "tests/fuzz/fuzzer.h"

using namespace breakpath::suite;
using namespace breakpath::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto test = unlessRefused([&] { return parseTest(textOf(data, size), "test"); }))
    require(parseTest(formatTest(*test), "test") == *test);
  return 0;
}
