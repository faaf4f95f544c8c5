// The program, started with our runtime preloaded: all that a debugged run and a replay share.
#pragma once

#include "debugger/launch/input_functions.h"
#include "debugger/launch/input_strings.h"
#include "debugger/launch/options.h"
#include "debugger/runtime/protocol.h"
#include "support/cancellation.h"
#include "support/descriptor.h"
#include "support/files.h"

#include <optional>

namespace breakpath::debugger {

class Launch {
public:
  enum Mode : uint8_t { Debugged, Replayed, ForkServer, Fuzzer };
  using Variables = std::map<std::string, std::string>;

  /// What /proc calls the program's standard input.
  static constexpr std::string_view standardInputPath = "/memfd:breakpath-input (deleted)";

  Launch(const LaunchOptions& options, Mode mode);
  /// Ends the program and all that it started.
  ~Launch();

  /// A replayed program then runs, and a debugged one waits for forkChild(). `variables` are set
  /// only until the runtime starts. Throws UserError.
  void start(Variables variables = {});
  /// For a Fuzzer, before start(): the program as a library, and where the fuzzer may write.
  void setFuzzed(const std::filesystem::path& library, const std::filesystem::path& folder);
  /// To the program and all that it started.
  void signal(int number) const;
  int pid() const { return pid_; }
  /// What the loader, or a program that has just started, has complained of first.
  std::string complaint() const;
  /// Ends the last child of the pristine process, and gives a new one that waits for the debugger.
  int forkChild();
  /// Runs a child of the fork server to its end, and says how it ended as awaitEnd() does.
  std::optional<int> runChild(std::chrono::milliseconds patience, const Cancellation& cancellation);
  /// Where the fork server's children write.
  int output() const { return loaderErrors_.get(); }
  /// How the program ended, as `waitpid` puts it, or nothing if it still runs after `patience`.
  std::optional<int> awaitEnd(std::chrono::milliseconds patience);

  void setInput(const Input& input);
  /// Shares its offset with the program's.
  int standardInput() const { return standardInput_.get(); }

  runtime::Control& control() const { return *control_; }
  const std::vector<Module>& modules() const { return modules_; }
  const InputFunctions& inputFunctions() const { return inputFunctions_; }
  const std::filesystem::path& scratchFolder() const { return scratch_.path(); }

private:
  struct Unmap {
    void operator()(runtime::Control* control) const;
  };

  std::string preloadPath(const std::filesystem::path& library);
  void spawn(const Variables& variables);
  void passTurn();
  void awaitTurn();
  [[noreturn]] void explainFailure();
  void listModules();

  LaunchOptions options_;
  Mode mode_;
  InputFunctions inputFunctions_;
  InputStrings strings_;
  std::filesystem::path runtimePath_, fuzzed_;
  TemporaryFolder scratch_;
  Descriptor controlFile_, inputFile_, standardInput_, loaderErrors_, channel_;
  std::map<std::filesystem::path, Descriptor> preloaded_;
  std::unique_ptr<runtime::Control, Unmap> control_;
  std::vector<Module> modules_;
  int pid_ = 0;
};

} // namespace breakpath::debugger
