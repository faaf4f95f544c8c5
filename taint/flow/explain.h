// From a path in the flow graph to a few sentences about the source.
#pragma once

#include "taint/flow/flows.h"

namespace breakpath::taint::flow {

/// The indexes of the edges between the root of `tree` and `vertex`, in the order that values flow.
std::vector<uint32_t> pathTo(const Flows& flows, const SearchTree& tree, Direction direction,
                             Vertex vertex);

/// A step for each edge of `path` that has something to tell.
std::vector<Site::Step> describe(const ir::Program& program, const Flows& flows,
                                 const std::vector<uint32_t>& path);

} // namespace breakpath::taint::flow
