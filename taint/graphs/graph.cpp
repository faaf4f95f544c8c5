#include "taint/graphs/graph.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>

namespace breakpath::taint::flow {
namespace {

template <typename EdgeLabel = boost::no_property>
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, EdgeLabel,
                                                 boost::no_property, Vertex, uint32_t>;

struct EdgeIndex {
  uint32_t value;
};
using IndexedGraph = Graph<EdgeIndex>;

template <typename Value>
auto byVertex(std::vector<Value>& values) {
  return boost::make_iterator_property_map(values.begin(),
                                           boost::typed_identity_property_map<Value>());
}

struct TreeRecorder : boost::default_bfs_visitor {
  SearchTree* tree;

  void tree_edge(IndexedGraph::edge_descriptor edge, const IndexedGraph& graph) const {
    const Vertex found = boost::target(edge, graph);
    tree->foundBy[found] = graph[edge].value;
    tree->order.push_back(found);
  }
};

} // namespace

std::vector<uint32_t> strongComponents(uint32_t vertexCount, const std::vector<Edge>& edges) {
  const Graph<> graph(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
                      vertexCount);
  std::vector<uint32_t> components(vertexCount);
  boost::strong_components(graph, byVertex(components));
  return components;
}

std::vector<Vertex> immediateDominators(uint32_t vertexCount, const std::vector<Edge>& edges,
                                        Vertex root) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> graph(
      edges.begin(), edges.end(), vertexCount);
  std::vector<size_t> dominators(vertexCount, Vertex(none));
  boost::lengauer_tarjan_dominator_tree(graph, root, byVertex(dominators));
  return {dominators.begin(), dominators.end()};
}

SearchTree search(uint32_t vertexCount, const std::vector<Edge>& edges, Vertex root,
                  Direction direction, const std::function<bool(uint32_t)>& follows) {
  std::vector<Edge> followed;
  std::vector<EdgeIndex> indexes;
  followed.reserve(edges.size());
  indexes.reserve(edges.size());
  for (uint32_t index = 0; index < edges.size(); ++index) {
    if (!follows(index)) continue;
    const auto [from, to] = edges[index];
    followed.push_back(direction == Direction::Forward ? Edge(from, to) : Edge(to, from));
    indexes.push_back({index});
  }
  const IndexedGraph graph(boost::edges_are_unsorted_multi_pass, followed.begin(), followed.end(),
                           indexes.begin(), vertexCount);
  SearchTree tree{.foundBy = std::vector<uint32_t>(vertexCount, none)};
  boost::breadth_first_search(graph, root, boost::visitor(TreeRecorder{{}, &tree}));
  return tree;
}

} // namespace breakpath::taint::flow
