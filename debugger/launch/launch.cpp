#include "debugger/launch/launch.h"

#include "debugger/binary/launchable.h"
#include "debugger/launch/core_pin.h"
#include "debugger/launch/runtime_library.h"
#include "support/error.h"
#include "support/spawn.h"

#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace breakpath::debugger {
namespace {

using namespace std::chrono_literals;

/// Moves a descriptor above those that the program is given, so that none is overwritten early.
Descriptor lifted(int number, const char* call) {
  const Descriptor low(checked(number, call));
  return Descriptor(checked(fcntl(number, F_DUPFD_CLOEXEC, runtime::controlDescriptor + 1), call));
}

Descriptor memoryFile(const char* name) {
  return lifted(memfd_create(name, MFD_CLOEXEC), "memfd_create");
}

std::string pathOf(const Descriptor& descriptor) {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor.get());
}

std::vector<std::string> programsEnvironment(const Launch::Variables& variables,
                                             const InputStrings& strings) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    const bool overridden = variables.contains(std::string(*entry, strcspn(*entry, "=")));
    entries.push_back(fmt::format("{}{}", overridden ? runtime::savedVariablePrefix : "", *entry));
  }
  strings.addVariables(entries);
  for (const auto& [name, value] : variables)
    entries.insert(entries.begin(), fmt::format("{}={}", name, value));
  return entries;
}

void copyFolder(const std::string& path, std::span<char> to) {
  if (path.size() >= to.size())
    throw UserError("the path of the temporary folder is too long", "set TMPDIR to a shorter one");
  path.copy(to.data(), path.size());
}

} // namespace

void Launch::Unmap::operator()(runtime::Control* control) const {
  munmap(control, sizeof *control);
}

Launch::Launch(const LaunchOptions& options, Mode mode)
    : options_(options), mode_(mode), inputFunctions_(options.inputFunctions),
      runtimePath_(findRuntimeLibrary(mode == Debugged ? "libbreakpath-runtime.so"
                                                       : "libbreakpath-replay.so")),
      controlFile_(memoryFile("breakpath-control")), inputFile_(memoryFile("breakpath-input")),
      standardInput_(lifted(open(pathOf(inputFile_).c_str(), O_RDONLY | O_CLOEXEC), "open")),
      loaderErrors_(memoryFile("breakpath-errors")) {
  checkPreloadable(options.program);
  checked(fchmod(inputFile_.get(), runtime::inputPermissions), "fchmod");
  checked(ftruncate(controlFile_.get(), sizeof(runtime::Control)), "ftruncate");
  void* shared = mmap(nullptr, sizeof(runtime::Control), PROT_READ | PROT_WRITE, MAP_SHARED,
                      controlFile_.get(), 0);
  checked(shared == MAP_FAILED ? -1 : 0, "mmap");
  control_.reset(static_cast<runtime::Control*>(shared));
  control_->supervisor = getpid();
  control_->isForkServer = mode == ForkServer;
  copyFolder(std::filesystem::canonical(scratch_.path()), control_->scratchFolder);
}

