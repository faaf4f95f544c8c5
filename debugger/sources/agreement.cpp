#include "debugger/sources/agreement.h"

#include "debugger/binary/system_headers.h"
#include "debugger/layout/layout.h"
#include "debugger/proof/proof.h"
#include "support/error.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

namespace fs = std::filesystem;

std::string sizes(const std::string& name, uint64_t inSource, uint64_t inBinary) {
  return "`" + name + "` has " + std::to_string(inSource) + " bytes in the source and " +
         std::to_string(inBinary) + " in the program";
}

[[noreturn]] void refuseAt(const std::string& path, uint32_t line, const std::string& what,
                           const DebugInfo& info, const std::vector<bool>& mayBeEdited,
                           const SourceOptions& options) {
  const std::string giveFlags = howToGiveFlags(options);
  throw UserError(path + ":" + std::to_string(line) + ": the source does not match " +
                      info.binary.path().string() + ": " + what,
                  std::ranges::count(mayBeEdited, true) > 0
                      ? "build the program again; if it is up to date, " + giveFlags
                      : "if the program is up to date, " + giveFlags);
}

/// Such a header may be the compiler's own, or take another way for each compiler.
bool isInSystemHeader(const DebugInfo& info, const DebugPosition& position) {
  return position.file == ir::none || isSystemHeader(info.files[position.file].path);
}

/// Null if the function cannot be held against one.
const DebugFunction* recordToCompare(const Sources& sources, ir::FunctionId id) {
  const ir::Function& function = sources.program.functions[id];
  const DebugFunction* record = sources.debugInfo->functionRecords[id];
  return !function.hasSource() || !record || record->isOptimised ||
                 (record->name != function.name && !function.isCpp) ||
                 isInSystemHeader(*sources.debugInfo, record->position)
             ? nullptr
             : record;
}

class Agreement {
public:
  Agreement(const Sources& sources, const SourceFinder& finder, const SourceOptions& options)
      : sources_(sources), program_(sources.program), info_(*sources.debugInfo), finder_(finder),
        options_(options) {}

  std::vector<bool> check() {
    checkChecksums();
    for (const ir::File& file : program_.files) mayBeEdited_.push_back(mayBeEdited(file));
    checkFunctionsExist();
    for (ir::FunctionId id{}; id < program_.functions.size(); ++id) checkFunction(id);
    checkGlobals();
    return mayBeEdited_;
  }

private:
  bool mayBeEdited(const ir::File& file) const {
    if (file.isSystemHeader || file.md5.empty() || verified_.contains(file.path)) return false;
    std::error_code ignored;
    auto built = fs::last_write_time(info_.binary.path(), ignored);
    for (const ElfFile::Part& library : info_.binary.parts())
      built = std::max(built, fs::last_write_time(library.file->path(), ignored));
    return fs::last_write_time(file.path, ignored) > built;
  }

  [[noreturn]] void refuse(const std::string& path, uint32_t line, const std::string& what) const {
    refuseAt(path, line, what, info_, mayBeEdited_, options_);
  }

  [[noreturn]] void refuse(const ir::Place& place, const std::string& what) const {
    refuse(program_.files[place.file].path, place.caret.line, what);
  }

  [[noreturn]] void refuse(const DebugPosition& position, const std::string& what) const {
    refuse(position.file == ir::none ? info_.binary.path()
                                     : finder_.locate(info_.files[position.file].path),
           position.at.line, what);
  }

  void checkChecksums() {
    std::multimap<uint32_t, const ir::File*> parsed;
    for (ir::FileId id{}; id < program_.files.size(); ++id)
      if (!program_.files[id].isSystemHeader && !program_.files[id].md5.empty())
        parsed.emplace(info_.programFileKeys[id], &program_.files[id]);
    std::set<uint32_t> recorded;
    for (const DebugUnit* unit : info_.unitRecords)
      recorded.insert(unit->files.begin(), unit->files.end());
    for (const uint32_t index : recorded) {
      const DebugFile& built = info_.files[index];
      if (built.md5.empty()) continue;
      const fs::path path = finder_.locate(built.path);
      for (auto [entry, end] = parsed.equal_range(info_.fileKeys[index]); entry != end; ++entry) {
        const ir::File& file = *entry->second;
        std::error_code ignored;
        if (file.md5 == built.md5 || hasChecksum(file.path, built.md5))
          verified_.insert(file.path);
        else if (fs::equivalent(path, file.path, ignored))
          throw UserError(file.path + " has changed since " + info_.binary.path().string() +
                              " was built",
                          "build the program again");
      }
    }
  }

