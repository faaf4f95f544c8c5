#include "tests/debugger/running.h"

#include "debugger/launch/proc_files.h"
#include "support/command.h"

#include <algorithm>
#include <fstream>
#include <future>
#include <sstream>
#include <stdexcept>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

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

void withoutSystemCalls(const std::vector<unsigned>& numbers, const std::function<void()>& work) {
  std::vector<sock_filter> code{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned number : numbers) {
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
    code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
  }
  code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  // A filter cannot be lifted, but it ends with its thread.
  std::async(std::launch::async, [&] {
    const sock_fprog filter{static_cast<unsigned short>(code.size()), code.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
      throw std::runtime_error("cannot install a seccomp filter");
    work();
  }).get();
}

std::vector<int> descendants(const std::string& pid) {
  std::vector<int> found;
  std::error_code gone;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/" + pid + "/task", gone)) {
    std::ifstream children(thread.path() / "children");
    for (std::string child; children >> child;) {
      // Each temporary folder has a shell that removes it if its owner is killed.
      if (readProcFile(std::stoi(child), "cmdline").starts_with("/bin/sh")) continue;
      found.push_back(std::stoi(child));
      std::ranges::copy(descendants(child), std::back_inserter(found));
    }
  }
  return found;
}

} // namespace breakpath::debugger::testing
