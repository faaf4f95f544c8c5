// The functions of a target, and a driver for each.
//
//     FunctionSet functions(options, Library::Analysis, cancellation);
//     for (const api::Function* each : functions.select({"parse_*"})) {
//       RunOptions own = options;
//       adopt(functions.build(*each, own), own);
//       run(own, ...);
//     }
#pragma once

#include "analyzer/arguments/planner.h"
#include "debugger/library/library.h"
#include "suite/calls/driver_source.h"
#include "suite/options.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

class FunctionSet {
public:
  using Function = frontend::api::Function;

  /// Throws UserError if the targets cannot be read. `cancellation` must outlive it.
  FunctionSet(const suite::RunOptions& options, debugger::Library::Purpose purpose,
              const Cancellation& cancellation);

  /// In the order of the sources. Throws UserError if a pattern names none.
  std::vector<const Function*> select(const std::vector<std::string>& patterns) const;
  /// One that selects it alone.
  std::string nameOf(const Function& function) const;

  // These throw Unmakeable.

  /// Its files last as long as it does. For a replay, `program` is the only one.
  std::shared_ptr<const suite::Driver> build(const Function& function, bool checksLeaks);
  /// For the user. It is known to compile and link.
  std::string harnessFor(const Function& function);

private:
  suite::Prelude sourceOf(const Function& function) const;
  /// Chooses the preludes, and builds the program for `host`.
  suite::Driver planAndLink(const Function& function, const suite::DriverOptions& how,
                            const std::filesystem::path& folder);
  debugger::Library::Driver write(const Function& function, const suite::CallPlan& plan,
                                  const suite::DriverOptions& how,
                                  const std::filesystem::path& folder) const;

  const suite::RunOptions options_;
  const debugger::Library::Purpose purpose_;
  bool isProving_ = true;
  debugger::Library library_;
  const std::vector<frontend::SourceUnit> units_;
  const frontend::api::Api api_;
};

bool isGlob(const std::string& pattern);

/// Makes the run one of that driver. The size of standard input becomes that of its rest.
void adopt(std::shared_ptr<const suite::Driver> driver, suite::RunOptions& options);

} // namespace breakpath::analyzer
