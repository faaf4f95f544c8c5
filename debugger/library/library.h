// The user's code as units that a driver can be linked with, whatever form it came in: an
// executable, shared and static libraries, object files, sources or headers.
//
//     Library library({"libparse.a"}, options, Library::Analysis, shouldStop);
//     const DrivenProgram program = library.link({"/tmp/x/driver.c", unit}, "/tmp/x/program");
//
// Binaries are held against their sources as any program is, and their units are then compiled
// again at -O0. Archives and object files are first linked, so that they can be read as a program.
#pragma once

#include "debugger/binary/own_libraries.h"
#include "debugger/build/modules.h"
#include "debugger/driven_program.h"

namespace breakpath::debugger {

class Library {
public:
  /// A replay takes instrumented builds too, and runs the user's own code where it can.
  enum Purpose : bool { Analysis, Replay };

  struct Driver {
    std::filesystem::path file;
    /// It is compiled as this one of units() is.
    size_t unit = 0;
    /// It includes that unit's source.
    bool replacesUnit = false;
  };

  /// Throws UserError if a target is missing, or has no unit with source.
  Library(const std::vector<std::filesystem::path>& targets, SourceOptions options, Purpose purpose,
          std::function<bool()> shouldStop);

  std::vector<frontend::SourceUnit> units() const;
  /// Why each of the others is not among them.
  std::vector<UserError> obstacles() const;
  /// Whether a binary among the targets has code of that name.
  bool hasSymbol(const std::string& name) const;

  /// Comes before link(), which does the same if need be. Throws UserError if it fails for a reason
  /// that no driver is to blame for.
  void compileUnits();
  /// Throws UserError if the driver does not compile or link.
  DrivenProgram link(const Driver& driver, const std::filesystem::path& binary);

private:
  using Words = std::vector<std::string>;
  struct Unit {
    frontend::SourceUnit source;
    CompileJob job;
    /// Null for one that was given as source.
    UnitOutcome* outcome = nullptr;
    OwnModule* module = nullptr;
    /// Empty until it is compiled, and if it cannot be.
    std::string object;
  };

  void addSource(const std::filesystem::path& file);
  void openBinaries();
  std::filesystem::path linkForReading();
  void findUnits();
  void guessCommands(OwnModule& module);
  void leaveSharedIfNative(OwnModule& module);

  CompileJob jobOf(const Driver& driver) const;
  std::vector<const Unit*> unitsNeededBy(const std::string& object, const Driver& driver) const;
  Words sharedLibraries() const;
  void runLinker(Words words, const std::filesystem::path& folder, const Driver& driver,
                 const std::filesystem::path& binary) const;
  void describe(const std::vector<const Unit*>& linked, DrivenProgram& program) const;

  const SourceOptions options_;
  const Purpose purpose_;
  Recompiler recompiler_;
  TemporaryFolder folder_;
  std::vector<std::filesystem::path> binaries_;
  bool hasExecutable_ = false;
  bool hasOnlyArchives_ = true;
  /// What the user's flags say to the linker, and the instrumentation that the build has.
  Words linkFlags_, instrumentation_;
  OwnModules modules_;
  std::vector<LoadedLibrary> loaded_;
  std::vector<Unit> units_;
  bool isCompiled_ = false;
};

/// By its name: a source file or a header.
bool isSourceOrHeader(const std::filesystem::path& file);

} // namespace breakpath::debugger