Launch::~Launch() {
  if (pid_ == 0) return;
  if (mode_ == Debugged) {
    // Told so, the pristine process collects its child and leaves no zombie.
    shutdown(channel_.get(), SHUT_WR);
    awaitEnd(2s);
  }
  signal(SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void Launch::start(Variables variables) {
  const char* usersOwn = std::getenv("LD_PRELOAD");
  std::string& preloaded = variables["LD_PRELOAD"] = preloadPath(runtimePath_);
  if (mode_ == Fuzzer) preloaded = preloadPath(fuzzed_) + ":" + preloaded;
  if (usersOwn) preloaded += std::string(":") + usersOwn;
  control_->ownVariables = variables.size();
  spawn(variables);
  awaitTurn();
  if (control_->description.replacesAllocator)
    throw UserError(options_.program.string() + " is built with a sanitizer",
                    "analyze a build without -fsanitize, and replay the tests on this one");
  listModules();
  inputFunctions_.planPatches(modules_, runtimePath_, *control_);
  passTurn();
  if (mode_ != Debugged) awaitTurn();
}

void Launch::setFuzzed(const std::filesystem::path& library, const std::filesystem::path& folder) {
  fuzzed_ = library;
  copyFolder((folder / "").string(), control_->fuzzerFolder);
}

void Launch::signal(int number) const { kill(-pid_, number); }

/// LD_PRELOAD has no way to quote.
std::string Launch::preloadPath(const std::filesystem::path& library) {
  if (library.string().find_first_of(" :$") == std::string::npos) return library;
  return pathOf(preloaded_[library] = lifted(open(library.c_str(), O_RDONLY | O_CLOEXEC), "open"));
}

void Launch::spawn(const Variables& variables) {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  channel_ = lifted(ends[0], "socketpair");
  const Descriptor theirEnd = lifted(ends[1], "socketpair");

  std::vector<SpawnOptions::Gift> descriptors{{standardInput_.get(), STDIN_FILENO},
                                              {theirEnd.get(), runtime::channelDescriptor},
                                              {controlFile_.get(), runtime::controlDescriptor}};
  if (mode_ != Replayed)
    descriptors.insert(descriptors.end(),
                       {{mode_ == ForkServer ? loaderErrors_.get() : -1, STDOUT_FILENO},
                        {loaderErrors_.get(), STDERR_FILENO}});
  std::vector<std::string> words{options_.program};
  words.insert(words.end(), options_.arguments.begin(), options_.arguments.end());
  strings_.addArguments(words, mode_ == Debugged ? runtime::savedVariablePrefix : "");
  const SpawnOptions options{programsEnvironment(variables, strings_), std::move(descriptors),
                             SpawnOptions::OwnSession};
  // Where this is forbidden, only different launches have different addresses.
  const int usual = personality(0xffffffff);
  if (mode_ != Replayed) personality(usual | ADDR_NO_RANDOMIZE);
  pid_ = breakpath::spawn(words, options);
  const int error = errno;
  personality(usual);
  if (pid_ == 0)
    throw UserError(fmt::format("cannot run {}: {}", words[0], std::strerror(error)),
                    "check that it is an executable that you may run");
}

int Launch::forkChild() {
  control_->attached = false;
  passTurn();
  awaitTurn();
  return control_->child;
}

std::optional<int> Launch::runChild(std::chrono::milliseconds patience,
                                    const Cancellation& cancellation) {
  constexpr auto slice = 50ms;
  // The fork server follows.
  const CorePin pin;
  passTurn();
  for (; !channel_.becomesReadable(std::min(patience, slice)); patience -= slice)
    if (patience <= slice || cancellation.interrupted()) return std::nullopt;
  awaitTurn();
  return control_->childStatus;
}

std::optional<int> Launch::awaitEnd(std::chrono::milliseconds patience) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    // It stays a zombie, so that its number still names its group and no one else's.
    siginfo_t end{};
    if (waitid(P_PID, pid_, &end, WEXITED | WNOHANG | WNOWAIT) != 0) return std::nullopt;
    if (end.si_pid != 0) return end.si_code == CLD_EXITED ? end.si_status << 8 : end.si_status;
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited >= patience) return std::nullopt;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 8 + 50us, 20ms));
  }
}

void Launch::setInput(const Input& input) {
  const std::string& bytes = input.standardInput;
  for (size_t done = 0; done < bytes.size();)
    done += checked(pwrite(inputFile_.get(), &bytes[done], bytes.size() - done, done), "pwrite");
  checked(ftruncate(inputFile_.get(), bytes.size()), "ftruncate");
  inputFunctions_.serve(input, *control_);
  strings_.serve(input, *control_);
}

void Launch::passTurn() { send(channel_.get(), "", 1, MSG_NOSIGNAL); }

void Launch::awaitTurn() {
  char turn = 0;
  if (!channel_.becomesReadable(30s) || read(channel_.get(), &turn, 1) != 1) explainFailure();
}

std::string Launch::complaint() const {
  const std::string text = readFile(pathOf(loaderErrors_));
  return text.substr(0, text.find('\n'));
}

void Launch::explainFailure() {
  const std::string program = options_.program;
  if (control_->failureCode != 0)
    throw UserError(fmt::format("the runtime in {} cannot {}: {}", program, control_->failure,
                                std::strerror(control_->failureCode)),
                    "lift the limit (see ulimit -a) or the container's rule that forbids it");
  const std::string complaint = this->complaint();
  throw UserError(
      fmt::format("{} did not start{}{}", program, complaint.empty() ? "" : ": ", complaint),
      "check that it runs by itself and finds its libraries");
}

void Launch::listModules() {
  const runtime::Description& description = control_->description;
  for (const auto& module : std::span(description.modules, description.moduleCount)) {
    std::filesystem::path path = modules_.empty() ? options_.program : module.path;
    for (const auto& [library, descriptor] : preloaded_)
      if (path == pathOf(descriptor)) path = library;
    modules_.push_back({std::filesystem::absolute(path), module.bias, {module.threadLocals}});
    // The program comes first.
    if (path == fuzzed_) modules_.front() = modules_.back(), modules_.pop_back();
  }
}

} // namespace breakpath::debugger
