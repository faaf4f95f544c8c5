#pragma once

#include "suite/results.h"
#include "suite/test.h"

#include <functional>

namespace breakpath::analyzer {

/// Who is told of a run as it goes.
struct Callbacks {
  std::function<void(const suite::Finding&)> found = [](auto&) {};
  /// The finished exploration has another test for a bug that was told.
  std::function<void(const suite::Finding&)> changedTest = [](auto&) {};
  /// Of each test of a finished path, and its name.
  std::function<void(const std::string&, const suite::Test&)> tested = [](auto&, auto&) {};
  std::function<void(const suite::Results&, size_t pathsWaiting)> progressed = [](auto&, size_t) {};
};

} // namespace breakpath::analyzer
