// Takes from an earlier suite the subtrees that an edit cannot affect.
//
// A path that has run no changed function is in the state that it had in the old program. If it
// cannot reach one either, all that lies ahead is as it was. The earlier run was complete, so each
// bug there is one of its findings, and the old tests have shown all of those again.
#pragma once

#include "analyzer/observers/tree_recorder.h"
#include "analyzer/reuse/impact.h"
#include "suite/files/folder.h"

namespace breakpath::analyzer {

class Reuse final : public Observer {
public:
  struct Parts {
    interp::Environment& environment;
    CodeHashes& hashes;
    Impact& impact;
    const SeedMap& seedMap;
    TreeRecorder& tree;
    const suite::StoredSuite& earlier;
    suite::Suite& suite;
    suite::Test blank;
    merge::Coverage coverage;
  };

  /// The references must outlive it.
  explicit Reuse(Parts parts) : parts_(std::move(parts)) {}

  /// After all old tests have run, and left these marks and their findings. Until then, and if the
  /// earlier suite cannot vouch for its subtrees, nothing is skipped.
  void begin(std::span<const interp::CoverageMarks* const> marks);
  bool skips(const Path& path);

private:
  void started(const Path& path) override { places_[path.id] = 0; }
  void forked(const Path& path, const Path& other) override;
  void reachedBug(const Path& path, BugLeaf& leaf) override;
  void paused(const Path& path) override { placeOf(path); }
  void removed(const Path& path) override;
  void skipped(const Path& path) override;

  bool canVouch() const;
  bool isFoundAgain(const suite::Finding& bug) const;
  /// `none` once the path has run a changed function, or has left the old tree.
  uint32_t placeOf(const Path& path);
  /// The true side of the fork that the path is at in the old tree, if that is of this sort.
  uint32_t takeFork(const Path& path, bool isCheck);
  void keepTests(const Path& path);
  void countPaths(const Path& path, uint32_t node);
  void keepRecords();

  Parts parts_;
  bool isOn_ = false;
  bool isTreeWhole_ = true;
  bool hasSkipped_ = false;
  /// In the old tree, by path.
  std::unordered_map<uint64_t, uint32_t> places_;
  uint64_t changedRuns_ = 0;
};

} // namespace breakpath::analyzer
