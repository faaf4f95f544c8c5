#include "support/descriptor.h"

#include <array>

#include <poll.h>

namespace breakpath {

bool Descriptor::becomesReadable(std::chrono::milliseconds patience) const {
  pollfd request{number_, POLLIN, 0};
  return TEMP_FAILURE_RETRY(poll(&request, 1, static_cast<int>(patience.count()))) > 0;
}

bool Descriptor::readUpTo(std::string& bytes, size_t size) const {
  std::array<char, 65536> block;
  while (bytes.size() < size) {
    const size_t wanted = std::min(block.size(), size - bytes.size());
    const ssize_t count = TEMP_FAILURE_RETRY(read(number_, block.data(), wanted));
    if (count <= 0) return count == 0;
    bytes.append(block.data(), count);
  }
  return true;
}

bool Descriptor::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

} // namespace breakpath
