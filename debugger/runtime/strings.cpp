// The arguments and environment variables that are input. They come last in their lists.
#include "debugger/runtime/runtime.h"

#include <cstring>

namespace breakpath::runtime {
namespace {

const char* inputArguments[maxSources];

/// Gives `place` each entry of the list that holds a source of this channel.
template <typename Place>
void forEachEntry(char** list, Channel channel, Place place) {
  while (*list) ++list;
  for (unsigned number = control().sourceCount; number-- > 0;)
    if (control().sources[number].channel == channel) place(number, *--list);
}

} // namespace

void describeStrings(char** arguments, char** environment) {
  Description& description = control().description;
  // From `argc` to the first string, as some programs walk from one list into the next.
  description.vectors[0] = reinterpret_cast<uint64_t>(arguments - 1);
  description.vectors[1] = reinterpret_cast<uint64_t>(arguments[0]);
  const auto describe = [&](unsigned number, const char* entry) {
    description.strings[number] = reinterpret_cast<uint64_t>(entry);
  };
  // The prefix leaves a gap, so that a pointer just outside one string is in no other.
  forEachEntry(arguments, Channel::Argument, [&](unsigned number, char*& entry) {
    describe(number, inputArguments[number] = entry += sizeof savedVariablePrefix - 1);
  });
  forEachEntry(environment, Channel::Variable, describe);
}

void moveStringsToHeap(char** arguments, char** environment) {
  forEachEntry(arguments, Channel::Argument, [](unsigned number, char*& entry) {
    inputArguments[number] = entry = strdup(entry);
  });
  forEachEntry(environment, Channel::Variable,
               [](unsigned, char*& entry) { entry = strdup(entry); });
}

bool isInputArgument(const char* text) {
  for (const char* argument : inputArguments)
    if (argument && argument == text) return true;
  return false;
}

void setInputArgument(unsigned source, const char* text) { inputArguments[source] = text; }

void noteUseOfStrings(Channel channel) {
  for (unsigned number = 0; number < control().sourceCount; ++number)
    if (control().sources[number].channel == channel) noteUse(number);
}

} // namespace breakpath::runtime
