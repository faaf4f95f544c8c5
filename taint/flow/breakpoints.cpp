#include "taint/flow/breakpoints.h"

#include <algorithm>
#include <map>
#include <utility>

namespace breakpath::taint::flow {
namespace {

bool isBlock(const Object& object) {
  return object.kind == Object::HeapBlock || object.kind == Object::StackBlock;
}

} // namespace

Breakpoints::Breakpoints(const ir::Program& program, const Flows& flows, const SearchTree& input)
    : program_(program), flows_(flows), input_(input), always_(program.statements.size()),
      mayHoldInput_(flows.memory.objectCount()), callers_(program.functions.size()) {
  for (CellId cell = 0; cell < flows.memory.cellCount(); ++cell)
    if (input.reaches(flows.vertexOfCell(cell)))
      mayHoldInput_[flows.memory.objectOfCell(cell)] = true;
  const bool outsideStops = std::ranges::any_of(flows.functions, [](const FunctionFacts& facts) {
    return facts.hasEscaped && facts.alwaysStops;
  });
  for (ir::StatementId statement{}; statement < flows.statements.size(); ++statement) {
    const StatementFacts& facts = flows.statements[statement];
    always_[statement] = facts.callsUnknown && outsideStops;
    if (facts.callsUnknown) unknownCallers_.push_back(statement);
    for (const ir::FunctionId callee : facts.callees) {
      callers_[callee].push_back(statement);
      if (flows.functions[callee].alwaysStops) always_[statement] = true;
    }
  }
  markMakers();
}

/// The interpreter must see a block made to know its bounds. A temporary that only its own
/// statement touches needs no stop for that.
void Breakpoints::markMakers() {
  const Memory& memory = flows_.memory;
  constexpr ir::StatementId several = ir::StatementId(none) - 1;
  const auto addUser = [](ir::StatementId& users, ir::StatementId user) {
    if (user != none) users = users == none || users == user ? user : several;
  };
  std::vector<ir::StatementId> regionUsers(flows_.regions.size(), none);
  for (ir::StatementId statement{}; statement < flows_.statements.size(); ++statement)
    if (isInputSite(statement))
      for (const RegionId region : flows_.statements[statement].regions)
        addUser(regionUsers[region], statement);
  std::vector<ir::StatementId> users(memory.objectCount(), none);
  for (RegionId region = 0; region < flows_.regions.size(); ++region)
    for (const CellId cell : flows_.regions[region])
      addUser(users[memory.objectOfCell(cell)], regionUsers[region]);

  for (const auto& [maker, object] : flows_.makers) {
    // No breakpoint can lie there, and its temporaries end with the call.
    if (program_.functions[program_.statements[maker].function].isLibrary) continue;
    if (memory.object(object).hasEscaped) addUser(users[object], users[Memory::outside]);
    if (users[object] != none && (users[object] != maker || isBlock(memory.object(object))))
      always_[maker] = true;
  }
}

std::vector<bool> Breakpoints::select(const SymbolicMemory& memory) const {
  std::vector<bool> marks = memory.isOnlyConcern ? std::vector<bool>(always_.size()) : always_;
  const std::vector<bool> objects = symbolicObjects(memory);
  markAccesses(objects, marks);
  markLocals(memory, objects, marks);
  markCallers(marks);
  return marks;
}

bool Breakpoints::hasSource(const Object& object) const {
  if (object.kind == Object::Global) return program_.globals[object.index].unit != none;
  return object.kind == Object::Local || isBlock(object);
}

std::vector<bool> Breakpoints::symbolicObjects(const SymbolicMemory& symbolic) const {
  const Memory& memory = flows_.memory;
  std::vector<bool> objects(memory.objectCount());
  for (const auto& [function, local] : symbolic.locals)
    if (const ObjectId object = flows_.functions[function].localObjects[local]; object != none)
      objects[object] = true;
  for (const ir::GlobalId global : symbolic.globals) objects[flows_.globalObjects[global]] = true;

  // The caller knows better than we do. If no block seems able to hold input, any may.
  bool knowsBlocks = false;
  for (ObjectId id = 0; id < memory.objectCount(); ++id)
    knowsBlocks |= mayHoldInput_[id] && isBlock(memory.object(id));
  for (ObjectId id = 0; id < memory.objectCount(); ++id) {
    const Object& object = memory.object(id);
    // Code without source allocates blocks too.
    const bool mayBeBlock = isBlock(object) || id == Memory::outside;
    if (symbolic.blocks && mayBeBlock && (mayHoldInput_[id] || !knowsBlocks)) objects[id] = true;
    if (symbolic.foreign && !hasSource(object) && object.kind != Object::Result) objects[id] = true;
  }
  // A pointer from outside may lead to any object that escaped.
  for (ObjectId id = 0; id < memory.objectCount(); ++id)
    if (objects[id] && memory.object(id).hasEscaped) objects[Memory::outside] = true;
  return objects;
}

void Breakpoints::markAccesses(const std::vector<bool>& objects, std::vector<bool>& marks) const {
  const auto isSymbolic = [&](CellId cell) {
    const ObjectId object = flows_.memory.objectOfCell(cell);
    return objects[object] && (input_.reaches(flows_.vertexOfCell(cell)) || !mayHoldInput_[object]);
  };
  std::vector<bool> regions;
  regions.reserve(flows_.regions.size());
  for (const std::vector<CellId>& cells : flows_.regions)
    regions.push_back(std::ranges::any_of(cells, isSymbolic));
  for (ir::StatementId statement{}; statement < marks.size(); ++statement) {
    const StatementFacts& facts = flows_.statements[statement];
    if ((facts.callsLibrary && objects[Memory::errorNumber]) ||
        std::ranges::any_of(facts.regions, [&](RegionId region) { return regions[region]; }))
      marks[statement] = true;
  }
}

void Breakpoints::markLocals(const SymbolicMemory& memory, const std::vector<bool>& objects,
                             std::vector<bool>& marks) const {
  std::map<ir::FunctionId, std::vector<bool>> frames;
  const auto frameOf = [&](ir::FunctionId function) -> std::vector<bool>& {
    return frames.try_emplace(function, program_.functions[function].locals.size()).first->second;
  };
  for (const auto& [function, local] : memory.locals) frameOf(function)[local] = true;
  for (ObjectId id = 0; id < objects.size(); ++id) {
    const Object& object = flows_.memory.object(id);
    if (!objects[id] || object.kind != Object::StackBlock) continue;
    // The block ends with its frame, or with the scope of the array that is stored next.
    std::vector<bool>& locals = frameOf(object.function);
    const ir::Function& function = program_.functions[object.function];
    for (auto node = ir::NodeId(object.index); function.nodes[node].op != ir::Op::Statement;
         ++node) {
      const ir::Node& store = function.nodes[node];
      if (store.op == ir::Op::StoreLocal && function.locals[store.local].isVariableLength)
        locals[store.local] = true;
      if (node + 1 == function.nodes.size()) break;
    }
  }
  for (const auto& [function, locals] : frames)
    markFrame(program_.functions[function], locals, marks);
}

/// Marks what names one of `locals`, and where their lives end: from then on any call, and any
/// local of another scope, may write over their bytes.
void Breakpoints::markFrame(const ir::Function& function, const std::vector<bool>& locals,
                            std::vector<bool>& marks) const {
  // Scopes nest, so a jump that leaves any of them leaves the innermost.
  struct Scope {
    ir::NodeId begin;
    ir::NodeId end;
  };
  std::vector<Scope> scopes;
  for (ir::LocalId local{}; local < locals.size(); ++local)
    if (locals[local])
      scopes.push_back({function.locals[local].scopeBegin, function.locals[local].scopeEnd});
  std::ranges::sort(scopes, [](Scope left, Scope right) {
    return std::tie(right.begin, left.end) < std::tie(left.begin, right.end);
  });

  std::vector<Scope> open;
  for (ir::StatementId id = function.firstStatement; id < function.endStatement; ++id) {
    const ir::Statement& statement = program_.statements[id];
    for (; !scopes.empty() && scopes.back().begin < statement.end; scopes.pop_back())
      open.push_back(scopes.back());
    while (!open.empty() && open.back().end <= statement.begin) open.pop_back();
    if (statement.mayReturn) marks[id] = true;
    for (const ir::StatementId next : statement.successors) {
      const ir::Statement& successor = program_.statements[next];
      if (!open.empty() &&
          (successor.end <= open.back().begin || successor.begin >= open.back().end))
        marks[next] = true;
    }
    for (ir::NodeId at = statement.begin; at < statement.end; ++at) {
      const ir::Node& node = function.nodes[at];
      if ((node.op == ir::Op::LoadLocal || node.op == ir::Op::StoreLocal) && locals[node.local])
        marks[id] = true;
    }
  }
}

void Breakpoints::markCallers(std::vector<bool>& marks) const {
  std::vector<bool> stops(program_.functions.size());
  std::vector<ir::FunctionId> pending;
  const auto stopsIn = [&](ir::StatementId statement) {
    const ir::FunctionId function = program_.statements[statement].function;
    if (stops[function]) return;
    stops[function] = true;
    pending.push_back(function);
  };
  const auto visitCallers = [&](const std::vector<ir::StatementId>& callers, bool isVariadic) {
    for (const ir::StatementId caller : callers) {
      if (isVariadic || isInputSite(caller)) marks[caller] = true;
      stopsIn(caller);
    }
  };
  for (ir::StatementId statement{}; statement < marks.size(); ++statement)
    if (marks[statement]) stopsIn(statement);
  std::array<bool, 2> visitedUnknown{};
  while (!pending.empty()) {
    const ir::FunctionId function = pending.back();
    pending.pop_back();
    const bool isVariadic = program_.functions[function].isVariadic;
    visitCallers(callers_[function], isVariadic);
    if (flows_.functions[function].hasEscaped && !std::exchange(visitedUnknown[isVariadic], true))
      visitCallers(unknownCallers_, isVariadic);
  }
}

} // namespace breakpath::taint::flow
