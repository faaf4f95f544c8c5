#pragma once

#include "suite/results.h"

namespace breakpath::analyzer {

/// Is told of a run as it goes.
class ProgressObserver {
public:
  virtual ~ProgressObserver() = default;
  virtual void found(const suite::Finding&) {}
  virtual void progressed(const suite::Results&, size_t /*pathsWaiting*/) {}
};

} // namespace breakpath::analyzer
