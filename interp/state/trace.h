// What a path did, in enough detail to work out afterwards which parts of its state mattered.
//
// The contract: two states behave alike from some point on if they agree in their calling context,
// in the registers that a Node or Use names, in the bytes that are Read, and in what UsesInput and
// Native stand for, and if each Refuted condition is impossible for both. Memory reports its own
// reads and writes, so a library model is traced without knowing it.
#pragma once

#include "frontend/program.h"
#include "interp/state/finding.h"
#include "interp/state/value.h"

#include <optional>
#include <span>
#include <vector>

namespace breakpath::interp {

struct TraceEvent {
  enum Kind : uint8_t {
    /// `node` is done, with `value` as its result. A LoadLocal or StoreLocal used `address`, and
    /// made no Read or Write of it. An Index or Member has `outcome` if it changed only the offset.
    /// Calls, returns and decisions have events of their own instead.
    Node,
    /// The Load or Store under way goes through the pointer `value`, whose object is the `size`
    /// bytes at `address`.
    Bounds,
    // `size` bytes at `address`
    Read,
    Write,
    /// Those bytes were copied from `value.bits`.
    Copy,
    /// Register `operand` was stored in those bytes, which are a parameter: a number if `outcome`.
    Pass,
    /// Register `operand` was used in a way that is not followed.
    Use,
    /// Register `operand` was set to `value`, which depends only on what was used and read.
    Define,
    /// The frame above returned its register `returned`, which held `value`, into `operand`.
    Return,
    /// `value.expr` is a new variable for an input function's result.
    NondetCall,
    /// The Branch or Switch `node`, whose id is `nodeId`, asked whether to go one way, and the
    /// answer was `outcome`.
    Decision,
    /// The condition of `fact` is impossible.
    Refuted,
    /// The arithmetic `node` cannot have `bug`, by `fact` if there is one.
    Safe,
    /// The path goes on with only the inputs that meet the condition of `fact`.
    Narrowed,
    /// It depends on how much input was taken.
    UsesInput,
    /// The process ran. It may have changed any byte, by what was read and what it was told before.
    Native,
    /// It depends on more than a trace can say.
    Unexplainable,
  };

  Kind kind = Node;
  bool outcome = false;
  /// Of a Decision: the other answer is a path too.
  bool forked = false;
  /// The index of the frame whose registers are meant.
  uint32_t depth = 0;
  union {
    ir::Register operand = ir::none;
    /// Into `facts`. A Branch on a constant has none.
    uint32_t fact;
  };
  union {
    uint32_t size = 0;
    ir::Register returned;
    ir::NodeId nodeId;
    BugKind bug;
  };
  const ir::Node* node = nullptr;
  uint64_t address = 0;
  Value value;
};

struct Fact {
  /// As the path condition has it, or as the solver was asked.
  Expr condition;
  /// The conditions of the path that refute it, or the other answer.
  std::vector<Expr> core;
  /// The bug that the refuted condition stands for.
  std::optional<BugKind> bug;
  /// The labels that a Switch asked about.
  std::span<const ir::Switch::Case> labels;
};

struct Trace {
  /// Past this many, a trace is not worth its memory.
  static constexpr size_t mostEvents = 1 << 20;

  std::vector<TraceEvent> events;
  std::vector<Fact> facts;

  /// Off while nothing would be learned from it.
  bool isRecording = true;

  /// Takes back the last event, if it is of this kind.
  void retract(TraceEvent::Kind kind) {
    if (!events.empty() && events.back().kind == kind) events.pop_back();
  }
  void add(const TraceEvent& event) {
    if (!isRecording) return;
    if (events.size() < mostEvents) return events.push_back(event);
    events.back() = {TraceEvent::Unexplainable};
  }
  void add(TraceEvent event, Fact fact) {
    event.fact = facts.size();
    if (isRecording && events.size() < mostEvents) facts.push_back(std::move(fact));
    add(event);
  }
  void addBytes(TraceEvent::Kind kind, uint64_t address, uint64_t size, uint64_t from = 0) {
    add({.kind = size >> 32 ? TraceEvent::Unexplainable : kind,
         .size = static_cast<uint32_t>(size),
         .address = address,
         .value = {from}});
  }
};

} // namespace breakpath::interp
