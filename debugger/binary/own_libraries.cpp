#include "debugger/binary/own_libraries.h"

#include "support/command.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

bool isOwn(const fs::path& name) {
  std::error_code ignored;
  // The runtime's functions come before all of these two.
  for (const char* harness : {"libbreakpath-harness.", "libkleeRuntest."})
    if (name.filename().string().starts_with(harness)) return false;
  for (const fs::path folder :
       {"/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    const fs::path provided = folder / name.filename();
    if (name.has_parent_path() ? fs::equivalent(name, provided, ignored)
                               : fs::exists(provided, ignored))
      return false;
  }
  return true;
}

void shiftAddresses(DebugUnit& unit, uint64_t shift) {
  for (DebugFunction& function : unit.functions) {
    function.begin += shift;
    function.end += shift;
    for (Row& row : function.rows) row.address += shift;
    for (auto& [name, address] : function.labels) address += shift;
    for (LandingPad& each : function.landingPads)
      each = {each.begin + shift, each.end + shift, each.pad + shift};
  }
  for (DebugVariable& global : unit.globals)
    if (global.address) *global.address += shift;
}

} // namespace

std::vector<fs::path> ownLibrariesOf(const ElfFile& program) {
  // LD_LIBRARY_PATH may put the user's build of a library before the system's.
  const bool maySupplant = std::getenv("LD_LIBRARY_PATH") != nullptr;
  if (!maySupplant && std::ranges::none_of(program.libraries(), isOwn)) return {};
  // The loader resolves the names, and runs none of the program's code for it.
  std::istringstream lines(
      runCommand({"/lib64/ld-linux-x86-64.so.2", "--list", fs::canonical(program.path())}).output);
  std::vector<fs::path> libraries;
  for (std::string line; std::getline(lines, line);) {
    const size_t arrow = line.find(" => ");
    const size_t start = arrow == std::string::npos ? 1 : arrow + 4;
    const size_t end = line.rfind(" (0x");
    if (!line.starts_with('\t') || end == std::string::npos) continue;
    const fs::path path = line.substr(start, end - start);
    if (std::error_code ignored; fs::exists(path, ignored) && isOwn(path))
      libraries.push_back(path);
  }
  if (libraries.empty())
    std::ranges::copy_if(program.libraries(), std::back_inserter(libraries), isOwn);
  return libraries;
}

bool addLibrary(DebugInfo& info, const fs::path& path, bool (*isUsable)(const DebugUnit&)) {
  if (std::error_code ignored; !fs::exists(path, ignored)) return false;
  auto library = std::make_unique<DebugInfo>(path, DebugInfo::OfLibrary{});
  ElfFile& file = library->binary;
  if (!file.section(".debug_info")) library->separateFile = findDebugFile(file);
  const ElfFile& described = library->separateFile ? *library->separateFile : file;
  if (!described.section(".debug_info")) return false;
  if (library->separateFile) file.addSymbolsOf(described);
  // Its files are numbered on from the program's.
  library->files = info.files;
  readDwarf(described, *library);
  readLandingPads(*library);
  if (std::ranges::none_of(library->units, isUsable)) return false;
  info.files = std::move(library->files);
  const uint64_t shift = info.binary.addPart(file);
  for (DebugUnit& unit : std::exchange(library->units, {})) {
    shiftAddresses(unit, shift);
    info.units.push_back(std::move(unit));
  }
  info.libraries.push_back(std::move(library));
  return true;
}

} // namespace breakpath::debugger
