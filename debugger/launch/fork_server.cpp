#include "debugger/launch/fork_server.h"

#include "debugger/launch/launch.h"

#include <sys/wait.h>

namespace breakpath::debugger {
namespace {

std::string takeContents(int file) {
  std::string contents(checked(lseek(file, 0, SEEK_END), "lseek"), '\0');
  if (contents.empty()) return contents;
  contents.resize(checked(pread(file, contents.data(), contents.size(), 0), "pread"));
  checked(ftruncate(file, 0), "ftruncate");
  lseek(file, 0, SEEK_SET);
  return contents;
}

/// What is settled when the program starts.
std::vector<InputString> startingStrings(const Input& input) {
  std::vector<InputString> strings;
  for (const InputString& each : input.strings)
    if (each.channel <= Channel::File)
      strings.push_back(each.channel == Channel::File ? InputString{each.channel, each.name}
                                                      : each);
  return strings;
}

} // namespace

ForkServer::ForkServer(LaunchOptions options) : options_(std::move(options)) {}

ForkServer::~ForkServer() = default;

void ForkServer::restart() { launch_.reset(); }

std::optional<ForkServer::Run> ForkServer::run(const Input& input,
                                               std::chrono::milliseconds patience,
                                               const Cancellation& cancellation) {
  if (std::vector<InputString> strings = startingStrings(input);
      !launch_ || strings != options_.strings) {
    options_.strings = std::move(strings);
    launch_ = std::make_unique<Launch>(options_, Launch::ForkServer);
    launch_->setInput(input);
    launch_->start();
  }
  if (std::exchange(launch_->control().touchedFiles, false))
    for (const auto& entry : std::filesystem::directory_iterator(launch_->scratchFolder()))
      std::filesystem::remove_all(entry);
  launch_->setInput(input);
  lseek(launch_->standardInput(), 0, SEEK_SET);
  launch_->control().sawUsersFiles = false;
  const std::optional<int> status = launch_->runChild(patience, cancellation);
  if (!status) {
    launch_.reset();
    return std::nullopt;
  }
  std::string output = takeContents(launch_->output());
  if (*status == runtime::Control::lostRun) return run(input, patience, cancellation);
  return Run{WIFSIGNALED(*status) ? WTERMSIG(*status) : 0,
             WIFEXITED(*status) ? WEXITSTATUS(*status) : 0, std::move(output),
             launch_->control().sawUsersFiles};
}

} // namespace breakpath::debugger
