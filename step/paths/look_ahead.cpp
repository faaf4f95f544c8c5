#include "step/paths/search.h"

#include <algorithm>

namespace breakpath::step {
namespace {

using interp::Ending;
using interp::ExecutionContext;

constexpr unsigned mostForks = 32;
constexpr unsigned mostStatements = 1000;
constexpr unsigned mostConfirmations = 4;

/// Whether the statement does anything but call, after node `from`, that could go wrong.
bool mayFailAfter(const ir::Statement& statement, const ir::Function& function, ir::NodeId from) {
  using enum ir::Op;
  return std::any_of(
      &function.nodes[from] + 1, function.nodes.data() + statement.end, [](const ir::Node& node) {
        constexpr ir::Op harmless[] = {Constant, Copy, LoadLocal, StoreLocal, Equal,
                                       NotEqual, Less, LessEqual, Convert,    Return};
        return std::ranges::count(harmless, node.op) == 0;
      });
}

class LineCheck final : public interp::Controller, public interp::StepController {
public:
  LineCheck(DebugTarget& debuggee, const interp::State& state, ir::StatementId statement)
      : debuggee_(debuggee), state_(state), serial_(state.frames.back()->serial),
        line_(debuggee.placeOf(statement)), lastLine_(line_.end.line), waiting_{state} {}

  Outlook run() {
    const Interruption::Limit limit(debuggee_.interruption, debuggee_.courtesySeconds());

    for (; !waiting_.empty() && !outlook_.isUnsure; waiting_.pop_front()) {
      state_ = waiting_.front();
      statementsLeft_ = std::max(statementsLeft_, mostStatements / mostForks);
      libraryStatementsLeft_ = std::max(libraryStatementsLeft_, statementsLeft_ * 10);
      outlook_.isUnsure |= debuggee_.interpreter.follow(*this, state_).reason == Ending::Cancelled;
    }
    return std::move(outlook_);
  }

private:
  interp::StepController* stepping() override { return this; }
  static Flow stopIf(bool condition) { return condition ? Flow::Stop : Flow::Continue; }

  Flow reaches(ExecutionContext&) override {
    const interp::Frame& frame = *state_.frames.back();
    const ir::Place& place = debuggee_.placeOf(frame.node().statement);
    if (!frame.function().isLibrary && statementsLeft_-- == 0)
      return statementsLeft_ = 0, Flow::Stop;
    if (libraryStatementsLeft_-- == 0) return libraryStatementsLeft_ = 0, Flow::Stop;
    if (frame.serial == serial_ && !isOnSameLine(place, line_)) return Flow::Stop;
    if (frame.serial == serial_) lastLine_ = std::max(lastLine_, place.end.line);
    state_.hotRange.reset();
    return Flow::Continue;
  }
  Flow tookOver(ExecutionContext&) override {
    const interp::Frame& frame = *state_.frames.back();
    return stopIf(
        frame.serial < serial_ ||
        (frame.serial == serial_ && !isOnSameLine(debuggee_.placeOf(frame.statement), line_)));
  }
  Flow returns(ExecutionContext&, const interp::Value&) override {
    return stopIf(state_.frames.back()->serial == serial_);
  }
  /// A call of the user's own function is worth following only for what the line does after it.
  Flow calledOrReturned(ExecutionContext& path) override {
    const interp::Frame* own = path.findFrame(serial_);
    if (!own) return Flow::Stop;
    const interp::Frame& inner = *state_.frames.back();
    if (inner.pc != 0 || state_.frames.size() < 2 || &*state_.frames.end()[-2] != own ||
        !debuggee_.isUsers(inner.function()) || own->callsBack)
      return Flow::Continue;
    const ir::Statement& statement = debuggee_.program.statements[own->statement];
    const auto isOnLine = [&](ir::StatementId next) {
      return isOnSameLine(debuggee_.placeOf(next), line_);
    };
    return stopIf(!mayFailAfter(statement, own->function(), own->pc) &&
                  std::ranges::none_of(statement.successors, isOnLine));
  }

  Flow forked(interp::State&& other, interp::Trace&&) override {
    if (++forks_ <= mostForks || other.model.isSameAs(debuggee_.input.model))
      waiting_.push_back(std::move(other));
    return stopIf(forks_ > mostForks && !state_.model.isSameAs(debuggee_.input.model));
  }
  auto known(interp::BugKind kind) {
    return std::ranges::find(outlook_.hazards, kind,
                             [](const Hazard& each) { return each.bug.kind; });
  }
  bool wantsFinding(interp::BugKind kind, const ir::Place& place) override {
    if (place.file != line_.file || place.caret.line < line_.begin.line ||
        place.caret.line > lastLine_)
      return false;
    const auto hazard = known(kind);
    const bool mayTellMore = hazard == outlook_.hazards.end() ||
                             (!hazard->isCurrent && state_.model.isSameAs(debuggee_.input.model));
    return mayTellMore && ++confirmations_ <= mostConfirmations;
  }
  Flow reachedBug(const interp::State& state, interp::BugKind kind, const ir::Place&,
                  std::optional<interp::Finding>&& finding) override {
    if (!finding) return Flow::Continue;
    Hazard hazard{std::move(*finding), state.model.isSameAs(debuggee_.input.model)};
    if (const auto earlier = known(kind); earlier == outlook_.hazards.end())
      outlook_.hazards.push_back(std::move(hazard));
    else if (hazard.isCurrent)
      *earlier = std::move(hazard);
    return Flow::Continue;
  }
  void nondetCall(const std::string& function, interp::State& state) override {
    debuggee_.input.noteNondetCall(function, state.input, &state.model);
  }
  void incomplete(const interp::Incompleteness& reason) override {
    outlook_.isUnsure |= reason.kind == interp::Incompleteness::SolverGaveUp;
  }

  DebugTarget& debuggee_;
  interp::State state_;
  uint64_t serial_;
  ir::Place line_;
  uint32_t lastLine_;
  std::deque<interp::State> waiting_;
  unsigned forks_ = 0;
  unsigned statementsLeft_ = mostStatements;
  /// A line of C++ takes many to do little.
  unsigned libraryStatementsLeft_ = mostStatements * 10;
  unsigned confirmations_ = 0;
  Outlook outlook_;
};

} // namespace

Outlook lookAtLine(DebugTarget& debuggee, const interp::State& state, ir::StatementId statement) {
  return LineCheck(debuggee, state, statement).run();
}

} // namespace breakpath::step
