#include "analyzer/hybrid/input_runner.h"

#include "analyzer/observers/finding_details.h"

namespace breakpath::analyzer {
namespace {

using interp::Flow;
using interp::Incompleteness;
using interp::State;

/// Its queries are of no use to another run.
solver::SolverOptions withoutStores(solver::SolverOptions options) {
  options.stores.clear();
  options.queryCache = nullptr;
  options.verify = false;
  return options;
}

/// Any other name may come from input that was concretized.
bool isNamedInSource(const ir::Program& program, const interp::WantedInput& wanted) {
  return wanted.name.empty() || wanted.name == debugger::fileOfArgument ||
         std::ranges::any_of(program.literals, [&](const std::string& literal) {
           return wanted.name == literal.c_str();
         });
}

/// Keeps a recent copy of the state, until input has had a say.
class StartFinder final : public interp::Controller, private interp::StepController {
public:
  explicit StartFinder(State& start) : start_(start), conditions_(start.condition.size()) {}

private:
  interp::StepController* stepping() override { return this; }

  Flow reaches(interp::ExecutionContext& path) override {
    constexpr uint64_t workBetweenCopies = 200;
    const State& state = path.state;
    if (state.workAtLastInputUse != 0 || state.condition.size() > conditions_) return Flow::Stop;
    if (!start_.frames.empty() && state.work < start_.work + workBetweenCopies &&
        state.replayLog.segment == start_.replayLog.segment)
      return Flow::Continue;
    start_ = state;
    // The interpreter holds a reference to its own.
    start_.frames.back().edit();
    return Flow::Continue;
  }
  Flow tookOver(interp::ExecutionContext&) override { return Flow::Continue; }
  Flow returns(interp::ExecutionContext&, const interp::Value&) override { return Flow::Continue; }
  Flow calledOrReturned(interp::ExecutionContext&) override { return Flow::Continue; }

