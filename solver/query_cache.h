// What a caller remembers of an earlier run of its own, such as a test suite does.
//
// The layers above the store give the same answers in every run. So a run that is given all the
// answers which an earlier one got from the store or from below it repeats that run exactly, and
// never reaches Z3. A query cache is read before any store, and is trusted as a store is.
#pragma once

#include "solver/model.h"

#include <span>
#include <string>

namespace breakpath::solver {

class QueryCache {
public:
  virtual ~QueryCache() = default;

  /// What was noted under `key` in the earlier run, or null. Keys and records are raw bytes.
  virtual const std::string* find(const std::string& key) = 0;
  /// This run used the record.
  virtual void note(const std::string& key, const std::string& record) = 0;
  /// A known input that satisfies all of `conditions`, or null. It is asked when no record is
  /// found.
  virtual const Model* suggest(std::span<const Expr> conditions) = 0;
};

} // namespace breakpath::solver
