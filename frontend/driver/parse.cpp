#include "frontend/parse.h"

#include "frontend/driver/compile.h"
#include "frontend/driver/unit_cache.h"
#include "frontend/lowering/link.h"

#include <llvm/Support/thread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <fmt/core.h>
#include <mutex>
#include <optional>

namespace breakpath::frontend {

namespace {

/// The functions that the units call and that may be inside libstdc++.
Names libraryCalls(const std::vector<LoweredUnit>& units) {
  Names names;
  for (const LoweredUnit& unit : units) {
    for (const Body& body : unit.functions) {
      const ir::Function& function = body.function;
      if (function.isCpp && function.isLibrary && !function.hasSource() &&
          (function.linkName.starts_with("_Z") || function.linkName == "__cxa_end_catch"))
        names.insert(function.linkName);
    }
  }
  // These have models, and many programs need nothing else.
  std::erase_if(names, [](const std::string& name) {
    return name.starts_with("_Zn") || name.starts_with("_Zd") ||
           name.find("__throw_") != std::string::npos;
  });
  return names;
}

} // namespace

ir::Program parseProgram(const std::vector<SourceUnit>& units, const ParseMonitor& monitor,
                         const std::filesystem::path& cache) {
  UnitCache earlier(cache);
  std::vector<LoweredUnit> lowered(units.size());
  std::vector<std::exception_ptr> failures(units.size());
  std::atomic<size_t> next = 0;
  std::mutex showing;
  const auto showProgress = [&](const std::string& text) {
    const std::scoped_lock lock(showing);
    if (monitor.showProgress) monitor.showProgress(text);
  };
  const auto work = [&] {
    for (size_t i = next++; i < units.size(); i = next++) {
      try {
        if (std::optional<LoweredUnit> known = earlier.find(units[i])) {
          lowered[i] = std::move(*known);
          continue;
        }
        showProgress(fmt::format("reading {} of {} source files", i + 1, units.size()));
        Observations observations;
        lowered[i] = compile(units[i], monitor, observations);
        earlier.store(units[i], observations, lowered[i]);
      } catch (...) {
        failures[i] = std::current_exception();
        next = units.size();
      }
    }
  };
  {
    std::vector<llvm::thread> threads;
    while (threads.size() < std::min<size_t>(units.size(), 2))
      threads.emplace_back(parserStackSize, work);
    for (llvm::thread& thread : threads) thread.join();
  }
  showProgress("");
  // Units are taken in order, so the first failure is the same on every run.
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
  if (const Names wanted = libraryCalls(lowered); !wanted.empty())
    lowered.push_back(compileSubstitutes(wanted));
  return link(std::move(lowered));
}

} // namespace breakpath::frontend

// Under ASan, LLVM's inline allocator poisons blocks that its uninstrumented library hands out.
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }
