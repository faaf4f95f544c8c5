#include "taint/parse.h"

#include "taint/frontend/compile.h"
#include "taint/frontend/link.h"

#include <atomic>
#include <exception>
#include <thread>

namespace breakpath::taint {

ir::Program parseProgram(const std::vector<SourceUnit>& units) {
  std::vector<frontend::LoweredUnit> lowered(units.size());
  std::vector<std::exception_ptr> failures(units.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < units.size(); i = next++) {
      try {
        lowered[i] = frontend::compile(units[i]);
      } catch (...) {
        failures[i] = std::current_exception();
        next = units.size();
      }
    }
  };
  {
    std::jthread second;
    if (units.size() > 1) second = std::jthread(work);
    work();
  }
  // Units are taken in order, so the first failure is the same on every run.
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
  return frontend::link(std::move(lowered));
}

} // namespace breakpath::taint
