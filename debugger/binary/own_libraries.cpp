#include "debugger/binary/own_libraries.h"

#include "support/command.h"
#include "support/files.h"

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
    if (name.has_parent_path() ? fs::equivalent(name, provided, ignored) : isPresent(provided))
      return false;
  }
  return true;
}

void shiftAddresses(DebugUnit& unit, uint64_t shift) {
  for (AddressRange& range : unit.ranges) range = {range.begin + shift, range.end + shift};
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

std::vector<LoadedLibrary> librariesLoadedWith(const ElfFile& program) {
  // The loader resolves the names, and runs none of the program's code for it.
  std::istringstream lines(
      runCommand({"/lib64/ld-linux-x86-64.so.2", "--list", fs::canonical(program.path())}).output);
  std::vector<LoadedLibrary> libraries;
  for (std::string line; std::getline(lines, line);) {
    const size_t arrow = line.find(" => ");
    const size_t start = arrow == std::string::npos ? 1 : arrow + 4;
    const size_t end = line.rfind(" (0x");
    if (!line.starts_with('\t') || end == std::string::npos) continue;
    const fs::path path = line.substr(start, end - start);
    if (isPresent(path)) libraries.push_back({line.substr(1, std::min(arrow, end) - 1), path});
  }
  return libraries;
}

std::vector<fs::path> ownLibrariesOf(const ElfFile& program) {
  // LD_LIBRARY_PATH may put the user's build of a library before the system's.
  const bool maySupplant = std::getenv("LD_LIBRARY_PATH") != nullptr;
  if (!maySupplant && std::ranges::none_of(program.libraries(), isOwn)) return {};
  std::vector<fs::path> libraries;
  for (const LoadedLibrary& library : librariesLoadedWith(program))
    if (isOwn(library.path)) libraries.push_back(library.path);
  if (libraries.empty())
    std::ranges::copy_if(program.libraries(), std::back_inserter(libraries), isOwn);
  return libraries;
}

std::unique_ptr<DebugInfo> openLibrary(const fs::path& path, std::vector<DebugFile> knownFiles) {
  if (!isPresent(path)) return nullptr;
  auto library = std::make_unique<DebugInfo>(path, DebugInfo::OfLibrary{});
  ElfFile& file = library->binary;
  if (!file.section(".debug_info")) library->separateFile = findDebugFile(file);
  const ElfFile& described = library->separateFile ? *library->separateFile : file;
  if (!described.section(".debug_info")) return nullptr;
  if (library->separateFile) file.addSymbolsOf(described);
  library->files = std::move(knownFiles);
  readDwarf(described, *library);
  readLandingPads(*library);
  return library;
}

bool addLibrary(DebugInfo& info, const fs::path& path) {
  std::unique_ptr<DebugInfo> library = openLibrary(path, info.files);
  if (!library || std::ranges::none_of(library->units, isUsable)) return false;
  info.files = std::move(library->files);
  const uint64_t shift = info.binary.addPart(library->binary);
  for (DebugUnit& unit : std::exchange(library->units, {})) {
    shiftAddresses(unit, shift);
    info.units.push_back(std::move(unit));
  }
  info.libraries.push_back(std::move(library));
  return true;
}

} // namespace breakpath::debugger
