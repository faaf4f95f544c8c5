// The runtime in the fuzzer, which runs the program on one input after another in one process.
#include "debugger/runtime/fuzzing.h"
#include "debugger/runtime/runtime.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

/// The runs before have had those below it.
constexpr int inputWriter = maxDescriptors - 1;

char* texts[maxSources];

void rewindKernel() {
  static char firstFolder[PATH_MAX];
  if (!*firstFolder) kernel(SYS_getcwd, firstFolder, sizeof firstFolder);
  if (!control().touchedFiles) return;
  control().touchedFiles = false;
  kernel(SYS_close_range, STDERR_FILENO + 1, inputWriter - 1, 0);
  openings() = {};
  kernel(SYS_chdir, firstFolder);
  emptyScratchFolder();
}

void serveStandardInput(const FieldValue& value) {
  static bool isOpen = false;
  if (!isOpen) {
    const long writer = kernel(SYS_open, "/proc/self/fd/0", O_WRONLY);
    isOpen = kernel(SYS_dup2, writer, inputWriter) >= 0;
    kernel(SYS_close, writer);
    bufferStandardInput();
  }
  // Cutting the file takes a tenth of a small run, so it is done only when needed.
  static uint32_t lastSize = ~uint32_t{0};
  kernel(SYS_pwrite64, inputWriter, value.bytes, value.size, 0);
  if (value.size < lastSize) kernel(SYS_ftruncate, inputWriter, value.size);
  lastSize = value.size;
  kernel(SYS_lseek, STDIN_FILENO, 0, SEEK_SET);
  __fpurge(stdin);
  clearerr_unlocked(stdin);
  // Or a seek would take the last input from the buffer.
  stdin->_offset = -1;
}

/// In a block of its exact size, whose ends the sanitizer guards.
char* copyToHeap(unsigned number, const char* name, const FieldValue& value) {
  const size_t lead = name ? strlen(name) + 1 : 0;
  const size_t size =
      value.size ? strnlen(reinterpret_cast<const char*>(value.bytes), value.size) : 0;
  free(texts[number]);
  char* text = texts[number] = static_cast<char*>(malloc(lead + size + 1));
  if (name) *copyText(text, name, lead) = '=';
  memcpy(text + lead, value.bytes, size);
  text[lead + size] = 0;
  return text;
}

void serveFile(Source& source, const FieldValue& value) {
  const long file = kernel(SYS_open, source.file, O_WRONLY);
  kernel(SYS_pwrite64, file, value.bytes, value.size, 0);
  kernel(SYS_ftruncate, file, value.size);
  kernel(SYS_close, file);
}

uint64_t serveResults(const Field& field, const FieldValue& value, uint64_t first) {
  const unsigned size = (field.bits + 7) / 8;
  auto& results = control().resultsOf[field.number];
  results.first = first;
  results.count = value.size / size;
  for (uint64_t i = 0; i < results.count; ++i) {
    uint64_t bits = 0;
    for (unsigned byte = size; byte-- > 0;) bits = bits << 8 | value.bytes[i * size + byte];
    control().results[first + i] = bits & ~uint64_t{0} >> (64 - field.bits);
  }
  return results.count;
}

} // namespace

BREAKPATH_EXPORT bool breakpathHasStarted() { return isStarted(); }

BREAKPATH_EXPORT int breakpathServeFuzzed(const Mailbox& mailbox, int count, char** arguments) {
  static FieldValue values[maxFields];
  mailbox.layout.unpack(mailbox.current.bytes, mailbox.current.size, values);
  rewindKernel();
  rewindClock();
  consumption() = {};
  uint64_t results = 0;
  bool argumentsHaveEnded = false;
  for (unsigned i = 0; i < mailbox.layout.fieldCount; ++i) {
    const Field& field = mailbox.layout.fields[i];
    if (field.kind == Field::StandardInput) serveStandardInput(values[i]);
    if (field.kind == Field::Results) results += serveResults(field, values[i], results);
    if (field.kind != Field::Source) continue;
    Source& source = control().sources[field.number];
    source.isAbsent = values[i].isAbsent && field.isOptional;
    if (source.channel == Channel::Argument) {
      argumentsHaveEnded |= source.isAbsent;
      char* text = argumentsHaveEnded ? nullptr : copyToHeap(field.number, nullptr, values[i]);
      setInputArgument(field.number, text);
      if (text) arguments[count++] = text;
    } else if (source.channel == Channel::Variable) {
      unsetenv(source.name);
      if (!source.isAbsent) putenv(copyToHeap(field.number, source.name, values[i]));
    } else {
      serveFile(source, values[i]);
    }
  }
  arguments[count] = nullptr;
  return count;
}

} // namespace breakpath::runtime
