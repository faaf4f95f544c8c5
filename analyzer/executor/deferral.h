// Keeps hard queries from taking the run. A query starts with little effort. If that runs out, its
// path waits, and is tried again with more: when no other path is left, or when the others have had
// several times as much. The line that has been charged least goes first. Nothing is dropped.
#pragma once

#include "analyzer/executor/searcher.h"

#include <set>

namespace breakpath::analyzer {

class Deferrals {
public:
  using Line = std::pair<ir::FileId, uint32_t>;

  /// `timeLimit` is what the last attempt gets.
  explicit Deferrals(std::chrono::milliseconds timeLimit) : timeLimit_(timeLimit) {}

  /// For a query of the path that is being followed.
  solver::Effort effortAt(const std::function<Line()>& line) const;
  /// That path has run out of effort.
  void add(uint64_t path, Line line);
  /// False if the path was not deferred.
  bool remove(uint64_t path);

  /// Before each turn. Gives the path whose turn it is, if that is a deferred one. It is removed
  /// next.
  std::optional<uint64_t> select(const SearchProgress& progress, bool othersWait);

  /// What that turn may cost, in milliseconds. Zero if it is no retry.
  uint64_t costOfNext(const SearchProgress& progress, bool othersWait) const;

  size_t size() const { return lineOf_.size(); }
  bool hasHadAny() const { return !accounts_.empty(); }

private:
  /// Which attempt comes next, and the path. The newest path is first, as in depth-first search.
  using Retry = std::pair<unsigned, uint64_t>;
  struct IsSooner {
    bool operator()(const Retry& one, const Retry& other) const {
      return std::pair(one.first, other.second) < std::pair(other.first, one.second);
    }
  };
  struct Account {
    uint64_t charged = 0;
    std::set<Retry, IsSooner> waiting;
  };

  std::optional<Line> nextLine(const SearchProgress& progress, bool othersWait) const;
  unsigned attemptAt(Line line) const;
  uint64_t costOf(unsigned attempt) const;

  std::chrono::milliseconds timeLimit_;
  std::map<Line, Account> accounts_;
  std::map<uint64_t, std::pair<Line, unsigned>> lineOf_;
  /// The line and attempt of this turn, if it is a retry.
  std::optional<std::pair<Line, unsigned>> retry_;
  uint64_t charged_ = 0;
};

} // namespace breakpath::analyzer
