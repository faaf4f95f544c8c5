#include "merge/remainder/remainder.h"

#include "interp/semantics/context/library_state.h"
#include "merge/remainder/step.h"

namespace breakpath::merge::remainder {
namespace {

using interp::CoverageMarks;
using ir::Op;

constexpr uint64_t mostSteps = 60'000;
constexpr size_t deepestCall = 16;
constexpr uint64_t largestFrame = 1 << 16;
/// At each place so many states are followed as they are. The later ones are joined.
constexpr size_t statesKeptApart = 3;

/// A loop's measure did not advance, and another may.
struct Retry {};

/// What is worked out once about a function.
struct Shape {
  explicit Shape(const ir::Function& function) : waysIn(function.nodes.size() + 1) {
    thresholds = {Number{INT32_MIN} + 1,
                  -Value::smallCount,
                  -1,
                  0,
                  1,
                  Value::smallCount / 2,
                  Value::greatestCount,
                  INT32_MAX - 1,
                  INT32_MAX,
                  Number{1} << 40,
                  Number{1} << 44};
    for (ir::NodeId at{}; at < function.nodes.size(); ++at) {
      const ir::Node& node = function.nodes[at];
      const auto leadsTo = [&](ir::NodeId target) {
        ++waysIn[target];
        if (target <= at) loops[target].range = {target, at + 1};
      };
      if (node.op == Op::Jump || node.op == Op::Branch) leadsTo(node.target);
      if (node.op == Op::Branch) leadsTo(node.otherwise);
      if (node.op != Op::Jump && node.op != Op::Branch && node.op != Op::Return) leadsTo(at + 1);
      if (node.op == Op::Constant && node.type.kind == ir::Type::Integer && node.type.bits <= 64)
        thresholds.insert(thresholds.end(),
                          {Number{node.constant} - 1, node.constant, Number{node.constant} + 1});
    }
    std::ranges::sort(thresholds);
  }

  std::vector<unsigned> waysIn;
  /// By their heads.
  std::map<ir::NodeId, LoopFacts> loops;
  std::vector<Number> thresholds;
};

class Prover {
public:
  Prover(interp::ExecutionContext& path, const IsFound& isFound, uint64_t& steps)
      : path_(path), start_(path), isFound_(isFound), steps_(steps), lastStep_(steps + mostSteps) {}

  Outcome prove() {
    isCovered_ = true;
    Attempt attempt{start_, isFound_};
    seen_.clear();
    waiting_.clear();
    widened_.clear();
    if (State first = firstState(); goTo(first, first.frame().pc))
      waiting_.push_back(std::move(first));
    while (!waiting_.empty() || !widened_.empty()) {
      State state = takeNext();
      for (bool goesOn = true; goesOn;) {
        require(++steps_ < lastStep_);
        Step step(attempt, state);
        try {
          goesOn = execute(step);
        } catch (const Ended&) {
          goesOn = false;
        }
        for (State& other : std::exchange(attempt.outcomes, {}))
          if (goTo(other, other.frame().pc + 1)) waiting_.push_back(std::move(other));
      }
    }
    require(!attempt.growth.mayExplode());
    if (!isCovered_) return {Outcome::NeedsCoverage, steps_};
    return attempt.overflow ? Outcome{Outcome::CounterOverflows, steps_, *attempt.overflow}
                            : Outcome{Outcome::Proved, steps_, {}, meetsInput_, generalizes_};
  }

private:
  struct Seen {
    std::vector<State> apart;
    std::optional<State> joined;
  };
  /// Only states with the same calls and the same progress in each loop are joined.
  using Place = std::vector<std::tuple<ir::FunctionId, ir::NodeId, std::vector<Loop>>>;

  /// All ways through a turn are joined before the next turn, so that counters widen together.
  State takeNext() {
    if (waiting_.empty()) {
      waiting_.push_back(*widened_.back());
      widened_.pop_back();
    }
    State state = std::move(waiting_.back());
    waiting_.pop_back();
    return state;
  }

  Shape& shapeOf(const Frame& frame) {
    return shapes_.try_emplace(frame.routine->id, frame.function()).first->second;
  }

