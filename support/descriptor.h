#pragma once

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace breakpath {

/// Owns a file descriptor. Its calls go on after a signal, and leave a failure's cause in `errno`.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  bool becomesReadable(std::chrono::milliseconds patience) const;
  /// Appends to `bytes` until the end of the file, or until they are `size` long.
  bool readUpTo(std::string& bytes, size_t size = std::string::npos) const;
  bool writeAll(std::string_view bytes) const;

private:
  int number_;
};

/// For system calls that fail only when the system is out of something.
template <typename Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

} // namespace breakpath
