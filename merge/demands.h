// Weakest preconditions, built on demand while a trace is read backward.
//
// A guard demands the values of some places. When the walk reaches the event that set a place, the
// demand is answered in terms of new demands for that event's operands. Those still open at the
// start of the trace become atoms. No formula is built until then, and none for what no guard
// needs.
#pragma once

#include "interp/state/term.h"
#include "merge/summary.h"

#include <functional>
#include <optional>
#include <vector>

namespace breakpath::merge {

using DemandId = uint32_t;

class Demands {
public:
  /// `operands` are the terms of the demands that it was given.
  using Formula = std::function<interp::Term(interp::Term, interp::Term)>;

  struct OfMemory {
    DemandId id = 0;
    ByteSet::Range bytes;
    /// What the traced path had there.
    Expr actual;
  };

  explicit Demands(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  DemandId ofRegister(RegisterName name, unsigned width);
  DemandId ofMemory(ByteSet::Range bytes, Expr actual);

  /// The open demand for a place, which the caller must answer.
  std::optional<DemandId> takeRegister(RegisterName name);
  std::vector<OfMemory> takeMemory(ByteSet::Range range);
  bool wantsRegister(RegisterName name) const;
  bool wantsMemory(ByteSet::Range range) const;
  unsigned widthOf(DemandId demand) const { return all_[demand].width; }

  void answer(DemandId demand, Expr value);
  /// With what the traced path had in a register.
  void answer(DemandId demand, const interp::Value& actual);
  void answer(DemandId demand, DemandId same) { answer(demand, same, same, {}); }
  void answer(DemandId demand, DemandId left, DemandId right, Formula formula);

  /// At the start of the trace. After it, termOf() has every demand.
  void finish();
  interp::Term termOf(DemandId demand) const { return {vocabulary_.terms(), all_[demand].term}; }

private:
  struct Demand {
    unsigned width = 0;
    Expr term;
    DemandId left = 0;
    DemandId right = 0;
    Formula formula;
  };

  Vocabulary& vocabulary_;
  std::vector<Demand> all_;
  std::vector<std::pair<RegisterName, DemandId>> openRegisters_;
  std::vector<OfMemory> openMemory_;
  /// Those with operands, latest in the trace first.
  std::vector<DemandId> computed_;
};

} // namespace breakpath::merge
