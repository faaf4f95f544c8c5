// Writes tests to their places before their suite is committed, on another thread, so that a run
// with very many can end at once. It lists them first, for the next writer to remove after a kill.
#pragma once

#include "suite/test.h"
#include "support/descriptor.h"

#include <filesystem>
#include <future>
#include <string>
#include <vector>

namespace breakpath::suite {

class AheadWriter {
public:
  /// A process that is going to fork must have no other thread, and uses `std::launch::deferred`.
  AheadWriter(const std::filesystem::path& suite, std::launch policy);

  /// `name` is its path within the suite.
  void add(const std::string& name, const Test& test);
  /// Waits until all are written, and gives the names of those that could not be.
  std::vector<std::string> finish();

private:
  using Batch = std::vector<std::pair<std::string, Test>>;

  void handOver();
  void write(const Batch& batch);

  std::launch policy_;
  Descriptor folder_, list_;
  Batch batch_;
  std::vector<std::string> failed_;
  /// It comes last, as its end waits for the thread.
  std::future<void> writing_;
};

} // namespace breakpath::suite
