// The program's DWARF as plain records, so that nothing else needs LLVM's reader. Addresses are
// those of the file. Only C and C++ units are read in depth.
#pragma once

#include "debugger/binary/elf_file.h"
#include "debugger/function_code.h"
#include "debugger/instruction.h"
#include "frontend/parse.h"

#include <map>
#include <set>

namespace breakpath::debugger {

/// Line 0 means nowhere, and column 0 anywhere on the line.
struct DebugPosition {
  /// Into `DebugInfo::files`.
  uint32_t file = ir::none;
  ir::Position at;
  bool operator==(const DebugPosition&) const = default;
};

struct DebugFile {
  /// Absolute, as it was when the program was built, unless the build recorded a relative folder.
  std::filesystem::path path;
  std::string md5;
};

/// The code from `address` to the next row.
struct Row {
  uint64_t address = 0;
  /// For inlined code, that of the outermost call.
  DebugPosition position;
  bool endsPrologue = false;
  bool isInlined = false;
};

struct DebugVariable {
  std::string name;
  DebugPosition position;
  std::optional<uint64_t> size;
  std::optional<Slot> slot;
  /// The slot holds the variable's address.
  bool isIndirect = false;
  /// Of a variable with static storage; an offset if it is thread-local.
  std::optional<uint64_t> address;
  bool isThreadLocal = false;
  /// Of a static local.
  std::string function;
};

/// An exception that leaves a call between `begin` and `end` goes to `pad`.
struct LandingPad {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t pad = 0;
};

struct DebugFunction {
  std::string name;
  DebugPosition position;
  uint64_t begin = 0;
  uint64_t end = 0;
  bool isExternal = false;
  bool isOptimised = false;
  /// Parameters and automatic variables, in the order of the debug info.
  std::vector<DebugVariable> locals;
  std::vector<Row> rows;
  /// Local labels may share a name.
  std::multimap<std::string, uint64_t> labels;
  std::vector<LandingPad> landingPads;
  /// From a system header of C++. Only its name and addresses are read.
  bool isLibrary = false;
};

struct DebugUnit {
  uint32_t file = ir::none;
  /// The file as the compiler was given it.
  std::string name;
  std::filesystem::path directory;
  frontend::Compiler compiler = frontend::Compiler::Clang;
  std::string compilerVersion;
  /// What the compiler recorded of its command line.
  std::vector<std::string> flags;
  /// Whether `flags` has all that bear on code generation, and all macros of the command line.
  bool recordsOptions = false;
  bool recordsMacros = false;
  /// It holds the code that GCC made of other units as it linked them.
  bool isLinkTimeCode = false;
  /// C or C++.
  bool isC = false;
  bool isCpp = false;
  bool isOptimised = false;
  /// False if it has line tables only.
  bool describesVariables = false;
  /// The files of its line table.
  std::vector<uint32_t> files;
  /// Where its code is.
  std::vector<AddressRange> ranges;
  /// Those that have code.
  std::vector<DebugFunction> functions;
  std::vector<DebugVariable> globals;
  /// Functions of which a copy was put into another.
  std::vector<std::string> inlinedFunctions;
};

/// Whether the unit's source can be followed in its code.
inline bool isUsable(const DebugUnit& unit) {
  return unit.isC && !unit.isOptimised && unit.describesVariables;
}

class DebugInfo {
public:
  /// Throws UserError as checkExecutable does.
  explicit DebugInfo(const std::filesystem::path& path);
  /// Of a shared library, with no units read yet.
  struct OfLibrary {};
  DebugInfo(const std::filesystem::path& path, OfLibrary) : binary(path) {}

  ElfFile binary;
  std::unique_ptr<ElfFile> separateFile;
  std::vector<DebugFile> files;
  std::vector<DebugUnit> units;
  /// Those that are parts of `binary`. Their files and units were moved here.
  std::vector<std::unique_ptr<DebugInfo>> libraries;

  // How all this relates to the Program. loadSources fills it in.

  /// For each of `files`, and for each of the Program's, a number that is equal for the same file.
  std::vector<uint32_t> fileKeys;
  std::vector<uint32_t> programFileKeys;
  /// Parallel to the Program's units, functions and globals. Null where there is no record.
  std::vector<const DebugUnit*> unitRecords;
  std::vector<const DebugFunction*> functionRecords;
  std::vector<const DebugVariable*> globalRecords;
  std::set<ir::FunctionId> inlinedFunctions;
  /// By the Program's file: it is newer than the binary, and no checksum vouches for it.
  std::vector<bool> mayBeEdited;

  bool isInFile(const DebugPosition& position, ir::FileId file) const {
    return position.file != ir::none && file != ir::none &&
           fileKeys[position.file] == programFileKeys[file];
  }
  bool isIn(const DebugPosition& position, const ir::Place& place) const {
    const ir::Position at = position.at;
    if (!isInFile(position, place.file)) return false;
    if (at.column == 0) return place.begin.line <= at.line && at.line <= place.end.line;
    return place.begin <= at && at <= place.end;
  }
};

/// Fills in `info.files` and `info.units` from the DWARF in `file`.
void readDwarf(const ElfFile& file, DebugInfo& info);

/// The address of each function's language-specific data area, by that of the function.
std::map<uint64_t, uint64_t> exceptionTablesOf(const ElfFile& binary);

/// Fills in the landing pads of the functions of `info.units`, from the binary's unwind tables.
void readLandingPads(DebugInfo& info);

/// Finds the record of each C++ function of the user's.
void relateCppFunctions(const ir::Program& program, DebugInfo& info);

inline bool isLoopVariable(std::string_view name) {
  return name == "__range" || name == "__begin" || name == "__end";
}

/// Whether C++ declares a local of this name itself. Debug info gives those no reliable line.
inline bool isHiddenLocal(std::string_view name) {
  return name == "this" || name == "__bound" || isLoopVariable(name);
}

/// The hexadecimal MD5 of `text`, as DWARF records it.
std::string md5Of(std::string_view text);

} // namespace breakpath::debugger
