// The whole program as one graph, with an edge wherever one value may affect another. Pointers
// and calls are already resolved in it, so each question of the static pass is one search.
//
//   input -> fgets -> cell of `line` -> atoi -> store to `seat` -> load of `seat` -> statement
#pragma once

#include "taint/analysis.h"
#include "taint/pointers/memory.h"

namespace breakpath::taint::flow {

/// What happens along an edge, for explanations.
struct Note {
  enum Kind : uint8_t {
    // `subject` is the function that is called
    ReturnsInput,
    ReadsInput,
    LibraryResult,
    LibraryWrite,
    CallsBack,
    /// As its parameter `parameter`.
    Passed,
    /// To the local `subject`.
    Assigned,
    Stored,
    Returned,
    Decides,
    ArgumentsAreInput,
    Unproven,
    // The edges that end at a statement
    Used,
    Overwritten,
  };
  Kind kind = Used;
  ir::FunctionId function = none;
  ir::NodeId node = none;
  uint32_t subject = none;
  uint32_t parameter = none;
};

struct Flow {
  enum Kind : uint8_t {
    /// The value travels, and a pointer stays a pointer to the same object.
    Copy,
    /// The value helps to compute the other, or to choose its address.
    Compute,
    /// The value decides whether the other is made.
    Control,
    /// A statement writes over the value.
    Overwrite,
  };
  Kind kind = Copy;
  /// Into `Flows::notes`.
  uint32_t note = none;
};

using RegionId = uint32_t;

struct StatementFacts {
  /// In order, and without what code without source may call back.
  std::vector<ir::FunctionId> callees;
  /// What it may read or write, itself or through a function without source.
  std::vector<RegionId> regions;
  /// Calls a function without source, which may set `errno`.
  bool callsLibrary = false;
  /// Calls one that has no effect either, and so may call each function that escaped.
  bool callsUnknown = false;
  /// The edge from the address of one access that is not provably in bounds.
  uint32_t unprovenAccess = none;
};

struct FunctionFacts {
  /// The vertex of its node 0. Those of its other definitions follow.
  Vertex firstVertex = none;
  /// By local; `none` unless it is accessed through its address.
  std::vector<ObjectId> localObjects;
  bool hasEscaped = false;
  /// Was handed to a function with a LibraryEffect.
  bool isCallback = false;
  /// Reads input, or must never run unwatched.
  bool alwaysStops = false;
};

struct Flows {
  /// Where all input comes from.
  static constexpr Vertex input = 0;
  /// Where the address of each unproven access goes.
  static constexpr Vertex unproven = 1;
  static Vertex vertexOfStatement(ir::StatementId statement) { return 2 + statement; }
  Vertex vertexOfCell(CellId cell) const { return firstCell + cell; }
  uint32_t vertexCount() const { return owners.size(); }

  std::vector<Edge> edges;
  /// By edge.
  std::vector<Flow> labels;
  std::vector<Note> notes;
  /// By vertex: the statement that computes it, if any.
  std::vector<ir::StatementId> owners;
  std::vector<bool> mayHoldPointer;
  /// The last vertices stand for the cells.
  Vertex firstCell = none;

  Memory memory;
  std::vector<ObjectId> globalObjects;
  /// The read cells of each distinct access.
  std::vector<std::vector<CellId>> regions;
  std::vector<StatementFacts> statements;
  std::vector<FunctionFacts> functions;
  /// The statements that allocate a stack block or take the address of an unnamed local.
  std::vector<std::pair<ir::StatementId, ObjectId>> makers;
};

Flows findFlows(const ir::Program& program, const AnalysisOptions& options);

} // namespace breakpath::taint::flow
