// The few operations that nodes and calls are described with. Each one gives the points-to solver
// its rule and the flow graph its edge, so the two cannot disagree about what a node does.
#pragma once

#include "taint/flow/flows.h"
#include "taint/pointers/points_to.h"

namespace breakpath::taint::flow {

/// Where something happens.
struct Origin {
  /// `none` for what no statement does, such as filling a new frame.
  ir::StatementId statement = none;
  ir::FunctionId function = none;
  ir::NodeId node = none;
  /// Reached if input decides whether this happens.
  Vertex control = none;

  Origin unowned() const { return {none, function, node, control}; }
  Note note(Note::Kind kind, uint32_t subject = none, uint32_t parameter = none) const {
    return {kind, function, node, subject, parameter};
  }
};

class Builder {
public:
  /// Both must outlive this.
  Builder(const ir::Program& program, Flows& flows);

  const ir::Program& program;
  Flows& flows;
  PointsTo pointsTo;

  Vertex addVertex(ir::StatementId owner = none) { return addVertices(1, owner); }
  Vertex addVertices(uint32_t count, ir::StatementId owner = none);
  /// A vertex that never holds a pointer.
  Vertex addNumber(ir::StatementId owner = none);

  Variable variableOf(Vertex vertex);
  /// Gives `vertex` its only source of pointers. Afterwards nothing may be assigned to it.
  void define(Vertex vertex, Variable variable);
  void link(Vertex from, Vertex to, Flow::Kind kind, const std::optional<Note>& note = {});
  /// `to` may have the value of `from`, among others.
  void assign(Vertex from, Vertex to, const std::optional<Note>& note = {});
  /// Whether `vertex` gets its value depends on the decisions that lead to `origin`.
  void underControl(const Origin& origin, Vertex vertex);
  void markUse(const Origin& origin, Vertex value);
  void markUnproven(const Origin& origin, Vertex address);

  Vertex addressOf(ObjectId object);
  Vertex moved(Vertex pointer, Move move);
  Vertex read(const Origin& origin, Vertex address, Extent extent);
  void write(const Origin& origin, Vertex address, Extent extent, Vertex value, const Note& note);
  /// Small copies keep the members apart.
  void copyBytes(const Origin& reader, Vertex from, const Origin& writer, Vertex to, int64_t size,
                 const Note& note);

  ObjectId objectOfLocal(ir::FunctionId function, ir::LocalId local);
  ObjectId objectOfFunction(ir::FunctionId function);

  /// Solves the pointers, and joins each access to the cells that it may touch.
  void finish(uint64_t pointerBudget, const std::function<void()>& poll);

private:
  struct Access {
    ir::StatementId statement;
    Variable address;
    Extent extent;
    Use use;
    Vertex value;
    uint32_t note;
  };
  struct Region;

  uint32_t addNote(const Note& note);
  void addEdge(Vertex from, Vertex to, Flow flow);
  std::vector<Region> joinAccesses();
  std::vector<CellId> cellsOf(const SparseSet& targets, Extent extent, Use use);
  std::vector<Edge> escapeEdges();

  /// By vertex.
  std::vector<Variable> variables_;
  std::vector<Access> accesses_;
  std::vector<Vertex> addresses_;
  std::vector<ObjectId> functionObjects_;
};

} // namespace breakpath::taint::flow
