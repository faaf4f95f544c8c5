// Comparisons as a graph whose vertices are the compared terms, whatever those are made of.
// Signed and unsigned order do not mix, so a graph has one of them and ignores the other.
#pragma once

#include "solver/expr.h"

#include <optional>
#include <vector>

namespace breakpath::solver {

class OrderGraph {
public:
  /// `less` is ULess or SLess. Conditions past the 128th term are ignored.
  void build(std::span<const Expr> conditions, Op less);
  bool isContradictory();

  std::span<const Expr> terms() const { return terms_; }
  /// Changes `values`, one for each term, as little as it easily can to fit the graph, which must
  /// have been found free of contradiction. False if it found no room.
  bool fit(std::span<Bits> values) const;

private:
  enum class Relation : uint8_t { Below, AtMost, Differs };
  struct Edge {
    uint8_t from;
    uint8_t to;
    Relation relation;
  };
  /// A set of vertices.
  using Mask = Bits;
  struct Vertex {
    /// With the sign bit flipped under SLess, so that the order is the unsigned one.
    Interval bounds;
    /// Those that are at least as great, itself included; and those that an edge makes greater.
    Mask reaches = 0;
    Mask justBelow = 0;
    Mask differs = 0;
  };

  void add(Expr condition);
  std::optional<uint8_t> vertexOf(Expr term);
  Bits biasOf(size_t vertex) const;
  bool reaches(size_t from, size_t to) const { return (vertices_[from].reaches >> to & 1) != 0; }
  bool hasCycle();
  bool tightenUpperBounds();
  std::optional<Bits> choose(Mask group, Mask placed, std::span<const Bits> values) const;

  Op less_ = Op::ULess;
  std::vector<Expr> terms_;
  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
  /// Sets of vertices that must be equal, the least first.
  std::vector<Mask> groups_;
};

} // namespace breakpath::solver
