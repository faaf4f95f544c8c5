// System calls for the runtime to make on our behalf, which put the kernel's state back.
#pragma once

#include "debugger/runtime/protocol.h"

#include <cstddef>
#include <cstring>
#include <string>

namespace breakpath::debugger {

class RemoteSystemCalls {
public:
  explicit RemoteSystemCalls(runtime::Control& control) : control_(control) {
    control.remoteCallCount = 0;
  }

  template <typename... Arguments>
  void add(int64_t expected, int64_t number, Arguments... arguments) {
    if (control_.remoteCallCount == runtime::Control::maxRemoteCalls) return giveUp();
    control_.remoteCalls[control_.remoteCallCount++] = {number, {uint64_t(arguments)...}, expected};
  }

  /// Copies an argument to where the process sees it, and gives that address.
  uint64_t place(const void* bytes, size_t size) {
    if (size > sizeof control_.remoteCallData - used_) giveUp();
    if (!possible_) return 0;
    std::memcpy(control_.remoteCallData + used_, bytes, size);
    used_ += size;
    return runtime::controlAddress + offsetof(runtime::Control, remoteCallData) + used_ - size;
  }
  uint64_t place(const std::string& text) { return place(text.c_str(), text.size() + 1); }

  /// Something differs that no system call puts back.
  void giveUp() { possible_ = false; }
  bool arePossible() const { return possible_; }
  unsigned count() const { return control_.remoteCallCount; }

private:
  runtime::Control& control_;
  size_t used_ = 0;
  bool possible_ = true;
};

} // namespace breakpath::debugger
