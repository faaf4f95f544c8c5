#include "interp/state/loaded_program.h"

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
      if (!usesLocal || routine.code->locals[node.local]) continue;
      const bool usedElsewhere = usedIn[node.local] != ir::none && usedIn[node.local] != id;
      if (usedElsewhere || !function.locals[node.local].name.empty()) return false;
      usedIn[node.local] = id;
    }
  }
  return true;
}

bool liesInLoop(const ir::Function& function, ir::NodeId node) {
  return std::any_of(
      function.nodes.begin() + node, function.nodes.end(), [&](const ir::Node& each) {
        return ((each.op == ir::Op::Jump || each.op == ir::Op::Branch) && each.target <= node) ||
               (each.op == ir::Op::Branch && each.otherwise <= node) ||
               each.op == ir::Op::IndirectJump;
      });
}

bool mayRunAtExit(const ir::Function& function) {
  return function.runsAtExit || function.linkName == "atexit" || function.linkName == "on_exit" ||
         function.linkName == "__cxa_atexit";
}

bool printsWide(const ir::Function& function) {
  const std::string& name = function.linkName;
  return !function.hasSource() && (name.ends_with("wprintf") || name.starts_with("putw") ||
                                   name.starts_with("fputw") || name == "fwide");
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

LoadedProgram::LoadedProgram(const debugger::Sources& sources, const taint::Analysis& analysis,
                             debugger::AddressMap& addresses,
                             const debugger::LibraryAddresses& library,
                             std::shared_ptr<const debugger::Checkpoint> launched, Linker link)
    : program(sources.program), analysis(analysis), addresses(addresses), library(library),
      launched(std::move(launched)), literals(program),
      hasCodeWithoutSource(sources.hasCodeWithoutSource),
      nativeCodeMayPushBack(sources.nativeCodeMayPushBack),
      hasExitHandlers(hasCodeWithoutSource || std::ranges::any_of(program.functions, mayRunAtExit)),
      mayPrintWide(std::ranges::any_of(program.functions, printsWide)), link_(std::move(link)),
      routines_(program.functions.size()), globals_(program.globals.size()),
      counterCount_(program.statements.size()) {}

const Routine& LoadedProgram::makeRoutine(ir::FunctionId function) {
  auto routine = std::make_unique<Routine>();
  const ir::Function& source = program.functions[function];
  routine->id = function;
  routine->source = &source;
  link_(*routine);
  if (source.hasSource()) {
    routine->code = addresses.codeOf(function);
    routine->isResumable = isResumable(program, *routine);
    routine->isSymbolic.resize(source.nodes.size());
    for (ir::StatementId id = source.firstStatement; id < source.endStatement; ++id)
      if (analysis.reasonOf(id) == taint::Site::Input)
        for (ir::NodeId at = program.statements[id].begin; at < program.statements[id].end; ++at)
          routine->isSymbolic[at] = true;
  }
  for (const ir::Local& local : source.locals) {
    if (local.addressTaken && !local.name.empty() && local.scopeBegin > 0)
      routine->innerObjects.push_back(ir::LocalId(routine->localOffsets.size()));
    routine->localOffsets.push_back(routine->frameSize);
    // The spare byte keeps a pointer just past one local out of the next.
    routine->frameSize += roundedUp(local.size + (local.addressTaken ? 1 : 0), 8);
  }
  routine->frameSize = roundedUp(routine->frameSize, 64);
  routine->firstCallCounter = counterCount_;
  counterCount_ += source.calls.size();
  return *(routines_[function] = std::move(routine));
}

bool LoadedProgram::isCalledAtMostOnce(const ir::Function& function) {
  const auto [known, isNew] = isCalledAtMostOnce_.try_emplace(&function, false);
  if (!isNew || function.addressTaken) return known->second;
  size_t calls = 0;
  for (const ir::Function& caller : program.functions)
    for (const ir::Call& call : caller.calls)
      if (call.callee != ir::none && &program.functions[call.callee] == &function)
        calls += !liesInLoop(caller, call.node) && isCalledAtMostOnce(caller) ? 1 : 2;
  return known->second = calls <= 1;
}

debugger::AddressRange LoadedProgram::global(ir::GlobalId global) {
  if (!globals_[global])
    globals_[global] = addresses.global(global).value_or(debugger::AddressRange{});
  return *globals_[global];
}

std::vector<ir::StatementId> LoadedProgram::statementsIn(const Routine& routine,
                                                         NodeRange range) const {
  std::vector<ir::StatementId> found;
  for (auto id = routine.source->firstStatement; id < routine.source->endStatement; ++id)
    if (range.contains(program.statements[id].begin)) found.push_back(id);
  return found;
}

const ir::Place& LoadedProgram::placeOf(const Frame& frame) const {
  const bool betweenNodes =
      frame.awaits == Frame::Awaits::Exit || frame.awaits == Frame::Awaits::NextStatement;
  // A default argument lies where it was written.
  const bool isElsewhere = frame.function().isCpp && !program.isUsersOwn(frame.place());
  return betweenNodes || isElsewhere ? program.statements[frame.statement].place : frame.place();
}

std::optional<ir::Place> LoadedProgram::placeOf(const State& state) const {
  for (auto frame = state.frames.rbegin(); frame != state.frames.rend(); ++frame) {
    if ((*frame)->function().isLibrary) continue;
    const ir::Place& place = placeOf(**frame);
    if (program.isUsersOwn(place)) return place;
  }
  return std::nullopt;
}

} // namespace breakpath::interp
