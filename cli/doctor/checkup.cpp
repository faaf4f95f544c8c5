#include "cli/doctor/checkup.h"

#include "analyzer/commands/run.h"
#include "cli/doctor/compilers.h"
#include "debugger/launch/harness.h"
#include "debugger/launch/runtime_library.h"
#include "interp/state/glibc_profile.h"
#include "solver/store.h"
#include "support/command.h"
#include "support/error.h"
#include "support/files.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

#include "debugger/process/debug_server.h"
#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

namespace breakpath::cli {
namespace {

constexpr const char* sample = "#include <stdio.h>\n"
                               "int main(void) { return 100 / (getchar() - 'x'); }\n";

// Each check gives what it found, or throws UserError.

std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string checkRuntime() {
  debugger::findRuntimeLibrary("libbreakpath-replay.so");
  debugger::harnessLibrary();
  debugger::harnessIncludeFolder();
  return debugger::findRuntimeLibrary("libbreakpath-runtime.so").parent_path();
}

std::string checkTemporaryFolder() {
  const std::string remedy = "set TMPDIR to a folder where you can write and run programs";
  try {
    const TemporaryFolder folder;
    const std::string parent = folder.path().parent_path();
    struct statvfs mount{};
    if (statvfs(parent.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0)
      throw UserError(parent + " is mounted noexec", remedy);
    writeFile(folder / "trial", sample);
    return parent;
  } catch (const UserError& error) {
    throw UserError(error.what(), remedy);
  }
}

std::string checkDriver(const char* name, const char* file, const char* source,
                        const std::string& remedy) {
  const std::string driver = fmt::format("{}/bin/{}", BREAKPATH_LLVM_ROOT, name);
  if (access(driver.c_str(), X_OK) != 0) throw UserError("cannot find " + driver, remedy);
  const TemporaryFolder folder;
  writeFile(folder / file, source);
  const CommandResult result = runCommand({driver, "-g", file}, folder.path());
  if (result.status != 0)
    throw UserError(fmt::format("{} builds no program: {}", driver, firstLine(result.output)),
                    remedy);
  return firstLine(runCommand({driver, "--version"}).output);
}

std::string checkCompiler() {
  return checkDriver("clang", "trial.c", sample,
                     "install the packages clang-19, libc6-dev and binutils");
}

std::string checkCppCompiler() {
  return checkDriver("clang++", "trial.cpp", "#include <new>\nint main() { delete new int; }\n",
                     "install the packages clang-19 and g++");
}

std::string checkLibrary() {
  const char* version = gnu_get_libc_version();
  return fmt::format("glibc {}, which the models {}", version,
                     interp::glibcProfileOf(version).isChecked
                         ? "were checked against"
                         : "were not checked against, so they check themselves as they run");
}

std::string checkServer() {
  const char* chosen = std::getenv("LLDB_DEBUGSERVER_PATH");
  std::string server = debugger::debugServerPath();
  const char* remedy = chosen ? "unset LLDB_DEBUGSERVER_PATH, or name LLDB 19's lldb-server in it"
                              : "install the package lldb-19";
  if (access(server.c_str(), X_OK) != 0) throw UserError("cannot find " + server, remedy);
  const CommandResult version = runCommand({server, "version"});
  if (version.status != 0 || version.output.find("lldb") == std::string::npos)
    throw UserError(fmt::format("{} does not run: {}", server, firstLine(version.output)), remedy);
  return server;
}

/// The error with which a child of ours cannot be traced, or 0.
int tryTracing() {
  const pid_t child = fork();
  if (child < 0) return errno;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sleep(60);
    _exit(0);
  }
  const int error = ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0 ? 0 : errno;
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return error;
}

std::string checkPtrace() {
  const int error = tryTracing();
  if (error == 0) return "permitted";
  int scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
  if (scope >= 2)
    throw UserError(fmt::format("kernel.yama.ptrace_scope is {}", scope),
                    scope == 2 ? "run `sudo sysctl kernel.yama.ptrace_scope=1`"
                               : "set it to 1 in /etc/sysctl.d, and restart the machine");
  throw UserError(fmt::format("a child process cannot be traced: {}", std::strerror(error)),
                  "start the container with --cap-add=SYS_PTRACE and a seccomp profile that allows "
                  "ptrace, and run under no other debugger");
}

std::string checkAddresses() {
  const int before = personality(0xffffffff);
  const bool canFix = before != -1 && personality(before | ADDR_NO_RANDOMIZE) != -1;
  if (!canFix) return "cannot be switched off, which is no harm: addresses differ between runs";
  personality(before);
  return "can be switched off";
}

/// One in Redis is left to `breakpath store`, so that this command stays off the network.
std::string checkStore() {
  std::string names;
  for (const std::string& address : solver::chooseStores({})) {
    names += (names.empty() ? "" : ", ") + solver::storeName(address);
    if (address.find("://") != std::string::npos) {
      names += " (not tried)";
      continue;
    }
    std::filesystem::path nearest = std::filesystem::absolute(address);
    for (std::error_code ignored; !exists(nearest, ignored) && nearest.has_relative_path();)
      nearest = nearest.parent_path();
    if (access(nearest.c_str(), W_OK) != 0)
      throw UserError(fmt::format("cannot write to {}, so no answer is kept", nearest.string()),
                      "set BREAKPATH_STORE to a file that you can write, or to none");
    solver::inspectStore(address);
  }
  return names.empty() ? "none" : names;
}

/// `target` has one bug, which a complete run finds.
std::string analyzeSample(const std::filesystem::path& target, const std::string& remedy) {
  Cancellation cancellation;
  suite::RunOptions options{.targets = {target}, .out = target.parent_path() / "suite"};
  options.interpreter.input.standardInput = {0, 4};
  options.interpreter.verify = true;
  const suite::Results results = analyzer::run(options, {}, cancellation);
  if (results.bugs.size() == 1 && results.isComplete()) return "found the bug of a small program";
  throw UserError("it goes wrong on a small program: " +
                      (results.isComplete()
                           ? fmt::format("{} bugs are found, not 1", results.bugs.size())
                           : results.incompleteBecause[0].message),
                  remedy);
}

std::string checkAnalysis() {
  const TemporaryFolder folder;
  writeFile(folder / "trial.c", sample);
  return analyzeSample(
      folder / "trial.c",
      "check that LLDB and Clang are both version 19, and install breakpath again");
}

/// One that builds nothing gives breakpath nothing to fail on.
Diagnosis diagnose(const InstalledCompiler& compiler) {
  const std::string subject = compiler.command;
  const char* remedy = "build your programs with a compiler that passes";
  Diagnosis::State failure = Diagnosis::Warning;
  try {
    const TemporaryFolder folder;
    const std::filesystem::path program = buildSample(compiler, folder.path());
    failure = Diagnosis::Broken;
    return {subject, Diagnosis::Fine, analyzeSample(program, remedy)};
  } catch (const UserError& error) {
    return {subject, failure, error.what(), failure == Diagnosis::Broken ? remedy : error.remedy()};
  }
}

struct Check {
  const char* subject;
  std::string (*run)();
  Diagnosis::State failure = Diagnosis::Broken;
};

constexpr auto checks =
    std::to_array<Check>({{"runtime", checkRuntime},
                          {"temporary folder", checkTemporaryFolder},
                          {"C compiler", checkCompiler},
                          {"C++ compiler", checkCppCompiler, Diagnosis::Warning},
                          {"C library", checkLibrary},
                          {"lldb-server", checkServer},
                          {"ptrace", checkPtrace},
                          {"address randomisation", checkAddresses},
                          {"store", checkStore, Diagnosis::Warning}});

Diagnosis diagnose(const Check& check) {
  try {
    return {check.subject, Diagnosis::Fine, check.run()};
  } catch (const UserError& error) {
    return {check.subject, check.failure, error.what(), error.remedy()};
  }
}

} // namespace

void checkMachine(const std::function<void(const Diagnosis&)>& tell) {
  bool isBroken = false;
  for (const Check& check : checks) {
    const Diagnosis diagnosis = diagnose(check);
    isBroken |= diagnosis.state == Diagnosis::Broken;
    tell(diagnosis);
  }
  const Diagnosis analysis = isBroken
                                 ? Diagnosis{"analysis", Diagnosis::Skipped, "it needs the above"}
                                 : diagnose(Check{"analysis", checkAnalysis});
  tell(analysis);
  if (analysis.state != Diagnosis::Fine) return;
  for (const InstalledCompiler& compiler : findCompilers()) tell(diagnose(compiler));
}

} // namespace breakpath::cli
