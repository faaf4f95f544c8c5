#pragma once

#include <cstring>
#include <string>

namespace breakpath {

/// Such as "SIGABRT", or "signal 40" for one that has no name.
inline std::string nameOfSignal(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? std::string("SIG") + name : "signal " + std::to_string(signal);
}

} // namespace breakpath
