// What the kernel keeps for the process besides its memory: descriptors, the files that it made,
// its working folder and its signals. The runtime says when it touched any, so that most programs
// pay nothing for this.
#pragma once

#include "debugger/checkpoints/remote_system_calls.h"

#include <filesystem>
#include <memory>

namespace breakpath::debugger {

struct KernelImage {
  struct Files;
  struct Signals;
  std::shared_ptr<const Files> files;
  std::shared_ptr<const Signals> signals;

  /// The one that the process would open next.
  int freeDescriptor() const;
  bool canBeRestored() const;
};

class KernelHistory {
public:
  /// For a process that has just been forked.
  KernelHistory(int pid, runtime::Control& control, std::filesystem::path scratchFolder);

  KernelImage capture();
  /// Puts the scratch files back, and adds the remote system calls that do the rest.
  void planRestore(const KernelImage& target, RemoteSystemCalls& remoteCalls);

private:
  std::shared_ptr<const KernelImage::Files> captureFiles() const;
  std::shared_ptr<const KernelImage::Signals> captureSignals() const;
  void restoreScratchFiles(const KernelImage::Files& target) const;
  void planDescriptors(const KernelImage::Files& target, RemoteSystemCalls& remoteCalls) const;
  void planSignals(const KernelImage::Signals& target, RemoteSystemCalls& remoteCalls);

  int pid_;
  runtime::Control& control_;
  std::filesystem::path scratchFolder_;
  KernelImage last_;
};

} // namespace breakpath::debugger
