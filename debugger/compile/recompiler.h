// Compiling a unit again: with its own flags to compare the code, at -O0 for a copy that can be
// analyzed, or with a driver or instrumentation added.
//
//     Recompiler recompiler({});
//     const Toolchain gcc = recompiler.compilersFor(frontend::Compiler::Gcc, "12.2.0").at(0);
//     const Compiled compiled = recompiler.compile({gcc, "src/parse.c", project, {"-DLIMIT=8"}});
//
// Results are cached by content, and nothing is written but to the cache and a temporary folder.
// All members are safe on several threads at once.
#pragma once

#include "debugger/compile/object_cache.h"
#include "frontend/parse.h"
#include "support/command.h"
#include "support/files.h"

#include <atomic>
#include <map>
#include <mutex>

namespace breakpath::debugger {

/// The driver of the Clang that we parse with.
extern const char* const ownClang;

struct Toolchain {
  std::filesystem::path driver;
  frontend::Compiler family = frontend::Compiler::Clang;
  std::string version;

  bool operator==(const Toolchain&) const = default;
};

struct CompileJob {
  Toolchain compiler;
  /// As `__FILE__` is to have it.
  std::filesystem::path source;
  std::filesystem::path directory;
  /// From the user, a database or debug info. Only the harmless ones reach the compiler.
  std::vector<std::string> flags;
  bool isCpp = false;
  /// Our own, which come last and are not filtered.
  std::vector<std::string> ownFlags;
};

/// Throws UserError if a response file cannot be read.
CompileJob jobFor(const frontend::SourceUnit& unit, Toolchain compiler);

/// Adds a library or an object to a link, so that the loader will look in its folder too.
void addLinkInput(std::vector<std::string>& words, const std::filesystem::path& file);

/// The first thing that a compiler or a linker complains of.
std::string firstErrorIn(std::string_view output);

class Recompiler {
public:
  struct Options {
    /// Zero means one for each core that we may use.
    unsigned jobs = 0;
    /// Told how far forEach() is, by one thread at a time, and "" when it is over.
    std::function<void(const std::string&)> showProgress;
    /// Once it says so, compilers are killed, and all that is not cached fails.
    std::function<bool()> shouldStop = [] { return false; };
    /// If empty, nothing is cached.
    std::filesystem::path cache = inCacheFolder("objects-1");
  };

  explicit Recompiler(Options options);

  /// The compiler of that family and version, if the machine has it. Otherwise the others of the
  /// family, the nearest version first, or else the Clang that we parse with. `hint` is a driver
  /// that a compilation database names.
  std::vector<Toolchain> compilersFor(frontend::Compiler family, const std::string& version,
                                      const std::filesystem::path& hint = {});

  /// With debug info. A flag that this compiler does not know is left out.
  Compiled compile(const CompileJob& job);
  /// The files that the job reads, even if it does not compile. A header that is not found is
  /// listed as the source names it, and all others are absolute.
  std::vector<std::filesystem::path> filesReadBy(const CompileJob& job);
  /// Runs a tool with its messages in English, and stops it as a compiler is stopped.
  CommandResult run(const std::vector<std::string>& words,
                    const std::filesystem::path& directory) const;

  /// Calls `work` with each number below `count`, on as many threads as there are jobs. The first
  /// exception is thrown again here.
  void forEach(const std::string& activity, size_t count,
               const std::function<void(size_t)>& work) const;

  unsigned jobs() const { return options_.jobs; }
  bool isStopped() const { return options_.shouldStop(); }
  /// How many compilations the cache could not answer.
  size_t compilations() const { return compilations_; }

private:
  std::optional<Toolchain> identify(const std::filesystem::path& driver);
  CommandResult runCompiler(const CompileJob& job, const std::vector<std::string>& action) const;

  Options options_;
  ObjectCache cache_;
  TemporaryFolder scratch_;
  std::atomic<size_t> compilations_ = 0;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::optional<Toolchain>> identified_;
};

} // namespace breakpath::debugger
