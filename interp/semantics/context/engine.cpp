#include "interp/semantics/context/engine.h"

#include "debugger/launch/harness.h"
#include "interp/models/stdio/channels.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

uint64_t roundedUp(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

bool isResumable(const ir::Program& program, const Routine& routine) {
  const ir::Function& function = *routine.source;
  if (!routine.code || function.isVariadic) return false;
  std::vector<ir::StatementId> usedIn(function.locals.size(), ir::none);
  for (ir::StatementId id = function.firstStatement; id < function.endStatement; ++id) {
    for (ir::NodeId at = program.statements[id].begin; at < program.statements[id].end; ++at) {
      const ir::Node& node = function.nodes[at];
      const bool usesLocal = node.op == ir::Op::LoadLocal || node.op == ir::Op::StoreLocal ||
                             node.op == ir::Op::LocalAddress;
      if (!usesLocal || routine.code->locals[node.index]) continue;
      const bool usedElsewhere = usedIn[node.index] != ir::none && usedIn[node.index] != id;
      if (usedElsewhere || !function.locals[node.index].name.empty()) return false;
      usedIn[node.index] = id;
    }
  }
  return true;
}

bool mayRunAtExit(const ir::Function& function) {
  return function.runsAtExit || function.linkName == "atexit" || function.linkName == "on_exit" ||
         function.linkName == "__cxa_atexit";
}

} // namespace

Literals::Literals(const ir::Program& program) {
  for (const std::string& literal : program.literals) {
    offsets.push_back(bytes.size());
    bytes.insert(bytes.end(), literal.begin(), literal.end());
    bytes.resize(roundedUp(bytes.size() + 1, 8));
  }
  bytes.resize(roundedUp(bytes.size() + 16, debugger::Checkpoint::pageSize));
}

Engine::Engine(const debugger::Sources& sources, const taint::Analysis& analysis,
               debugger::Process& process, solver::Context& terms, solver::Solver& solver,
               const Options& options, Listener& listener, const Cancellation& cancellation)
    : sources(sources), program(sources.program), analysis(analysis), process(process),
      terms(terms), solver(solver), options(options), listener(listener),
      cancellation(cancellation), launched(process.checkpoint()),
      code(sources, process.modules(), launched), inputs(terms, options.input, program),
      literals(program), replayer(process, inputs, evaluator), breakpoints(*this),
      hasExitHandlers(sources.hasCodeWithoutSource ||
                      std::ranges::any_of(program.functions, mayRunAtExit)),
      takenBranches(program.functions.size()), routines_(program.functions.size()),
      globals_(program.globals.size()), counterCount_(program.statements.size()) {}

const Routine& Engine::makeRoutine(ir::FunctionId function) {
  auto routine = std::make_unique<Routine>();
  const ir::Function& source = program.functions[function];
  routine->id = function;
  takenBranches[function].resize(source.nodes.size());
  routine->source = &source;
  const LibraryFunction* clock = findClockAsInput(options.input, source.name);
  routine->returnsInput = !clock && !debugger::isHarnessFunction(source.name) &&
                          std::ranges::count(options.input.functions, source.name) > 0;
  if (source.hasSource()) {
    routine->code = code.codeOf(function);
    routine->isResumable = isResumable(program, *routine);
  } else {
    routine->library = clock ? clock : findLibraryFunction(source.linkName);
  }
  for (const ir::Local& local : source.locals) {
    routine->localOffsets.push_back(routine->frameSize);
    // The spare byte keeps a pointer just past one local out of the next.
    routine->frameSize += roundedUp(local.size + (local.addressTaken ? 1 : 0), 8);
  }
  routine->frameSize = roundedUp(routine->frameSize, 64);
  routine->firstCallCounter = counterCount_;
  counterCount_ += source.calls.size();
  return *(routines_[function] = std::move(routine));
}

debugger::AddressRange Engine::global(ir::GlobalId global) {
  if (!globals_[global]) globals_[global] = code.global(global).value_or(debugger::AddressRange{});
  return *globals_[global];
}

} // namespace breakpath::interp
