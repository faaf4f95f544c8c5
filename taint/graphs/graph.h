// The graph algorithms of the static pass, on plain lists of edges. Boost.Graph stays behind this
// header.
#pragma once

#include "frontend/program.h"

#include <functional>
#include <utility>
#include <vector>

namespace breakpath::taint::flow {

using ir::none;
using Vertex = uint32_t;
/// From `first` to `second`.
using Edge = std::pair<Vertex, Vertex>;

/// The strongly connected component of each vertex. No edge leads to a higher number.
std::vector<uint32_t> strongComponents(uint32_t vertexCount, const std::vector<Edge>& edges);

/// `none` for the root, from which every vertex must be reachable.
std::vector<Vertex> immediateDominators(uint32_t vertexCount, const std::vector<Edge>& edges,
                                        Vertex root);

/// The shortest paths from one vertex.
struct SearchTree {
  /// The index of the edge by which each vertex was found; `none` for the root and the unreached.
  std::vector<uint32_t> foundBy;
  /// The vertices that were reached, nearest first, without the root.
  std::vector<Vertex> order;

  bool reaches(Vertex vertex) const { return foundBy[vertex] != none; }
};

enum class Direction : uint8_t { Forward, Backward };

/// Searches breadth-first along the edges whose index `follows` accepts.
SearchTree search(uint32_t vertexCount, const std::vector<Edge>& edges, Vertex root,
                  Direction direction, const std::function<bool(uint32_t)>& follows);

} // namespace breakpath::taint::flow
