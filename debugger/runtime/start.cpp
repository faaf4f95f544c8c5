// The runtime's first steps: it meets breakpath, describes the process and replaces input
// functions.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace breakpath::runtime {
namespace {

Control* shared;
bool started;
CodeRange library;
CodeRange loader;

void removeTraces(char** environment) {
  char** kept = environment;
  for (char** entry = environment + control().ownVariables; *entry; ++entry) {
    const char* saved = after(*entry, savedVariablePrefix);
    *kept++ = saved ? const_cast<char*>(saved) : *entry;
  }
  *kept = nullptr;
}

CodeRange extentOf(const dl_phdr_info& module) {
  CodeRange extent{~uint64_t{0}, 0};
  for (unsigned i = 0; i < module.dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = module.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD) continue;
    const uint64_t begin = module.dlpi_addr + segment.p_vaddr;
    if (begin < extent.begin) extent.begin = begin;
    if (begin + segment.p_memsz > extent.end) extent.end = begin + segment.p_memsz;
  }
  return extent;
}

int describeModule(dl_phdr_info* module, size_t, void*) {
  Description& description = control().description;
  if (extentOf(*module).contains(getauxval(AT_SYSINFO_EHDR))) return 0;
  if (description.moduleCount == Description::maxModules) failToStart("list libraries", -E2BIG);

  Description::Module& entry = description.modules[description.moduleCount++];
  copyText(entry.path, module->dlpi_name, sizeof entry.path);
  entry.bias = module->dlpi_addr;
  entry.threadLocals = reinterpret_cast<uint64_t>(module->dlpi_tls_data);
  return 0;
}

uint64_t mapNearPages(uint64_t hint) {
  const long pages = kernel(SYS_mmap, pageFloor(hint), NearPages::size, PROT_READ | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages < 0) failToStart("map its stubs", pages);
  kernel(SYS_mprotect, pages + NearPages::data, pageSize, PROT_READ | PROT_WRITE);
  return pages;
}

void apply(const Patch& patch) {
  const uint64_t begin = pageFloor(patch.address);
  const uint64_t size = pageCeiling(patch.address + patch.size) - begin;
  const long error = kernel(SYS_mprotect, begin, size, PROT_READ | PROT_WRITE | PROT_EXEC);
  if (error < 0) failToStart("replace an input function", error);
  for (unsigned i = 0; i < patch.size; ++i)
    reinterpret_cast<uint8_t*>(patch.address)[i] = patch.bytes[i];
  kernel(SYS_mprotect, begin, size, PROT_READ | PROT_EXEC);
}

} // namespace

Control& control() {
  if (shared) return *shared;
  const long address =
      kernel(SYS_mmap, isDebugged() ? controlAddress : 0, sizeof(Control), PROT_READ | PROT_WRITE,
             MAP_SHARED | (isDebugged() ? MAP_FIXED_NOREPLACE : 0), controlDescriptor, 0);
  if (address < 0) kernel(SYS_exit_group, 127);
  kernel(SYS_close, controlDescriptor);
  shared = reinterpret_cast<Control*>(address);
  return *shared;
}

CodeRange moduleHolding(uint64_t address) {
  CodeRange found{address, address};
  const auto widen = [](dl_phdr_info* module, size_t, void* data) {
    auto& range = *static_cast<CodeRange*>(data);
    const bool holds = extentOf(*module).contains(range.begin);
    if (holds) range = extentOf(*module);
    return holds ? 1 : 0;
  };
  dl_iterate_phdr(widen, &found);
  return found;
}

bool isStarted() { return started; }
CodeRange libraryCode() { return library; }
CodeRange loaderCode() { return loader; }

void failToStart(const char* step, long error) {
  copyText(control().failure, step, sizeof control().failure);
  control().failureCode = static_cast<int>(-error);
  kernel(SYS_shutdown, channelDescriptor, SHUT_RDWR);
  kernel(SYS_exit_group, 127);
  __builtin_unreachable();
}

void passTurn() { kernel(SYS_sendto, channelDescriptor, "", 1, MSG_NOSIGNAL); }

bool awaitTurn() {
  char turn = 0;
  long received = -EINTR;
  while (received == -EINTR) received = kernel(SYS_read, channelDescriptor, &turn, 1);
  return received == 1;
}

void start(char** environment) {
  Description& description = control().description;
  removeTraces(environment);
  unbufferStandardInput();
  locateInputFiles();
  dl_iterate_phdr(describeModule, nullptr);
  // The address of a function could be a stub in the program; that of this text cannot.
  library = moduleHolding(reinterpret_cast<uint64_t>(gnu_get_libc_release()));
  copyText(description.libraryVersion, gnu_get_libc_version(), sizeof description.libraryVersion);
  loader = moduleHolding(getauxval(AT_BASE));
  // Far enough from the program that an overflow of its variables still faults.
  constexpr uint64_t distance = uint64_t{1} << 29;
  description.nearPages[0] = mapNearPages(moduleHolding(getauxval(AT_ENTRY)).end + distance);
  description.nearPages[1] = mapNearPages(library.begin - distance);
  description.serveInput = reinterpret_cast<uint64_t>(breakpathServeInput);

  passTurn();
  if (!awaitTurn()) kernel(SYS_exit_group, 127);
  for (unsigned i = 0; i < control().patchCount; ++i) apply(control().patches[i]);
  started = true;
}

} // namespace breakpath::runtime