  State firstState() {
    State state(start_);
    for (const interp::Cow<interp::Frame>& given : path_.state.frames) {
      require(given->awaits == interp::Frame::Awaits::Nothing && !given->callsBack &&
              !given->wasDelegated);
      const auto depth = static_cast<uint32_t>(state.frames.size());
      Frame& frame = state.frames.emplace_back(Frame{given->routine, given->serial, given->pc});
      for (auto& [head, facts] : shapeOf(frame).loops)
        if (facts.range.contains(frame.pc)) frame.loops.push_back({&facts, Loop::WasUnderWay});
      if (depth + 1 == path_.state.frames.size()) break;
      for (ir::NodeId at = path_.program.statements[given->statement].begin; at < frame.pc; ++at) {
        const ir::Node& node = frame.function().nodes[at];
        if (node.result == ir::none) continue;
        if (path_.trace)
          path_.trace->add(
              {.kind = interp::TraceEvent::Use, .depth = depth, .operand = node.result});
        const bool isComparison = ir::isComparison(node.op);
        frame.set(node.result,
                  start_.abstract(given->registers[node.result],
                                  isComparison ? ir::Type{ir::Type::Integer, 1} : node.type));
      }
    }
    const interp::Value place = interp::Note(path_, interp::Note::Tokenizer).get();
    state.write(ghost::tokenizer, Interval::of(0), sizeof(void*), interp::pointerType,
                start_.abstract(place, interp::pointerType));
    return state;
  }

  /// A counter could let a container grow until memory runs out, which input cannot.
  static bool mayGrow(const State& state, const Loop& loop) {
    const auto isCounted = [](const Loop& each) {
      return each.facts->measure().cell.offset != Measure::progress;
    };
    if (!isCounted(loop)) return true;
    const auto [cell, type, way] = loop.facts->measure();
    const Interval count =
        state.read(cell.object, Interval::of(cell.offset), interp::sizeOf(type), type).range;
    ptrdiff_t counted = 0;
    for (const Frame& frame : state.frames)
      counted += std::ranges::count_if(frame.loops, isCounted);
    return counted == 1 && count.least >= -Value::smallCount && count.greatest <= Value::smallCount;
  }

  /// Every turn must advance one measure, or else the next one must.
  static void endTurn(const State& state, Loop& loop) {
    LoopFacts& facts = *loop.facts;
    if (loop.trend == Loop::Advanced || loop.trend == Loop::WasUnderWay) {
      if (loop.trend == Loop::WasUnderWay || !loop.grows || mayGrow(state, loop))
        return void(loop = {.facts = &facts, .wasSetBack = loop.wasSetBack});
    } else if (loop.trend == Loop::Same) {
      if (!std::exchange(loop.hasIdled, true)) return;
    } else if (!loop.wasSetBack) {
      return void(loop = {.facts = &facts, .wasSetBack = true});
    }
    require(++facts.chosen < facts.measures.size());
    throw Retry{};
  }

  /// False if what follows has been seen to.
  bool goTo(State& state, ir::NodeId target) {
    Frame& frame = state.frame();
    const ir::Function& function = frame.function();
    Shape& shape = shapeOf(frame);
    const auto head = shape.loops.find(target);
    std::erase_if(frame.loops,
                  [&](const Loop& loop) { return !loop.facts->range.contains(target); });
    if (target <= frame.pc) {
      require(head != shape.loops.end());
      const auto loop = std::ranges::find(frame.loops, &head->second, &Loop::facts);
      require(loop != frame.loops.end());
      endTurn(state, *loop);
      for (ir::LocalId local{}; local < function.locals.size(); ++local)
        if (const ir::Local& declared = function.locals[local];
            declared.scopeBegin > target && declared.scopeBegin < head->second.range.end)
          state.end(frame.objectOf(local));
    } else if (head != shape.loops.end()) {
      frame.loops.push_back({&head->second});
    }
    frame.pc = target;
    if (frame.node().op == Op::Statement) frame.registers.clear();
    if (shape.waysIn[target] < 2 && head == shape.loops.end()) return true;
    return isNew(state, head == shape.loops.end() ? std::span<const Number>() : shape.thresholds);
  }

  /// If so, the state may have become more general.
  bool isNew(State& state, std::span<const Number> thresholds) {
    constexpr uint64_t stepsOfJoin = 8;
    steps_ += stepsOfJoin;
    Place place;
    for (const Frame& frame : state.frames)
      place.emplace_back(frame.routine->id, frame.pc, frame.loops);
    Seen& seen = seen_[{place, state.hasFilled}];
    if (std::ranges::count(seen.apart, state) > 0) return generalizes_ = true, false;
    if (seen.apart.size() < statesKeptApart) return seen.apart.push_back(state), true;
    generalizes_ |= seen.joined.has_value();
    if (seen.joined) state = seen.joined->joined(state, thresholds);
    if (std::exchange(seen.joined, state) == state) return false;
    if (thresholds.empty()) return true;
    if (std::ranges::count(widened_, &*seen.joined) == 0) widened_.push_back(&*seen.joined);
    return false;
  }

