#include "taint/flow/builder.h"

#include <algorithm>

namespace breakpath::taint::flow {

Builder::Builder(const ir::Program& program, Flows& flows)
    : program(program), flows(flows), pointsTo(flows.memory),
      functionObjects_(program.functions.size(), none) {
  addVertices(Flows::vertexOfStatement(ir::StatementId(program.statements.size())));
  define(Flows::input, PointsTo::nothing);
  flows.statements.resize(program.statements.size());
  for (const ir::Function& function : program.functions)
    flows.functions.push_back(
        {.localObjects = std::vector<uint32_t>(function.locals.size(), none)});
  for (ir::GlobalId global{}; global < program.globals.size(); ++global)
    flows.globalObjects.push_back(flows.memory.add(
        {.kind = Object::Global, .index = global, .size = program.globals[global].size}));
}

Vertex Builder::addVertices(uint32_t count, ir::StatementId owner) {
  const Vertex first = flows.vertexCount();
  flows.owners.resize(first + count, owner);
  variables_.resize(first + count, none);
  return first;
}

Vertex Builder::addNumber(ir::StatementId owner) {
  const Vertex vertex = addVertex(owner);
  define(vertex, PointsTo::nothing);
  return vertex;
}

Variable Builder::variableOf(Vertex vertex) {
  if (variables_[vertex] == none) variables_[vertex] = pointsTo.addVariable();
  return variables_[vertex];
}

void Builder::define(Vertex vertex, Variable variable) {
  if (variables_[vertex] == none)
    variables_[vertex] = variable;
  else
    pointsTo.copy(variable, variables_[vertex]);
}

uint32_t Builder::addNote(const Note& note) {
  flows.notes.push_back(note);
  return flows.notes.size() - 1;
}

void Builder::addEdge(Vertex from, Vertex to, Flow flow) {
  flows.edges.emplace_back(from, to);
  flows.labels.push_back(flow);
}

void Builder::link(Vertex from, Vertex to, Flow::Kind kind, const std::optional<Note>& note) {
  addEdge(from, to, {kind, note ? addNote(*note) : none});
}

void Builder::assign(Vertex from, Vertex to, const std::optional<Note>& note) {
  pointsTo.copy(variableOf(from), variableOf(to));
  link(from, to, Flow::Copy, note);
}

void Builder::underControl(const Origin& origin, Vertex vertex) {
  if (origin.control != none) link(origin.control, vertex, Flow::Control);
}

void Builder::markUse(const Origin& origin, Vertex value) {
  if (origin.statement != none)
    link(value, Flows::vertexOfStatement(origin.statement), Flow::Compute, origin.note(Note::Used));
}

void Builder::markUnproven(const Origin& origin, Vertex address) {
  flows.statements[origin.statement].unprovenAccess = flows.edges.size();
  link(address, Flows::unproven, Flow::Copy, origin.note(Note::Unproven));
}

Vertex Builder::addressOf(ObjectId object) {
  if (object >= addresses_.size()) addresses_.resize(object + 1, none);
  if (addresses_[object] == none) {
    addresses_[object] = addVertex();
    define(addresses_[object], pointsTo.startOf(object));
  }
  return addresses_[object];
}

Vertex Builder::moved(Vertex pointer, Move move) {
  const Vertex result = addVertex();
  define(result, pointsTo.moved(variableOf(pointer), move));
  link(pointer, result, Flow::Copy);
  return result;
}

Vertex Builder::read(const Origin& origin, Vertex address, Extent extent) {
  const Vertex value = addVertex(origin.statement);
  define(value, pointsTo.load(variableOf(address), extent));
  link(address, value, Flow::Compute);
  accesses_.push_back({origin.statement, variableOf(address), extent, Use::Read, value,
                       addNote(origin.note(Note::Used))});
  return value;
}

void Builder::write(const Origin& origin, Vertex address, Extent extent, Vertex value,
                    const Note& note) {
  const Vertex written = addVertex(origin.statement);
  define(written, variableOf(value));
  pointsTo.store(variableOf(address), extent, variableOf(value));
  link(value, written, Flow::Copy);
  link(address, written, Flow::Compute);
  underControl(origin, written);
  accesses_.push_back(
      {origin.statement, variableOf(address), extent, Use::Write, written, addNote(note)});
}

void Builder::copyBytes(const Origin& reader, Vertex from, const Origin& writer, Vertex to,
                        int64_t size, const Note& note) {
  constexpr int64_t maxPieces = 16;
  int64_t piece = size;
  for (const int64_t width : {8, 4})
    if (size % width == 0 && size / width <= maxPieces) piece = width;
  for (int64_t offset = 0; offset < size; offset += piece)
    write(writer, to, {offset, piece}, read(reader, from, {offset, piece}), note);
}

ObjectId Builder::objectOfLocal(ir::FunctionId function, ir::LocalId local) {
  ObjectId& object = flows.functions[function].localObjects[local];
  if (object == none)
    object = flows.memory.add(
        {Object::Local, function, local, program.functions[function].locals[local].size});
  return object;
}

ObjectId Builder::objectOfFunction(ir::FunctionId function) {
  ObjectId& object = functionObjects_[function];
  if (object == none) object = flows.memory.add({Object::Function, function});
  return object;
}

/// Accesses with equal targets and extents share their edges to the cells, which would otherwise
/// number accesses times cells.
struct Builder::Region {
  Vertex read = none;
  Vertex written = none;
  std::vector<CellId> writtenCells;
};

std::vector<CellId> Builder::cellsOf(const SparseSet& targets, Extent extent, Use use) {
  SparseSet cells;
  targets.forEach([&](TargetId target) {
    if (const CellId cell = flows.memory.cellAt(target, extent, use); cell != none)
      cells.insert(cell);
  });
  std::vector<CellId> list;
  cells.forEach([&](CellId cell) { list.push_back(cell); });
  return list;
}

std::vector<Builder::Region> Builder::joinAccesses() {
  using Key = std::tuple<const SparseSet*, int64_t, int64_t>;
  const auto hash = [](const Key& key) {
    return std::get<0>(key)->hash() + std::get<1>(key) * 31 + std::get<2>(key);
  };
  const auto equal = [](const Key& left, const Key& right) {
    return std::get<1>(left) == std::get<1>(right) && std::get<2>(left) == std::get<2>(right) &&
           *std::get<0>(left) == *std::get<0>(right);
  };
  std::unordered_map<Key, RegionId, decltype(hash), decltype(equal)> ids;
  std::vector<Region> regions;
  for (const Access& access : accesses_) {
    const SparseSet& targets = pointsTo.targetsOf(access.address);
    const auto [entry, isNew] =
        ids.try_emplace({&targets, access.extent.offset, access.extent.length}, regions.size());
    if (isNew) {
      regions.push_back({.read = addVertex()});
      flows.regions.push_back(cellsOf(targets, access.extent, Use::Read));
    }
    if (access.statement != none)
      flows.statements[access.statement].regions.push_back(entry->second);
    Region& region = regions[entry->second];
    if (access.use == Use::Read) {
      link(region.read, access.value, Flow::Copy);
      if (access.statement != none)
        addEdge(region.read, Flows::vertexOfStatement(access.statement),
                {Flow::Compute, access.note});
      continue;
    }
    if (region.written == none) {
      region.written = addVertex();
      region.writtenCells = cellsOf(targets, access.extent, Use::Write);
    }
    addEdge(access.value, region.written, {Flow::Copy, access.note});
    if (access.statement == none) continue;
    const Note stored = flows.notes[access.note];
    link(region.read, Flows::vertexOfStatement(access.statement), Flow::Overwrite,
         Note{Note::Overwritten, stored.function, stored.node});
  }
  return regions;
}

/// Between cells: an access through a pointer from outside may be one to any object that escaped.
std::vector<Edge> Builder::escapeEdges() {
  Memory& memory = flows.memory;
  std::vector<Edge> edges;
  for (ObjectId object = Memory::outside + 1; object < memory.objectCount(); ++object) {
    if (!memory.object(object).hasEscaped || memory.wholeCell(object, Use::Read) == none) continue;
    edges.emplace_back(memory.wholeCell(Memory::outside, Use::Write),
                       memory.wholeCell(object, Use::Write));
    edges.emplace_back(memory.wholeCell(object, Use::Read),
                       memory.wholeCell(Memory::outside, Use::Read));
  }
  return edges;
}

void Builder::finish(uint64_t pointerBudget, const std::function<void()>& poll) {
  pointsTo.solve(pointerBudget, poll);
  const std::vector<Region> regions = joinAccesses();
  const std::vector<Edge> escapes = escapeEdges();

  flows.firstCell = addVertices(flows.memory.cellCount());
  for (const std::vector<Edge>* cellEdges : {&flows.memory.overlaps(), &escapes})
    for (const auto& [from, to] : *cellEdges)
      link(flows.vertexOfCell(from), flows.vertexOfCell(to), Flow::Copy);
  for (RegionId id = 0; id < regions.size(); ++id) {
    for (const CellId cell : flows.regions[id])
      link(flows.vertexOfCell(cell), regions[id].read, Flow::Copy);
    for (const CellId cell : regions[id].writtenCells)
      link(regions[id].written, flows.vertexOfCell(cell), Flow::Copy);
  }

  flows.mayHoldPointer.reserve(variables_.size());
  for (const Variable variable : variables_)
    flows.mayHoldPointer.push_back(variable == none || !pointsTo.targetsOf(variable).empty());
  const auto sortUnique = [](auto& list) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  };
  for (StatementFacts& facts : flows.statements)
    sortUnique(facts.callees), sortUnique(facts.regions);
}

} // namespace breakpath::taint::flow
