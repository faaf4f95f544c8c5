#include "debugger/fuzzing/instrumented_copy.h"

#include "debugger/binary/own_libraries.h"
#include "debugger/launch/runtime_library.h"
#include "support/descriptor.h"
#include "support/error.h"

#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// The fuzzer has its own of each. All but the first two let the next run go on.
constexpr std::array wrapped{"__sanitizer_cov_8bit_counters_init",
                             "malloc",
                             "__ubsan_handle_out_of_bounds",
                             "fclose",
                             "close",
                             "_exit",
                             "_ZNSt8ios_base15sync_with_stdioEb"};

std::string objectName(size_t unit) { return fmt::format("{}.o", unit); }

} // namespace

InstrumentedCopy::InstrumentedCopy(const Sources& sources, fs::path binary, fs::path folder,
                                   const Cancellation& cancellation)
    : sources_(sources), binary_(std::move(binary)), folder_(std::move(folder)),
      recompiler_({.jobs = 1, .shouldStop = [&] { return cancellation.requested(); }}) {}

void InstrumentedCopy::advance() {
  const Descriptor lock(checked(open(folder_.c_str(), O_RDONLY | O_CLOEXEC), "open"));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return;
  }
  for (size_t unit = 0; unit < sources_.units.size(); ++unit)
    if (const fs::path object = folder_ / objectName(unit); !fs::exists(object))
      return compile(sources_.units[unit], object);
  if (!isReady()) link();
}

void InstrumentedCopy::compile(const frontend::SourceUnit& unit, const fs::path& object) {
  CompileJob job = jobFor(unit, {ownClang});
  // An optimiser would drop the very stores and loads that are at fault.
  job.ownFlags = {"-O0",
                  "-fPIC",
                  "-fvisibility=default",
                  "-fno-stack-protector",
                  "-U_FORTIFY_SOURCE",
                  "-fsanitize=address,array-bounds,fuzzer-no-link",
                  "-fsanitize-recover=address,array-bounds",
                  "-fsanitize-address-use-after-return=never",
                  "-fno-sanitize-coverage=pc-table"};
  const Compiled compiled = recompiler_.compile(job);
  if (!compiled.errors.empty())
    throw UserError(fmt::format("{} does not compile with Clang: {}", unit.file.filename().string(),
                                firstErrorIn(compiled.errors)),
                    "");
  writeFile(folder_ / "draft", compiled.object);
  fs::rename(folder_ / "draft", object);
}

void InstrumentedCopy::link() {
  writeFile(folder_ / "exports", "{ global: main; local: *; };\n");
  Words words{ownClang, "-shared", "-o", "draft",
              "-Wl,--version-script=exports,-z,now,--allow-multiple-definition"};
  for (const char* name : wrapped) words.push_back(fmt::format("-Wl,--wrap={}", name));
  for (size_t unit = 0; unit < sources_.units.size(); ++unit) words.push_back(objectName(unit));
  // As the program needs the runtime, its constructors run after the filter is in place.
  words.insert(words.end(), {"-Wl,--no-as-needed", findRuntimeLibrary("libbreakpath-replay.so"),
                             "-Wl,--as-needed"});
  for (const LoadedLibrary& library : librariesLoadedWith(ElfFile(binary_)))
    addLinkInput(words, library.path);
  if (const CommandResult result = recompiler_.run(words, folder_); result.status != 0)
    throw UserError("the instrumented copy does not link: " + firstErrorIn(result.output), "");
  fs::rename(folder_ / "draft", library());
}

} // namespace breakpath::debugger
