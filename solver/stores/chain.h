// This run's results in memory, and behind them the query cache and the stores, nearest first.
// Warnings are given on the caller's thread, one for each store at most.
#pragma once

#include "solver/solver.h"
#include "solver/stores/record.h"

#include <unordered_map>

namespace breakpath::solver {

class GuardedStore;

enum class Verdict { Accepted, Wrong, Unconfirmed };

class StoreChain {
public:
  using Judge = std::function<Verdict(std::string_view value, bool isFromThisRun)>;

  explicit StoreChain(const SolverOptions& options);
  ~StoreChain();

  /// Shows `judge` the value of each store in turn, until it accepts one. That one is then copied
  /// to the other stores, unless it came from the nearest.
  void find(const Key& key, const Judge& judge);
  void put(const Key& key, const std::string& value);
  /// Does nothing if this run or the nearest store has the key.
  void putIfNew(const Key& key, const std::string& value);
  void flush();

  bool outlivesTheRun() const { return !stores_.empty(); }

private:
  void remember(const Key& key, const std::string& value);
  void passOnComplaints();

  std::function<void(const std::string&)> warn_;
  QueryCache* queryCache_;
  std::unordered_map<Key, std::string> memory_;
  size_t memoryBytes_ = 0;
  std::vector<std::unique_ptr<GuardedStore>> stores_;
};

} // namespace breakpath::solver
