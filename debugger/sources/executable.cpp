// Whether a file is a program that can be analyzed at all.
#include "debugger/binary/debug_info.h"
#include "debugger/sources.h"
#include "support/error.h"
#include "support/text.h"

#include <unistd.h>

namespace breakpath::debugger {

namespace {

namespace fs = std::filesystem;

fs::path requireFile(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found)
    throw UserError(path.string() + " does not exist", "check the path, or build the program");
  if (fs::is_directory(status))
    throw UserError(path.string() + " is a directory", "name the program that was built in it");
  if (!error && !fs::is_regular_file(status))
    throw UserError(path.string() + " is not a regular file", "name a compiled program");
  return path;
}

void requireProgram(const ElfFile& file) {
  const std::string name = file.path().string();
  const std::string linkIt =
      "name a function of it with --function, or link it into a program that has a main function";
  if (file.contents().starts_with("#!"))
    throw UserError(name + " is a script",
                    "name the compiled program that it starts; libtool keeps that in .libs");
  if (file.contents().starts_with("!<arch>"))
    throw UserError(name + " is a static library", linkIt);
  switch (file.kind()) {
  case ElfFile::Executable: break;
  case ElfFile::Other:
    throw UserError(name + " is not an executable",
                    "name a Linux program that was compiled with -g -O0");
  case ElfFile::Foreign:
    throw UserError(name + " is built for another architecture", "build it for x86-64");
  case ElfFile::Object: throw UserError(name + " is an object file", linkIt);
  case ElfFile::SharedLibrary: throw UserError(name + " is a shared library", linkIt);
  case ElfFile::StaticExecutable:
    throw UserError(name + " is statically linked", "link it without -static or -static-pie");
  }
  if (access(name.c_str(), X_OK) != 0)
    throw UserError(name + " may not be executed", "run: chmod +x " + shellWord(name));
}

/// A sanitizer takes over the allocator and the layout of frames, and adds code to every statement.
void refuseSanitizer(const ElfFile& file) {
  for (const char* name :
       {"__asan_init", "__hwasan_init", "__msan_init", "__tsan_init", "__lsan_init",
        "__ubsan_handle_add_overflow", "__ubsan_handle_type_mismatch_v1",
        "__ubsan_handle_out_of_bounds", "__ubsan_handle_add_overflow_abort",
        "__ubsan_handle_type_mismatch_v1_abort", "__ubsan_handle_out_of_bounds_abort"})
    if (file.symbol(name) || file.import(name))
      throw UserError(file.path().string() + " was built with a sanitizer",
                      "build it without -fsanitize; `breakpath replay` runs the tests on a "
                      "sanitizer build");
}

bool hasDwarf(const ElfFile& file) {
  return file.section(".debug_info") || file.section(".zdebug_info");
}

/// Returns the separate debug file, if the debug info is there.
std::unique_ptr<ElfFile> check(ElfFile& binary) {
  requireProgram(binary);
  std::unique_ptr<ElfFile> separate = hasDwarf(binary) ? nullptr : findDebugFile(binary);
  if (separate) binary.addSymbolsOf(*separate);
  refuseSanitizer(binary);
  if (hasDwarf(separate ? *separate : binary)) return separate;
  if (binary.section(".gnu_debuglink"))
    throw UserError("the separate debug file of " + binary.path().string() +
                        " is missing, or belongs to another build",
                    "put it beside the program, or build with -g -O0 and do not strip");
  throw UserError(binary.path().string() + " has no debug info",
                  "build it with -g -O0, and do not strip it");
}

} // namespace

void checkExecutable(const fs::path& binary) {
  ElfFile file(requireFile(binary));
  check(file);
}

DebugInfo::DebugInfo(const fs::path& path)
    : binary(requireFile(path)), separateFile(check(binary)) {
  readDwarf(separateFile ? *separateFile : binary, *this);
  readLandingPads(*this);
}

} // namespace breakpath::debugger