  void noteWay(const Frame& frame, ir::NodeId node, CoverageMarks::Way way) {
    isCovered_ &=
        frame.function().isLibrary || (path_.coverage().waysIn(frame.routine->id)[node] & way);
  }

  void alsoGoTo(State state, ir::NodeId target) {
    if (goTo(state, target)) waiting_.push_back(std::move(state));
  }

  void branch(Step& step) {
    const Value condition = step.operand(step.node().a);
    step.relyOn(condition);
    for (const bool holds : {true, false}) {
      if (condition.is(!holds)) continue;
      if (!step.node().isImplicit)
        noteWay(step.state.frame(), step.state.frame().pc,
                holds ? CoverageMarks::TrueSide : CoverageMarks::FalseSide);
      alsoGoTo(step.state, holds ? step.node().target : step.node().otherwise);
    }
  }

  void switchOn(Step& step) {
    const ir::Node& node = step.node();
    const Frame& frame = step.state.frame();
    const ir::Switch& table = frame.function().switches[node.table];
    const Value subject = step.operand(node.a).as(node.type);
    step.relyOn(subject);
    require(node.type.bits <= 64);
    std::set<ir::NodeId> targets;
    Number matched = 0;
    for (const ir::Switch::Case& label : table.cases) {
      const Number least =
          std::max(Interval::of(Number(label.least)).as(node.type).least, subject.range.least);
      const Number greatest = std::min(Interval::of(Number(label.greatest)).as(node.type).greatest,
                                       subject.range.greatest);
      if (least <= greatest) targets.insert(label.target), matched += greatest - least + 1;
    }
    if (matched <= subject.range.greatest - subject.range.least) targets.insert(table.otherwise);
    for (const ir::NodeId target : targets) {
      noteWay(frame, target, CoverageMarks::JumpedTo);
      alsoGoTo(step.state, target);
    }
  }

  void enter(Step& step, const interp::Routine& callee) {
    State& state = step.state;
    const ir::Function& function = *callee.source;
    const ir::Call& call = step.call();
    require(function.hasSource() && !function.isVariadic && callee.frameSize <= largestFrame &&
            call.arguments.size() == function.parameters.size() &&
            call.result.type.kind == function.result.type.kind &&
            state.frames.size() < path_.state.frames.size() + deepestCall &&
            std::ranges::count(state.frames, &callee, &Frame::routine) == 0);
    Frame frame{&callee, path_.state.nextSerial + state.frames.size()};
    for (size_t at = 0; const ir::Parameter& parameter : function.parameters) {
      const ir::Passing& given = call.arguments[at].passing;
      const ir::Type type = parameter.passing.type;
      const Value value = step.argument(at++);
      const auto size = static_cast<int64_t>(parameter.passing.aggregateSize);
      require(given.type.kind == type.kind && given.type.bits == type.bits &&
              given.aggregateSize == parameter.passing.aggregateSize);
      if (size != 0)
        state.copy(frame.objectOf(parameter.local), Interval::of(0), value.object(),
                   step.reach(value, size, interp::Access::Read), size);
      else
        state.write(frame.objectOf(parameter.local), Interval::of(0), interp::sizeOf(type), type,
                    value.kept().as(type));
    }
    state.frames.push_back(std::move(frame));
  }

  bool call(Step& step) {
    require(step.call().callee != ir::none);
    const interp::Routine& callee = path_.image().routine(step.call().callee);
    const ir::Function& function = *callee.source;
    if (callee.returnsInput) {
      step.setResult(Value::any(step.node().type));
    } else if (!(function.isLibrary && summarizeCpp(step, function)) &&
               !(!function.hasSource() && !function.isUnreadable() && summarizeC(step, function))) {
      return enter(step, callee), true;
    }
    generalizes_ = true;
    return goTo(step.state, step.state.frame().pc + 1);
  }

