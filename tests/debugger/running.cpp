#include "tests/debugger/running.h"

#include "support/command.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace breakpath::debugger::testing {
namespace {

constexpr const char* prelude = R"(#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#define EXPECT(condition) if (!(condition)) exit(__LINE__)
void mark(void) { __asm__("nop"); }
#line 1
)";

size_t descendantsOf(const std::string& pid) {
  size_t count = 0;
  std::error_code gone;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/" + pid + "/task", gone)) {
    std::ifstream children(thread.path() / "children");
    for (std::string child; children >> child;) count += 1 + descendantsOf(child);
  }
  return count;
}

} // namespace

Built::Built(const std::string& source, const std::string& compiler,
             const std::vector<std::string>& flags) {
  writeFile(folder_ / "main.c", prelude + source);
  std::vector<std::string> words{compiler, "-g", "-O0", "-w", "main.c", "-o", path()};
  words.insert(words.end(), flags.begin(), flags.end());
  const CommandResult result = runCommand(words, folder_.path());
  if (result.status != 0) throw std::runtime_error(result.output);
}

AddressRange Built::symbol(const std::string& name) const {
  std::istringstream lines(runCommand({"nm", "--portability", path()}).output);
  for (std::string line; std::getline(lines, line);) {
    std::string found;
    std::string kind;
    Address start;
    uint64_t size = 0;
    std::istringstream(line) >> found >> kind >> std::hex >> start.value >> size;
    if (found == name) return {start, start + size};
  }
  throw std::runtime_error("no symbol " + name);
}

Running::Running(const std::string& source, const std::string& compiler, LaunchOptions options,
                 const std::vector<std::string>& flags)
    : program(source, compiler, flags) {
  options.program = program.path();
  process_.emplace(options, cancellation);
}

AddressRange Running::range(const std::string& symbol) {
  if (!symbols_.contains(symbol)) symbols_[symbol] = program.symbol(symbol);
  const uint64_t bias = process_->modules().front().bias;
  return {symbols_[symbol].begin + bias, symbols_[symbol].end + bias};
}

Stop Running::runTo(const std::string& function, uint64_t visit) {
  return process_->runTo({address(function), 5}, visit);
}

int Running::finish() {
  const Stop stop = process_->runToAny({});
  return stop.reason == Stop::Exited ? stop.code : -1;
}

bool Running::isInside(const std::string& function) {
  return std::ranges::any_of(process_->backtrace(32), [&](const NativeFrame& frame) {
    return range(function).contains(frame.pc) || range(function).end == frame.pc;
  });
}

size_t descendantCount() { return descendantsOf("self"); }

} // namespace breakpath::debugger::testing
