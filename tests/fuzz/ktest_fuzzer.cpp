#include "analyzer/executor/seeds.h"
#include "suite/files/ktest.h"
#include "tests/fuzz/fuzzer.h"

using namespace breakpath;
using namespace breakpath::analyzer;
using namespace breakpath::suite;
using namespace breakpath::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const interp::InputOptions options{.strings = {{debugger::Channel::Argument, "", {0, 2}},
                                                 {debugger::Channel::File, "in", {1, 4}}}};
  const auto input = unlessRefused([&] { return parseKtest(textOf(data, size), "test", options); });
  if (!input) return 0;
  assignmentOf(*input, options);
  parseKtest(formatKtest({.input = *input}, ReportData().nondetCallsOf("", *input)), "test",
             options);
  return 0;
}
