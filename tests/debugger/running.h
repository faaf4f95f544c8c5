// Turns a string of C into a running Process in one call.
#pragma once

#include "debugger/process/process.h"
#include "support/files.h"

#include <functional>
#include <optional>

namespace breakpath::debugger::testing {

inline const std::vector<std::string> compilers{"clang-19", "gcc"};

/// Compiled with `-g -O0` and `flags`, after the common headers.
class Built {
public:
  explicit Built(const std::string& source, const std::string& compiler = "gcc",
                 const std::vector<std::string>& flags = {});

  const TemporaryFolder& folder() const { return folder_; }
  std::filesystem::path path() const { return folder_ / "a program"; }
  /// In the file.
  AddressRange symbol(const std::string& name) const;

private:
  TemporaryFolder folder_;
};

class Running {
public:
  /// `options.program` is filled in.
  explicit Running(const std::string& source, const std::string& compiler = "gcc",
                   LaunchOptions options = {}, const std::vector<std::string>& flags = {});

  Process* operator->() { return &*process_; }
  AddressRange range(const std::string& symbol);
  Address address(const std::string& symbol) { return range(symbol).begin; }

  /// To a function's first instruction.
  Stop runTo(const std::string& function, uint64_t visit = 1);
  /// Runs to the end, and gives the exit status, or -1 after any other stop.
  int finish();

  template <typename T>
  T load(Address at) {
    T value{};
    process_->read(at, {reinterpret_cast<uint8_t*>(&value), sizeof value});
    return value;
  }
  long global(const std::string& name) { return load<long>(address(name)); }
  /// Whether the function is on the stack.
  bool isInside(const std::string& function);

  Built program;
  Cancellation cancellation;

private:
  std::optional<Process> process_;
  std::map<std::string, AddressRange> symbols_;
};

/// Does `work` as in a container where these system calls fail, also for the processes it starts.
void withoutSystemCalls(const std::vector<unsigned>& numbers, const std::function<void()>& work);

/// The processes that descend from `pid`, zombies included, each before its own.
std::vector<int> descendants(const std::string& pid = "self");

} // namespace breakpath::debugger::testing
