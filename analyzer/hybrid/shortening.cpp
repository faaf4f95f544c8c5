#include "analyzer/hybrid/shortening.h"

#include <bit>

namespace breakpath::analyzer {
namespace {

constexpr unsigned triesForLength = 400;
constexpr unsigned triesForLooks = 100;

class Shortening {
public:
  Shortening(debugger::Input& input, const std::function<bool(const debugger::Input&)>& stillFails)
      : input_(input), stillFails_(stillFails) {}

  /// From the end, where most of what is not needed lies.
  void dropChunks(std::string& bytes) {
    triesLeft_ = triesForLength;
    for (size_t size = std::bit_ceil(bytes.size()), before = 0; size > 0;) {
      before = bytes.size();
      for (size_t end = bytes.size(); end > 0;) {
        const size_t begin = end - std::min(end, size);
        // A pair may start at any byte.
        end = attempt(bytes, std::string(bytes).erase(begin, end - begin)) || size > 4 ? begin
                                                                                       : end - 1;
      }
      size = size > 4 ? size / 2 : size > 1 ? size - 1 : bytes.size() < before ? 2 : 0;
    }
  }

  void makePlain(std::string& bytes, size_t numberBytes) {
    triesLeft_ = triesForLooks;
    for (size_t at = 0; at < bytes.size(); ++at)
      if (at < numberBytes) {
        if (bytes[at] != 0) attempt(bytes, std::string(bytes).replace(at, 1, 1, '\0'));
      } else if ((bytes[at] < ' ' || bytes[at] > '~') && bytes[at] != '\n') {
        for (const char plain : {'a', ' '})
          if (attempt(bytes, std::string(bytes).replace(at, 1, 1, plain))) break;
      }
  }

private:
  bool attempt(std::string& bytes, std::string other) {
    if (triesLeft_ == 0) return false;
    --triesLeft_;
    bytes.swap(other);
    if (stillFails_(input_)) return true;
    bytes.swap(other);
    return false;
  }

  debugger::Input& input_;
  const std::function<bool(const debugger::Input&)>& stillFails_;
  unsigned triesLeft_ = 0;
};

} // namespace

debugger::Input shorten(debugger::Input input, size_t numberBytes,
                        const std::function<bool(const debugger::Input&)>& stillFails) {
  std::vector<std::string*> strings{&input.standardInput};
  for (debugger::InputString& string : input.strings)
    if (string.channel != debugger::Channel::Object) strings.push_back(&string.bytes);
  Shortening shortening(input, stillFails);
  for (std::string* bytes : strings) shortening.dropChunks(*bytes);
  for (std::string* bytes : strings)
    shortening.makePlain(*bytes, bytes == strings[0] ? numberBytes : 0);
  return input;
}

size_t sizeOf(const debugger::Input& input) {
  size_t size = input.standardInput.size();
  for (const debugger::InputString& string : input.strings) size += string.bytes.size();
  for (const auto& [function, results] : input.results) size += results.size();
  return size;
}

} // namespace breakpath::analyzer
