#include "debugger/build/build.h"

#include "debugger/binary/own_libraries.h"
#include "debugger/build/modules.h"
#include "debugger/sources/agreement.h"
#include "debugger/sources/push_back.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <future>
#include <thread>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using Clock = Cancellation::Clock;

std::vector<std::unique_ptr<DebugInfo>> readModules(const fs::path& binary) {
  std::vector<std::unique_ptr<DebugInfo>> modules;
  modules.push_back(std::make_unique<DebugInfo>(binary));
  for (const fs::path& path : ownLibrariesOf(modules.front()->binary)) {
    try {
      if (auto library = openLibrary(path)) modules.push_back(std::move(library));
    } catch (const UserError&) {
      // Loading the sources says why it runs natively.
      continue;
    }
  }
  return modules;
}

/// The copy has that code as one block of bytes, so the original is asked about it.
void noteNativeCode(const OwnModule& module, Sources& sources) {
  sources.hasCodeWithoutSource = true;
  sources.nativeCodeMayPushBack |= mayPushBack(module.linked.file, [&](uint64_t address) {
    const std::optional<size_t> unit = module.linked.unitAt(address);
    return unit && module.units[*unit].isRebuilt;
  });
}

void noteOtherCompilersMacros(const ir::Program& program, BuildReport& report) {
  for (const ir::Unit& unit : program.units)
    if (unit.hasOtherCompilersMacros)
      report.mismatches.push_back({program.files[unit.file].path, 0,
                                   "GCC compiled it, but it parses only with Clang's answers to "
                                   "`#if __GNUC__` and the like"});
}

/// It is no code of the user's, and its temporary path must not get into a suite.
void noteDriver(const DrivenProgram& driven, Sources& sources) {
  sources.hasCodeWithoutSource |= driven.hasNativeCode;
  sources.nativeCodeMayPushBack |= driven.hasNativeCode;
  for (ir::File& file : sources.program.files)
    if (file.path == driven.driver) file = {driverFileName, true};
}

} // namespace

class Build::Preparation {
public:
  Preparation(const fs::path& binary, SourceOptions given, const Cancellation& cancellation)
      : analyzed(binary), options_(std::move(given)), cancellation_(cancellation) {
    options_.shouldStop = [&cancellation] { return cancellation.requested(); };
    if (options_.areFlagsComplete) {
      checkExecutable(binary);
      return;
    }
    // Reading the sources changes its DebugInfo while the proof still uses the other.
    secondReading_ =
        std::async(std::launch::async, [binary] { return std::make_shared<DebugInfo>(binary); });
    std::vector<std::unique_ptr<DebugInfo>> read = readModules(binary);
    const bool mayCopy = std::ranges::any_of(
        read, [](const auto& info) { return std::ranges::any_of(info->units, wantsCopy); });
    std::packaged_task<void()> task([this, mayCopy, read = std::move(read)]() mutable {
      for (std::unique_ptr<DebugInfo>& info : read) modules_.emplace_back(std::move(info));
      prepare(mayCopy);
    });
    proving_ = task.get_future();
    thread_ = std::thread(std::move(task));
    triesRecordedFlags_ = !mayCopy;
    if (!mayCopy) return;
    awaitProof();
    secondReading_ = {};
    proving_.get();
  }

  Preparation(const DrivenProgram& program, const Cancellation& cancellation)
      : analyzed(program.binary), cancellation_(cancellation), report_(program.report),
        known_(program.units), driven_(program) {}

  ~Preparation() {
    isAbandoned_ = true;
    awaitProof();
  }

  void awaitProof() {
    if (thread_.joinable()) thread_.join();
    if (secondReading_.valid()) secondReading_.wait();
  }

  void load(Sources& sources, BuildReport& report, const std::function<void()>& use) {
    std::vector<std::string> warnings;
    const bool isLoaded = triesRecordedFlags_ && (!isProofOver() || isAsRecorded_) &&
                          loadAhead(sources, warnings, use);
    if (proving_.valid()) proving_.get();
    report = report_;
    if (isLoaded && isAsRecorded_) {
      if (options_.warn) std::ranges::for_each(warnings, options_.warn);
    } else {
      sources = loadProved(report);
      for (const OwnModule& module : modules_)
        if (module.hasNativeCode) noteNativeCode(module, sources);
      if (driven_) noteDriver(*driven_, sources);
      use();
    }
    noteOtherCompilersMacros(sources.program, report);
  }

