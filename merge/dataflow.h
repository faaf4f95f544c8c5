// Carries pins and demands backward over the events that move values.
//
// A pinned result pins what it was computed from. A demanded result becomes a formula over its
// operands where the operation is plain arithmetic; anywhere else it becomes the value that the
// traced path had, and its operands are pinned so that it must be the same.
#pragma once

#include "interp/state/trace.h"
#include "merge/demands.h"

namespace breakpath::merge {

class Dataflow {
public:
  Dataflow(Vocabulary& vocabulary, Pins pins)
      : pins(std::move(pins)), demands(vocabulary), terms_(vocabulary.terms()) {}

  Pins pins;
  Demands demands;

  /// A Node event of anything but a Load or Store that is followed through memory.
  void node(const interp::TraceEvent& event);
  /// The Node event of a node whose every operand counts.
  void opaqueNode(const interp::TraceEvent& event);
  void define(RegisterName name, const interp::Value& value);
  void returnInto(const interp::TraceEvent& event);

  bool wants(RegisterName name) const { return pins.has(name) || demands.wantsRegister(name); }
  bool wants(ByteSet::Range bytes) const {
    return pins.memory.overlaps(bytes) || demands.wantsMemory(bytes);
  }

  /// Into the result of this Node event.
  void load(const interp::TraceEvent& event, uint64_t address);
  void store(ByteSet::Range bytes, RegisterName from, bool isNumber);
  /// With something that depends only on pins.
  void overwrite(ByteSet::Range bytes);
  void copy(ByteSet::Range to, uint64_t from);
  /// The bytes may have changed, by what is pinned, or may not.
  void mayOverwrite(ByteSet::Range bytes);

private:
  void arithmetic(const interp::TraceEvent& event, DemandId demand);

  solver::Context& terms_;
};

ByteSet::Range bytesAt(uint64_t address, uint64_t size);

} // namespace breakpath::merge