  State& start_;
  size_t conditions_;
};

} // namespace

InputRunner::InputRunner(interp::Interpreter& explorer, const solver::SolverOptions& options,
                         std::function<void(const Incompleteness&)> tell)
    : solver_(terms_, withoutStores(options), explorer.environment().cancellation),
      interpreter_(explorer, terms_, solver_), tell_(std::move(tell)), start_(interpreter_.start()),
      marksAtStart_(environment().image.program), inputBounds_(start_.condition) {
  interpreter_.bridge().forgetProcess();
  findStart();
  environment().coverage.hitCounts = &hitCounts_;
}

void InputRunner::findStart() {
  constexpr uint64_t mostWork = 1 << 25;
  State state = start_;
  StartFinder finder(start_);
  interpreter_.follow(finder, state, {.work = mostWork});
  start_.coversNewBranch = false;
  // The branches after the start must be new to the first run that takes them.
  std::swap(environment().coverage, marksAtStart_);
  // Their branches would not count if the statements under way had never begun.
  for (const interp::Cow<interp::Frame>& frame : start_.frames)
    environment().coverage.mark(frame->statement, interp::CoverageMarks::Interpreted);
  symbolicAtStart_ = start_.memory.shadows();
  std::erase_if(symbolicAtStart_, [](const interp::Shadow& each) {
    return !each.value.isSymbolic() || each.value.object;
  });
}

/// Arguments and variables lie in memory from the start.
void InputRunner::concretizeStrings(State& state) {
  const interp::ExecutionContext path(environment(), *this, state);
  for (const interp::Shadow& shadow : symbolicAtStart_)
    state.memory.poke(
        shadow.address, shadow.size,
        {interp::truncated(path.evaluate(shadow.value) >> 8 * shadow.first, 8 * shadow.size)},
        shadow.prediction);
  for (size_t i = 0; i < state.objects->blocks.size(); ++i)
    if (const interp::Value size = state.objects->blocks[i].size; size.expr)
      state.objects.edit().blocks[i].size = {path.evaluate(size)};
}

InputRunner::Run InputRunner::follow(const debugger::Input& input, uint64_t work, bool isConcrete) {
  interp::Environment& shared = environment();
  Run run;
  current_ = &run;
  State state = start_;
  state.model = shared.inputs.choose(input, isConcrete);
  if (isConcrete) concretizeStrings(state);
  const uint64_t symbolicNodes = shared.symbolicNodes;
  const uint64_t watchedRuns = shared.coverage.watchedRuns();
  run.ending = interpreter_.follow(*this, state, {.work = state.work + work});
  if (isConcrete)
    shared.concreteNodes += std::exchange(shared.symbolicNodes, symbolicNodes) - symbolicNodes;
  run.input = interpreter_.inputOf(state);
  run.coversNewBranch = state.coversNewBranch;
  run.hasNewCounts = hitCounts_.takeRun();
  run.runsChange = shared.coverage.watchedRuns() != watchedRuns;
  run.work = state.work - start_.work;
  current_ = nullptr;
  return run;
}

InputRunner::Run InputRunner::run(const debugger::Input& input, uint64_t work) {
  Run run = follow(input, work, true);
  if (std::exchange(wantsChannel_, false))
    trace(input, run.work + 1000, [](const State&, const interp::Question&) { return true; });
  return run;
}

InputRunner::Run InputRunner::confirm(const debugger::Input& input, uint64_t work) {
  confirms_ = true;
  Run run = follow(input, work, true);
  confirms_ = false;
  if (!run.finding) return run;

  // Only a symbolic run knows which decisions were on input.
  constexpr size_t mostDecisions = 5000;
  const State atBug = std::move(*atBug_);
  const ir::Program& program = environment().image.program;
  SourceIndex sources(program);
  std::vector<Decision> decisions;
  trace(input, work, [&](const State& state, const interp::Question& question) {
    if (!question.otherAnswer) return true;
    const interp::Frame& frame = *state.frames.back();
    if (sources.numberOf(frame.place().file) != ir::none)
      decisions.push_back({locate(program, frame.place()),
                           sources.questionAt(frame.function(), frame.pc, question.labels),
                           !*question.otherAnswer, state.nextSerial});
    return decisions.size() < mostDecisions;
  });
  run.finding->path = stepsTo(atBug, decisions, program, sources);
  run.finding->sourceLine = sourceLineOf(*run.finding);
  return run;
}

void InputRunner::trace(const debugger::Input& input, uint64_t work, Listener listen) {
  listen_ = std::move(listen);
  // What it covers must stay new to the concrete run that makes it a test.
  interp::CoverageMarks& marks = environment().coverage;
  marks.isFrozen = true;
  follow(input, work, false);
  marks.isFrozen = false;
  listen_ = nullptr;
}

Flow InputRunner::reachedBug(const State& witness, interp::BugKind kind, const ir::Place& place,
                             std::optional<interp::Finding>&& finding) {
  current_->bug = BugKey(kind, place);
  current_->finding = std::move(finding);
  if (current_->finding) atBug_ = witness;
  return Flow::Stop;
}

void InputRunner::incomplete(const Incompleteness& reason) {
  if (reason.wanted && listen_ && isNamedInSource(environment().image.program, *reason.wanted))
    tell_(reason);
  if (listen_) return;
  // In a concrete run, a name that input spells looks like one of the program's own.
  if (reason.wanted) wantsChannel_ |= channelsWanted_.insert(reason.wanted->name).second;
  if (reason.kind == Incompleteness::Divergence ||
      reason.kind == Incompleteness::UnconfirmedFinding)
    tell_(reason);
}

void InputRunner::passesBy(const State& state, const interp::Question& question) {
  if (listen_ && !state.frames.empty())
    interp::ExecutionContext::obey(listen_(state, question) ? Flow::Continue : Flow::Stop);
}

} // namespace breakpath::analyzer