  fs::path analyzed;
  bool isCopy = false;

private:
  bool isProofOver() const {
    return !proving_.valid() ||
           proving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  void prepare(bool mayCopy) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point halfway = now + (cancellation_.deadline() - now) / 2;
    std::atomic<bool> isProving = true;
    Recompiler recompiler({options_.jobs, options_.showProgress, [&] {
                             return isAbandoned_ || cancellation_.requested() ||
                                    (isProving && Clock::now() > halfway);
                           }});
    proveUnits(modules_, mayCopy, options_, recompiler);
    isProving = false;
    if (mayCopy) copyModules(modules_, copies_.emplace().path(), options_, recompiler);
    if (modules_.front().isCopied) {
      isCopy = true;
      analyzed = *copies_ / analyzed.filename();
    }

    report_ = describe(modules_, options_);
    forEachRead([&](const UnitOutcome& unit, const DebugUnit&) {
      known_.commands.push_back(unit.proof->source);
      known_.commands.back().flags.emplace_back("-O0");
      isAsRecorded_ &= unit.proof->isFirstCommand;
    });
  }

  void forEachRead(llvm::function_ref<void(const UnitOutcome&, const DebugUnit&)> visit) const {
    for (const OwnModule& module : modules_)
      for (const auto& [index, unit] : llvm::enumerate(module.units))
        if (module.isRead(index)) visit(unit, module.linked.info->units[index]);
  }

  /// Mostly the recorded flags are right, so the sources are read and used while the proof still
  /// runs. False if they turn out not to fit.
  bool loadAhead(Sources& sources, std::vector<std::string>& warnings,
                 const std::function<void()>& use) {
    SourceOptions quiet = options_;
    quiet.warn = [&](const std::string& text) { warnings.push_back(text); };
    // The proof shows its own progress.
    quiet.showProgress = [&](const std::string& text) {
      if (options_.showProgress && isProofOver()) options_.showProgress(text);
    };
    try {
      sources = readSources(secondReading_.valid() ? secondReading_.get()
                                                   : std::make_shared<DebugInfo>(analyzed),
                            quiet);
      auto checking = std::async(std::launch::async, [&] { checkCode(sources, quiet); });
      use();
      checking.get();
      return true;
    } catch (const UserError&) {
      return false;
    }
  }

  Sources loadProved(BuildReport& report) const {
    try {
      return debugger::loadSources(analyzed, options_, known_);
    } catch (const UserError& error) {
      KnownUnits known = known_;
      known.native = unreadableCopies(report);
      if (!known.native.empty()) return debugger::loadSources(analyzed, options_, known);
      std::string remedy = error.remedy();
      forEachRead([&](const UnitOutcome& unit, const DebugUnit&) {
        if (!unit.proof->suspects.empty() &&
            llvm::StringRef(error.what()).contains(unit.file.filename().native()))
          remedy = remedyFor(*unit.proof, options_);
      });
      throw UserError(error.what(), remedy);
    }
  }

  /// The optimised units that their own compiler reads and ours does not.
  std::vector<fs::path> unreadableCopies(BuildReport& report) const {
    std::vector<fs::path> files;
    auto command = known_.commands.begin();
    forEachRead([&](const UnitOutcome& unit, const DebugUnit& record) {
      const frontend::SourceUnit& source = *command++;
      if (!wantsCopy(record) ||
          std::ranges::count(record.functions, "main", &DebugFunction::name) > 0)
        return;
      try {
        frontend::parseProgram({source});
      } catch (const UserError& error) {
        files.push_back(unit.file);
        const llvm::StringRef first =
            llvm::StringRef(error.what()).split('\n').second.split('\n').first.trim();
        report.notes.push_back({"native", unit.file,
                                fmt::format("{} stayed native, because Clang cannot parse it: {}",
                                            unit.file.filename().string(), first.str())});
      }
    });
    return files;
  }

  SourceOptions options_;
  const Cancellation& cancellation_;
  std::atomic<bool> isAbandoned_ = false;
  bool triesRecordedFlags_ = false;
  std::future<std::shared_ptr<DebugInfo>> secondReading_;
  // Until the proof is over, only its thread touches these.
  OwnModules modules_;
  std::optional<TemporaryFolder> copies_;
  BuildReport report_;
  KnownUnits known_;
  std::optional<DrivenProgram> driven_;
  bool isAsRecorded_ = true;
  std::shared_future<void> proving_;
  std::thread thread_;
};

Build::Build(const fs::path& binary, SourceOptions options, const Cancellation& cancellation)
    : preparation_(std::make_unique<Preparation>(binary, std::move(options), cancellation)) {}

Build::Build(const DrivenProgram& program, const Cancellation& cancellation)
    : preparation_(std::make_unique<Preparation>(program, cancellation)) {}

Build::~Build() = default;

const fs::path& Build::analyzed() const { return preparation_->analyzed; }
bool Build::isCopy() const { return preparation_->isCopy; }
void Build::awaitProof() const { preparation_->awaitProof(); }

void Build::loadSources(Sources& sources, BuildReport& report,
                        const std::function<void()>& use) const {
  preparation_->load(sources, report, use);
}

} // namespace breakpath::debugger
