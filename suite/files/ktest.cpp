#include "suite/files/ktest.h"

#include "suite/nondet.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <sys/stat.h>

// All numbers have 32 bits, the high byte first. A string is its length and its bytes. KLEE's own
// reader fails on an empty string, and its Python tool on an argument that is not ASCII.

namespace breakpath::suite {
namespace {

using debugger::Channel;
using debugger::InputString;

constexpr std::string_view magic = "KTEST";
constexpr std::string_view olderMagic = "BOUT\n";
constexpr uint32_t version = 3;
constexpr size_t mostFiles = 26;

void appendNumber(std::string& bytes, size_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
}

void appendString(std::string& bytes, std::string_view string) {
  appendNumber(bytes, string.size());
  bytes += string;
}

std::string statusOfPlainFile() {
  struct stat status;
  std::memset(&status, 0, sizeof status);
  status.st_ino = status.st_nlink = 1;
  status.st_mode = S_IFREG | 0644;
  status.st_blksize = 4096;
  return {reinterpret_cast<const char*>(&status), sizeof status};
}

bool isPlainArgument(const std::string& argument) {
  // Any of these might be taken for an option of KLEE's runtime.
  const std::string_view name = std::string_view(argument).substr(argument.starts_with("--"));
  for (const char* option : {"-sym-", "-save-all-writes", "-fd-fail", "-max-fail", "-bout-file"})
    if (name.starts_with(option)) return false;
  return !argument.empty() && argument != "--help" &&
         std::ranges::all_of(argument, [](char c) { return c > 0; });
}

class Writer {
public:
  std::string format(const Test& test, const std::vector<NondetCall>& nondetCalls) {
    const std::vector<InputString>& strings = test.input.strings;
    const std::vector<InputString> files = filesForKlee(strings);
    addArguments(test, files);
    if (!files.empty())
      arguments_.insert(arguments_.end(), {"--sym-files", std::to_string(files.size()),
                                           std::to_string(files[0].bytes.size())});
    for (size_t i = 0; i < files.size(); ++i)
      addStream(fmt::format("{}_data", static_cast<char>('A' + i)), files[i].bytes);
    if (const std::string& bytes = test.input.standardInput; !bytes.empty()) {
      arguments_.insert(arguments_.end(), {"--sym-stdin", std::to_string(bytes.size())});
      addStream("stdin", bytes);
    }
    for (const InputString& string : strings)
      if (string.channel == Channel::Object)
        add(string.name.empty() ? "unnamed" : string.name, string.bytes);
    for (const auto& [function, value] : nondetCalls)
      add(function + "()", {reinterpret_cast<const char*>(&value), typeOfResult(function).bytes});
    size_t connections = 0;
    for (const auto& [channel, name, bytes, isAbsent] : strings)
      if (channel == Channel::Connection)
        add(fmt::format("connection:{}", connections++), bytes);
      else if (channel == Channel::Variable || (channel == Channel::File && files.empty()))
        add(fmt::format("{}:{}", nameOf(channel), escapeBytes(name)), bytes);
    return finish();
  }

private:
  /// KLEE's files all have one size, which is not zero.
  static std::vector<InputString> filesForKlee(std::vector<InputString> files) {
    std::erase_if(files, [](const InputString& each) { return each.channel != Channel::File; });
    const auto fits = [&](const InputString& file) {
      return !file.bytes.empty() && file.bytes.size() == files[0].bytes.size();
    };
    if (files.size() > mostFiles || !std::ranges::all_of(files, fits)) files.clear();
    return files;
  }

  void addArguments(const Test& test, const std::vector<InputString>& files) {
    size_t count = 0;
    const auto addAsObject = [&](std::string_view prefix, const std::string& bytes) {
      arguments_.insert(arguments_.end(), {"--sym-arg", std::to_string(bytes.size())});
      add(fmt::format("{}arg{:02}", prefix, count++), bytes + '\0');
    };
    for (const std::string& argument : test.arguments) {
      if (const auto file = std::ranges::find(files, argument, &InputString::name);
          file != files.end())
        arguments_.emplace_back(1, static_cast<char>('A' + (file - files.begin())));
      else if (isPlainArgument(argument))
        arguments_.push_back(argument);
      else
        addAsObject("fixed:", argument);
    }
    for (const InputString& string : test.input.strings)
      if (string.channel == Channel::Argument) addAsObject("", string.bytes);
  }

  void addStream(const std::string& name, std::string_view bytes) {
    add(name, bytes);
    add(name + "_stat", statusOfPlainFile());
  }

  void add(const std::string& name, std::string_view bytes) {
    if (bytes.empty()) return;
    appendString(objects_, forTerminal(name));
    appendString(objects_, bytes);
    ++objectCount_;
  }

