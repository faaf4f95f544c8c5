// All that one path knows. A copy is a fork: it shares what neither side changes.
#pragma once

#include "interp/state/frame.h"
#include "interp/state/memory.h"
#include "interp/state/replay_log.h"
#include "solver/solver.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace breakpath::interp {

/// An object that is neither declared nor on the heap.
struct Block {
  /// Where a pointer to the block can be read in the process, to learn its address.
  struct Holder {
    ExecutionPoint when;
    ir::LocalId local = ir::none;
    uint64_t offset = 0;
  };

  uint64_t serial = 0;
  uint64_t address = 0;
  Value size;
  uint64_t capacity = 0;
  /// The frame and node that allocated it. Memory that a library owns has a description instead.
  uint64_t frame = 0;
  ir::NodeId node = ir::none;
  const char* description = nullptr;
  /// The variable-length array that it is.
  ir::LocalId array = ir::none;
  std::optional<Holder> holder;
};

/// A file or connection that is open and that models have read from.
struct OpenSource {
  /// Of the runtime's `Opening`.
  uint32_t serial = 0;
  uint32_t source = 0;
  /// The FILE that it is read through, if any.
  uint64_t file = 0;
  /// As those of standard input.
  Expr position;
  Expr endOfFileFlag;
};

/// What a harness calls some of the bytes that it has taken.
struct NamedObject {
  std::string name;
  uint64_t firstByte = 0;
  uint64_t size = 0;
};

/// What a path has taken from the world.
struct InputState {
  /// How many bytes of standard input were asked for. It may pass the length: the end stays the
  /// end, and the position stays a constant for longer this way.
  Expr position;
  Expr endOfFileFlag;
  /// How often each input function was called.
  Cow<std::map<std::string, uint64_t>> calls{std::in_place};
  bool anyTaken = false;
  /// The path has not yet split on how many of the optional arguments there are.
  bool hasOpenArgumentCount = false;
  std::vector<OpenSource> openSources;
  /// A bit for each source that native code has taken from.
  uint64_t concretizedSources = 0;
  /// These only say what goes into the test.
  uint32_t connections = 0;
  Cow<std::vector<NamedObject>> objects{std::in_place};
  /// A finding's input should meet these if it can, to reproduce on other builds.
  Cow<std::vector<Expr>> preferences{std::in_place};

  uint64_t callsOf(const std::string& function) const {
    const auto found = calls->find(function);
    return found == calls->end() ? 0 : found->second;
  }
};

/// Where a `longjmp` to a buffer lands.
struct JumpTarget {
  uint64_t frame = 0;
  ir::NodeId call = ir::none;
  ir::StatementId statement = ir::none;
};

/// A live heap block, for the check `leak`.
struct Allocation {
  ir::Place place;
  std::shared_ptr<const std::vector<Finding::Call>> stack;
  /// A library may hold a pointer to it.
  bool mayBeKept = false;
};

/// What is known of objects beyond where the frames and the heap have them. Few paths change it.
struct ObjectRecords {
  std::vector<Block> blocks;
  /// Code without source may have kept pointers to these.
  std::vector<ObjectId> escaped;
  /// Their addresses were turned into numbers. See provenance.h.
  std::vector<ObjectId> exposed;
  /// By the number of the heap block.
  std::map<uint64_t, Allocation> allocations;
};

struct State {
  Memory memory;
  /// Outermost first, in the order of their serial numbers.
  std::vector<Cow<Frame>> frames;
  /// For frames and blocks.
  uint64_t nextSerial = 1;
  InputState input;
  Cow<ObjectRecords> objects{std::in_place};
  /// By the object and offset of their `jmp_buf`.
  Cow<std::map<std::pair<ObjectId, uint64_t>, JumpTarget>> jumpTargets{std::in_place};
  ReplayLog replayLog;
  /// A hash of all that native code was told. Two paths with the same have libraries in one state.
  uint64_t libraryState = 0;
  /// The same for what even interpreted code depends on, such as which pages are mapped.
  uint64_t machineState = 0;

  solver::PathCondition condition;
  /// An input that takes this path.
  solver::Model model;
  /// The conditions that were settled at the node being interpreted, which a fork starts again.
  std::vector<Expr> settled;
  uint64_t settledAtWork = 0;

  /// The number of forks.
  uint32_t depth = 0;
  /// A hash of every decision in the source. If a model forked, two paths may share it.
  uint64_t decisions = 0;
  bool forkedOutsideSource = false;
  /// It was the first to take some branch, or to leave some code to the process.
  bool coversNewBranch = false;

  /// Nodes interpreted, with native runs charged at what their stops cost.
  uint64_t work = 0;
  uint64_t workAtLastInputUse = 0;
  /// What the innermost frame should hand to the process at its next statement.
  std::optional<NodeRange> hotRange;
  bool hasBlockWithoutHolder = false;
  /// Our runtime has made one of its calls fail.
  bool wasRefused = false;
  /// A library function whose model is to be compared with the process at the next statement.
  const ir::Function* modelToCheck = nullptr;

  /// If the options ask: how often it reached each statement, and left it to the process, which may
  /// have reached it or not.
  Counters statements;
  Counters nativeStatements;
  /// A stack of this many bytes is known to fit.
  uint64_t largestStackChecked = 0;

  /// Into `frames`. Nothing once that frame has returned.
  std::optional<size_t> indexOfFrame(uint64_t serial) const {
    const auto found = std::ranges::lower_bound(
        frames, serial, {}, [](const Cow<Frame>& each) { return each->serial; });
    if (found == frames.end() || (*found)->serial != serial) return std::nullopt;
    return found - frames.begin();
  }
};

} // namespace breakpath::interp
