#include "debugger/checkpoints/kernel_history.h"

#include "debugger/launch/launch.h"
#include "debugger/launch/proc_files.h"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <linux/kcmp.h>
#include <sys/syscall.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

struct OpenFile {
  std::string path;
  int flags = 0;
  uint64_t offset = 0;
  /// A lower descriptor with which it shares the offset.
  int copyOf = -1;

  bool operator==(const OpenFile&) const = default;
  bool isStandardInput() const { return path == Launch::standardInputPath; }
  /// Nothing about it changes without the runtime's knowledge, bar the offset of standard input.
  bool isInert() const { return isStandardInput() || path == "/dev/null"; }
  /// Not so a pipe, whose contents are out of our reach.
  bool canBeReopened() const {
    return isInert() || (path.starts_with('/') && !path.ends_with(" (deleted)"));
  }
};
using OpenFiles = std::map<int, OpenFile>;

int firstFree(const OpenFiles& files) {
  int number = 0;
  while (files.contains(number)) ++number;
  return number;
}

void findCopies(int pid, OpenFiles& files) {
  for (auto& [number, file] : files) {
    for (const auto& [lower, other] : files) {
      if (lower == number || file.isInert() || file.copyOf >= 0) break;
      if (other.path != file.path || other.offset != file.offset) continue;
      // Where the kernel will not say, the same place in the same file is taken as proof.
      if (syscall(SYS_kcmp, pid, pid, KCMP_FILE, lower, number) <= 0) file.copyOf = lower;
    }
  }
}

void planOpening(int number, const OpenFile& file, int spare, RemoteSystemCalls& remoteCalls) {
  remoteCalls.add(spare, SYS_open, remoteCalls.place(file.path), file.flags);
  if (file.offset != 0) remoteCalls.add(file.offset, SYS_lseek, spare, file.offset, SEEK_SET);
  if (spare == number) return;
  remoteCalls.add(number, SYS_dup3, spare, number, file.flags & O_CLOEXEC);
  remoteCalls.add(0, SYS_close, spare);
}

} // namespace

struct KernelImage::Files {
  OpenFiles open;
  /// Null for a folder.
  std::map<fs::path, std::shared_ptr<const std::string>> scratch;
  std::string workingFolder;
  uint64_t creationMask = 0;

  bool areInert() const {
    return std::ranges::all_of(open, [](const auto& entry) { return entry.second.isInert(); });
  }
};

struct KernelImage::Signals {
  std::array<runtime::SignalAction, runtime::Control::signalCount + 1> actions{};
  runtime::SignalStack stack{};
  uint64_t blocked = 0;
  uint64_t pending = 0;

  bool operator==(const Signals&) const = default;
};

int KernelImage::freeDescriptor() const { return firstFree(files->open); }

bool KernelImage::canBeRestored() const {
  const auto canBeReopened = [](const auto& entry) { return entry.second.canBeReopened(); };
  return signals->pending == 0 && std::ranges::all_of(files->open, canBeReopened);
}

KernelHistory::KernelHistory(int pid, runtime::Control& control, fs::path scratchFolder)
    : pid_(pid), control_(control), scratchFolder_(std::move(scratchFolder)) {
  std::ranges::fill(control.actions, runtime::SignalAction{});
  control.signalStack = {};
  for (const auto& entry : fs::directory_iterator(scratchFolder_)) fs::remove_all(entry);
  last_ = {captureFiles(), captureSignals()};
}

KernelImage KernelHistory::capture() {
  if (std::exchange(control_.touchedFiles, false) || !last_.files->areInert())
    last_.files = captureFiles();
  // A signal's delivery changes the mask, and perhaps its action.
  if (std::exchange(control_.touchedSignals, false) || *last_.signals != KernelImage::Signals{})
    last_.signals = captureSignals();
  return last_;
}

std::shared_ptr<const KernelImage::Files> KernelHistory::captureFiles() const {
  auto files = std::make_shared<KernelImage::Files>();
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(procPath(pid_, "fd"), error)) {
    const int number = std::stoi(entry.path().filename());
    if (number >= control_.description.firstOwnDescriptor) continue;
    const std::string details = readProcFile(pid_, "fdinfo" / entry.path().filename());
    OpenFile file{fs::read_symlink(entry, error),
                  static_cast<int>(numberAfter(details, "flags:", 8))};
    // The runtime has opened it anew for `/dev/stdin`, with an offset of its own.
    if (file.isStandardInput() && (file.flags & O_DSYNC))
      file.path = "/proc/self/fd/" + std::to_string(control_.description.firstOwnDescriptor);
    if (!file.isInert()) file.offset = numberAfter(details, "pos:", 10);
    files->open[number] = std::move(file);
  }
  findCopies(pid_, files->open);
  for (const auto& entry : fs::recursive_directory_iterator(scratchFolder_, error)) {
    if (entry.is_directory()) {
      files->scratch[entry] = nullptr;
      continue;
    }
    auto contents = std::make_shared<const std::string>(readFile(entry));
    if (last_.files && last_.files->scratch.contains(entry))
      if (const auto& known = last_.files->scratch.at(entry); known && *known == *contents)
        contents = known;
    files->scratch[entry] = std::move(contents);
  }
  files->workingFolder = fs::read_symlink(procPath(pid_, "cwd"), error);
  files->creationMask = numberAfter(readProcFile(pid_, "status"), "Umask:", 8);
  return files;
}