  bool leave(Step& step) {
    State& state = step.state;
    if (state.frames.size() == 1) return false;
    const Frame& caller = state.frames.end()[-2];
    const ir::Call& call = caller.function().calls[caller.node().call];
    const bool hasValue = step.node().a != ir::none;
    Value result = hasValue ? step.operand(step.node().a).kept() : Value{.mayBeUnset = true};
    require(call.result.type.kind == state.frame().function().result.type.kind);
    if (hasValue && call.resultAddress != ir::none)
      step.copy(caller.get(call.resultAddress), result,
                static_cast<int64_t>(call.result.aggregateSize));
    // It goes to the caller first, so that it is forgotten too if it points to a local.
    if (caller.node().result != ir::none)
      state.frames.end()[-2].set(caller.node().result, result.as(caller.node().type));
    const Frame done = std::move(state.frame());
    state.frames.pop_back();
    for (ir::LocalId local{}; local < done.function().locals.size(); ++local)
      state.end(done.objectOf(local));
    return goTo(state, state.frame().pc + 1);
  }

  /// False if this state goes no further.
  bool execute(Step& step) {
    const ir::Node& node = step.node();
    const Frame& frame = step.state.frame();
    meetsInput_ |= frame.routine->isSymbolic[frame.pc] != 0;
    switch (node.op) {
    case Op::Statement:
      isCovered_ &= frame.function().isLibrary ||
                    (path_.coverage().runsOf(node.statement) & CoverageMarks::Interpreted);
      break;
    case Op::Jump: return goTo(step.state, node.target);
    case Op::Branch: return branch(step), false;
    case Op::Switch: return switchOn(step), false;
    case Op::Call: return call(step);
    case Op::Return: return leave(step);
    default: compute(step);
    }
    return goTo(step.state, frame.pc + 1);
  }

  interp::ExecutionContext& path_;
  Start start_;
  const IsFound& isFound_;
  uint64_t& steps_;
  uint64_t lastStep_;
  bool isCovered_ = true;
  bool meetsInput_ = false;
  bool generalizes_ = false;
  std::map<ir::FunctionId, Shape> shapes_;
  std::map<std::pair<Place, bool>, Seen> seen_;
  std::vector<State> waiting_;
  /// Joined states at the heads of loops, which have changed since they were last followed.
  std::vector<const State*> widened_;
};

/// The interpreter looks for an overflow of the stack only when a function returns.
bool hasRoomOnStack(const interp::State& state) {
  constexpr uint64_t halfOfUsualStack = 4 << 20;
  constexpr uint64_t frameOverhead = 32;
  uint64_t bytes = deepestCall * largestFrame;
  for (const auto& frame : state.frames) bytes += frame->routine->frameSize + frameOverhead;
  for (const interp::Block& block : state.objects->blocks)
    if (!block.description && !block.size.expr) bytes += block.size.bits;
  return bytes < halfOfUsualStack;
}

/// The proof ends where `main` does, and takes the library to be as it starts out.
bool isOrdinary(const interp::ExecutionContext& path) {
  const auto isUnusual = [&](const ir::Function& function) {
    const auto endsPlainly = [&](const ir::Call& call) {
      return call.callee != ir::none && isPlainDestructor(path.program.functions[call.callee]);
    };
    constexpr std::array unusual{"atexit", "on_exit",   "__cxa_atexit",
                                 "signal", "sigaction", "__sysv_signal"};
    constexpr std::array members{"::exceptions", "::rdbuf", "::imbue", "::setstate"};
    return (function.runsAtExit &&
            !(function.isLibrary && std::ranges::all_of(function.calls, endsPlainly))) ||
           std::ranges::count(unusual, function.linkName) > 0 ||
           (!function.isLibrary && std::ranges::any_of(function.calls, [&](const ir::Call& call) {
             return call.callee != ir::none && std::ranges::any_of(members, [&](const char* each) {
                      return path.program.functions[call.callee].name.ends_with(each);
                    });
           }));
  };
  const interp::Checks& checks = path.options().checks;
  return !checks.concernNodes() && !checks.leak && !checks.allocationFailure &&
         !path.image().hasCodeWithoutSource && !path.program.replacesNew &&
         path.state.objects->escaped.empty() && !path.state.modelToCheck &&
         hasRoomOnStack(path.state) && path.state.frames.front()->function().name == "main" &&
         std::ranges::none_of(path.program.functions, isUnusual);
}

} // namespace

Outcome prove(interp::ExecutionContext& path, const IsFound& isFound) {
  uint64_t steps = path.program.functions.size() / 16;
  if (!isOrdinary(path)) return {Outcome::Failed, steps};
  Prover prover(path, isFound, steps);
  while (true) {
    try {
      return prover.prove();
    } catch (const Retry&) {
      continue;
    } catch (const Unproved&) {
      return {Outcome::Failed, steps};
    }
  }
}

} // namespace breakpath::merge::remainder