  /// GCC compiles unused static functions too, which the Program leaves out.
  void checkFunctionsExist() const {
    std::set<std::string_view> defined;
    for (const ir::Function& function : program_.functions)
      if ((function.hasSource() || function.isUnreadable()) && !function.isStatic)
        defined.insert(function.name);
    for (const DebugUnit* unit : info_.unitRecords)
      for (const DebugFunction& record : unit->functions)
        if (record.isExternal && !record.isOptimised && !unit->isCpp &&
            !defined.contains(record.name) && !isInSystemHeader(info_, record.position))
          refuse(record.position, "`" + record.name + "` is defined in the program only");
  }

  void checkFunction(ir::FunctionId id) const {
    const ir::Function& function = program_.functions[id];
    const DebugFunction* record = recordToCompare(sources_, id);
    if (!record) return;
    // Members, lambdas and templates are given the line of one declaration or another.
    if (record->name == function.name && (!info_.isInFile(record->position, function.place.file) ||
                                          record->position.at.line != function.place.caret.line))
      refuse(function.place, "the program has `" + function.name + "` at line " +
                                 std::to_string(record->position.at.line));
    // Other columns mean an edit. Without a sign of one, an odd column is the compiler's doing.
    checkLocals(id, *record, mayBeEdited_[function.place.file]);
  }

  void checkLocals(ir::FunctionId id, const DebugFunction& record, bool byColumn) const {
    const ir::Function& function = program_.functions[id];
    const std::vector<const DebugVariable*> matches = matchLocals(function, record);
    std::set<std::pair<std::string_view, uint32_t>> declared;
    for (size_t index = 0; index < matches.size(); ++index) {
      const ir::Local& local = function.locals[index];
      declared.emplace(local.name, local.place.caret.line);
      const DebugVariable* match = matches[index];
      if (!match || isHiddenLocal(local.name) || local.isIndirect ||
          (function.isCpp && match->isIndirect))
        continue;
      // One side may see a reference where the other sees its object, and closures are no ABI.
      if (function.isCpp && !local.typeName.ends_with(']') &&
          (match->size == sizeof(void*) || local.size == sizeof(void*) ||
           local.typeName.find("lambda") != std::string::npos))
        continue;
      if (match->size && !local.isVariableLength && *match->size != local.size)
        refuse(local.place, sizes(local.name, local.size, *match->size));
      const ir::Position built = match->position.at;
      if (byColumn && built.column != 0 && built != local.place.caret)
        refuse(local.place, "the program has `" + local.name + "` in another column");
    }
    // The macros of each compiler's own headers declare variables with reserved names.
    // In C++ there are records of captures, bindings and results too.
    for (const DebugVariable& variable : record.locals)
      if (variable.slot && !function.isCpp && !variable.name.starts_with('_') &&
          !declared.contains({variable.name, variable.position.at.line}))
        refuse(variable.position, "`" + variable.name + "` is declared here in the program only");
  }

  bool hasSymbolOfSize(const DebugVariable& record, uint64_t size) const {
    const Symbol* symbol = record.address ? info_.binary.symbolAt(*record.address) : nullptr;
    return symbol && symbol->size == size;
  }

  void checkGlobals() const {
    for (ir::GlobalId id{}; id < program_.globals.size(); ++id) {
      const ir::Global& global = program_.globals[id];
      const DebugVariable* record = info_.globalRecords[id];
      // A flexible array member's initializer counts in the source but not in the type.
      if (record && record->size && global.size != 0 && *record->size != global.size &&
          !hasSymbolOfSize(*record, global.size))
        refuse(global.place, sizes(global.name, global.size, *record->size));
    }
  }

  const Sources& sources_;
  const ir::Program& program_;
  const DebugInfo& info_;
  const SourceFinder& finder_;
  const SourceOptions& options_;
  std::vector<bool> mayBeEdited_;
  /// The paths whose checksum is the recorded one.
  std::set<std::string> verified_;
};

} // namespace

std::vector<bool> checkDeclarations(const Sources& sources, const SourceFinder& finder,
                                    const SourceOptions& options) {
  return Agreement(sources, finder, options).check();
}

void checkCode(const Sources& sources, const SourceOptions& options) {
  const DebugInfo& info = *sources.debugInfo;
  const Decoder decoder;
  for (ir::FunctionId id{}; id < sources.program.functions.size(); ++id) {
    if (!recordToCompare(sources, id)) continue;
    const bool byColumn = info.mayBeEdited[sources.program.functions[id].place.file];
    if (const auto difference =
            compareCode(Layout(sources, id, decoder), sources, decoder, byColumn))
      refuseAt(difference->file, difference->line, difference->what, info, info.mayBeEdited,
               options);
  }
}

} // namespace breakpath::debugger