std::shared_ptr<const KernelImage::Signals> KernelHistory::captureSignals() const {
  auto signals = std::make_shared<KernelImage::Signals>();
  const std::string status = readProcFile(pid_, "status");
  const auto set = [&](std::string_view label) { return numberAfter(status, label, 16); };
  const uint64_t notDefault = set("SigCgt:") | set("SigIgn:");
  for (int signal = 1; signal <= runtime::Control::signalCount; ++signal)
    if (notDefault & signalBit(signal)) signals->actions[signal] = control_.actions[signal];
  signals->stack = control_.signalStack;
  signals->blocked = set("SigBlk:");
  signals->pending = (set("SigPnd:") | set("ShdPnd:")) & ~signalBit(SIGSTOP);
  return signals;
}

void KernelHistory::planRestore(const KernelImage& target, RemoteSystemCalls& remoteCalls) {
  if (!target.canBeRestored()) return remoteCalls.giveUp();
  capture();
  if (last_.files != target.files) {
    const KernelImage::Files& wanted = *target.files;
    restoreScratchFiles(wanted);
    planDescriptors(wanted, remoteCalls);
    if (last_.files->workingFolder != wanted.workingFolder)
      remoteCalls.add(0, SYS_chdir, remoteCalls.place(wanted.workingFolder));
    if (last_.files->creationMask != wanted.creationMask)
      remoteCalls.add(last_.files->creationMask, SYS_umask, wanted.creationMask);
  }
  if (last_.signals != target.signals) planSignals(*target.signals, remoteCalls);
  last_ = target;
}

void KernelHistory::restoreScratchFiles(const KernelImage::Files& target) const {
  const auto& now = last_.files->scratch;
  for (const auto& [path, contents] : now)
    if (!target.scratch.contains(path) || !target.scratch.at(path) != !contents)
      fs::remove_all(path);
  for (const auto& [path, contents] : target.scratch) {
    if (!contents)
      fs::create_directory(path);
    else if (!now.contains(path) || now.at(path) != contents)
      writeFile(path, *contents);
  }
}

void KernelHistory::planDescriptors(const KernelImage::Files& target,
                                    RemoteSystemCalls& remoteCalls) const {
  OpenFiles open = last_.files->open;
  if (open == target.open) return;
  std::erase_if(open, [&](const auto& entry) {
    const auto& [number, file] = entry;
    const auto wanted = target.open.find(number);
    const bool stays = wanted != target.open.end() && wanted->second == file && file.isInert();
    if (!stays) remoteCalls.add(0, SYS_close, number);
    return !stays;
  });
  for (const auto& [number, file] : target.open) {
    if (open.contains(number)) continue;
    const int closesOnExec = file.flags & O_CLOEXEC;
    if (file.isStandardInput())
      remoteCalls.add(number, SYS_dup3, control_.description.firstOwnDescriptor, number,
                      closesOnExec);
    else if (file.copyOf >= 0)
      remoteCalls.add(number, SYS_dup3, file.copyOf, number, closesOnExec);
    else
      planOpening(number, file, firstFree(open), remoteCalls);
    open[number] = file;
  }
}

void KernelHistory::planSignals(const KernelImage::Signals& target,
                                RemoteSystemCalls& remoteCalls) {
  const KernelImage::Signals& now = *last_.signals;
  if (now.pending != 0) return remoteCalls.giveUp();
  constexpr size_t maskSize = sizeof target.blocked;
  for (int signal = 1; signal <= runtime::Control::signalCount; ++signal) {
    const runtime::SignalAction& action = control_.actions[signal] = target.actions[signal];
    if (now.actions[signal] != action)
      remoteCalls.add(0, SYS_rt_sigaction, signal, remoteCalls.place(&action, sizeof action), 0,
                      maskSize);
  }
  if (now.stack != target.stack) {
    runtime::SignalStack stack = control_.signalStack = target.stack;
    if (stack.size == 0) stack.flags = SS_DISABLE;
    remoteCalls.add(0, SYS_sigaltstack, remoteCalls.place(&stack, sizeof stack));
  }
  if (now.blocked != target.blocked)
    remoteCalls.add(0, SYS_rt_sigprocmask, SIG_SETMASK,
                    remoteCalls.place(&target.blocked, maskSize), 0, maskSize);
}

} // namespace breakpath::debugger
