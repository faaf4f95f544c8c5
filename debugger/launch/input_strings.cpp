#include "debugger/launch/input_strings.h"

#include "support/error.h"

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

template <size_t size>
void copyPath(const std::string& path, char (&to)[size]) {
  if (path.size() >= size)
    throw UserError("the path " + path + " is too long", "use a shorter one");
  to[path.copy(to, size)] = '\0';
}

} // namespace

void InputStrings::serve(const Input& input, runtime::Control& control) {
  size_t number = 0;
  for (const InputString& string : input.strings) {
    if (string.channel == Channel::Object) continue;
    if (number == runtime::maxSources)
      throw UserError(fmt::format("more than {} arguments, variables and files are input",
                                  runtime::maxSources - mostConnections),
                      "name fewer of them");
    const bool isNew = number == served_.size();
    if (isNew) served_.emplace_back();
    runtime::Source& source = control.sources[number];
    InputString& last = served_[number++];
    if (!isNew && last == string) continue;
    last = string;
    source.channel = string.channel;
    source.isAbsent = string.isAbsent;
    copyPath(string.name, source.name);
    if (string.channel != Channel::File && string.channel != Channel::Connection) continue;
    const fs::path file = (folder_ ? *folder_ : folder_.emplace()) / std::to_string(number);
    copyPath(file, source.file);
    writeFile(file, string.bytes);
    fs::permissions(file, fs::perms{runtime::inputPermissions});
  }
  served_.resize(number);
  control.sourceCount = number;
}

void InputStrings::addArguments(std::vector<std::string>& arguments,
                                std::string_view prefix) const {
  for (const InputString& string : served_)
    if (string.channel == Channel::Argument)
      arguments.push_back(std::string(prefix) + string.bytes);
}

/// Under the prefix, the loader and the sanitizers do not act on them.
void InputStrings::addVariables(std::vector<std::string>& environment) const {
  for (const InputString& string : served_) {
    if (string.channel != Channel::Variable) continue;
    const std::string start = runtime::savedVariablePrefix + string.name + '=';
    std::erase_if(environment, [&](const std::string& entry) {
      return entry.starts_with(start) || entry.starts_with(string.name + '=');
    });
    environment.push_back(start + string.bytes);
  }
}

} // namespace breakpath::debugger