  std::string finish() const {
    std::string bytes(magic);
    appendNumber(bytes, version);
    appendNumber(bytes, arguments_.size());
    for (const std::string& argument : arguments_) appendString(bytes, argument);
    // The number and length of symbolic arguments, which KLEE no longer uses.
    appendNumber(bytes, 0);
    appendNumber(bytes, 0);
    appendNumber(bytes, objectCount_);
    return bytes + objects_;
  }

  std::vector<std::string> arguments_{"program"};
  std::string objects_;
  size_t objectCount_ = 0;
};

class Reader {
public:
  Reader(std::string_view bytes, const std::filesystem::path& file,
         const interp::InputOptions& options)
      : rest_(bytes), file_(file) {
    for (const interp::StringOption& string : options.strings)
      if (string.channel == Channel::File) files_.push_back(string.name);
  }

  debugger::Input read() {
    if (const std::string_view start = take(magic.size()); start != magic && start != olderMagic)
      fail("it does not start as one");
    const uint32_t found = number();
    if (found > version)
      fail(fmt::format("it has version {}, and we read up to {}", found, version));
    for (uint32_t count = number(); count > 0; --count) {
      const std::string_view argument = take(number());
      isPosix_ |= argument.starts_with("--sym-") || argument.starts_with("-sym-");
    }
    if (found >= 2) take(8);
    for (uint32_t count = number(); count > 0; --count) {
      const std::string_view name = take(number());
      addObject(name, std::string(take(number())));
    }
    for (auto& [channel, strings] : strings_)
      std::ranges::move(strings, std::back_inserter(input_.strings));
    return std::move(input_);
  }

private:
  [[noreturn]] void fail(const std::string& why) const {
    throw UserError(fmt::format("{} is not a valid ktest: {}", file_.string(), why),
                    "restore it, or leave it out of the seeds");
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) fail("it is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  uint32_t number() {
    uint32_t value = 0;
    for (const char byte : take(4)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  void add(InputString string) { strings_[string.channel].push_back(std::move(string)); }

  /// False if the object is none of those that KLEE's POSIX runtime makes.
  bool addFromRuntime(std::string_view name, const std::string& bytes) {
    if (name.ends_with("_stat") || name.ends_with("-stat") || name.starts_with("fixed:") ||
        name == "n_args" || name == "stdout")
      return true;
    if (unsigned ordinal = 0; name.starts_with("arg") && readNumber(name.substr(3), ordinal)) {
      add({Channel::Argument, "", bytes.substr(0, bytes.find('\0'))});
      return true;
    }
    if (name.empty() || (name.substr(1) != "_data" && name.substr(1) != "-data")) return false;
    if (const auto index = static_cast<size_t>(name[0] - 'A'); index < files_.size())
      add({Channel::File, files_[index], bytes});
    return true;
  }

  /// False unless it is named "CHANNEL:NAME".
  bool addFromChannel(std::string_view name, const std::string& bytes) {
    const size_t colon = name.find(':');
    const auto channel = channelCalled(name.substr(0, colon));
    std::string rest;
    if (colon == std::string_view::npos || !channel || !readEscaped(name.substr(colon + 1), rest))
      return false;
    if (*channel == Channel::Connection) {
      unsigned ordinal = 0;
      if (!readNumber(rest, ordinal) || ordinal >= debugger::mostConnections) return false;
      // Those that are left out receive nothing.
      for (; connections_ < ordinal; ++connections_) add({*channel});
      ++connections_;
      rest.clear();
    }
    add({*channel, rest, bytes});
    return true;
  }

  void addObject(std::string_view name, std::string bytes) {
    if (name == "model_version" || (isPosix_ && addFromRuntime(name, bytes)) ||
        addFromChannel(name, bytes))
      return;
    if (uint64_t value = 0; name.ends_with("()") && bytes.size() <= sizeof value) {
      std::memcpy(&value, bytes.data(), bytes.size());
      input_.results[std::string(name.substr(0, name.size() - 2))].push_back(value);
      return;
    }
    // Without the runtime's options, the name may as well be that of a harness's object.
    if (name == "stdin") input_.standardInput = bytes;
    if (name != "stdin" || !isPosix_) add({Channel::Object, std::string(name), std::move(bytes)});
  }

  std::string_view rest_;
  const std::filesystem::path& file_;
  std::vector<std::string> files_;
  bool isPosix_ = false;
  unsigned connections_ = 0;
  debugger::Input input_;
  std::map<Channel, std::vector<InputString>> strings_;
};

} // namespace

std::string formatKtest(const Test& test, const std::vector<NondetCall>& nondetCalls) {
  return Writer().format(test, nondetCalls);
}

debugger::Input parseKtest(std::string_view bytes, const std::filesystem::path& file,
                           const interp::InputOptions& options) {
  return Reader(bytes, file, options).read();
}

} // namespace breakpath::suite
