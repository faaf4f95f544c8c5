#include "taint/analysis.h"

#include "taint/flow/breakpoints.h"
#include "taint/flow/explain.h"

#include <algorithm>
#include <future>
#include <map>

namespace breakpath::taint {

using namespace flow;

namespace {

SearchTree reachOfInput(const Flows& flows, Flow::Kind ignored) {
  return search(flows.vertexCount(), flows.edges, Flows::input, Direction::Forward,
                [&](uint32_t edge) { return flows.labels[edge].kind != ignored; });
}

SearchTree sourcesOfUnprovenAddresses(const Flows& flows) {
  return search(flows.vertexCount(), flows.edges, Flows::unproven, Direction::Backward,
                [&](uint32_t edge) {
                  const auto [from, to] = flows.edges[edge];
                  return flows.labels[edge].kind == Flow::Copy &&
                         (flows.mayHoldPointer[from] || to == Flows::unproven);
                });
}

struct Reach {
  explicit Reach(const Flows& flows) {
    // Each search waits mostly for memory, and takes 0.1 s in a large program.
    auto other = std::async(std::launch::async,
                            [&] { pathDependence = reachOfInput(flows, Flow::Overwrite); });
    input = reachOfInput(flows, Flow::Control);
    pointers = sourcesOfUnprovenAddresses(flows);
    other.get();
  }

  SearchTree input, pathDependence, pointers;
};

} // namespace

struct Analysis::Results {
  const ir::Program& program;
  const Flows flows;
  const Reach reach;
  const Breakpoints breakpoints;

  /// By statement: its value that is nearest to an unproven access.
  std::vector<Vertex> pointerVertices;
  std::vector<Site> sites;
  /// For statements that call unknown code: their own callees, and those with all that escaped.
  std::map<std::vector<ir::FunctionId>, std::vector<ir::FunctionId>> withCallbacks;

  Results(const ir::Program& program, const AnalysisOptions& options)
      : program(program), flows(findFlows(program, options)), reach(flows),
        breakpoints(program, flows, reach.input), pointerVertices(program.statements.size(), none) {
    for (const Vertex vertex : reach.pointers.order) {
      const ir::StatementId owner = flows.owners[vertex];
      if (owner != none && pointerVertices[owner] == none) pointerVertices[owner] = vertex;
    }
    for (ir::StatementId statement{}; statement < program.statements.size(); ++statement)
      if (const auto reason = reasonOf(statement)) sites.push_back({statement, *reason});
    addCallbacks();
  }

  std::optional<Site::Reason> reasonOf(ir::StatementId statement) const {
    const Vertex vertex = Flows::vertexOfStatement(statement);
    if (reach.input.reaches(vertex)) return Site::Input;
    if (reach.pathDependence.reaches(vertex)) return Site::PathDependent;
    if (flows.statements[statement].unprovenAccess != none) return Site::Access;
    if (pointerVertices[statement] != none) return Site::Pointer;
    return std::nullopt;
  }

  void addCallbacks() {
    std::vector<ir::FunctionId> escaped;
    for (ir::FunctionId function{}; function < flows.functions.size(); ++function)
      if (flows.functions[function].hasEscaped) escaped.push_back(function);
    for (const StatementFacts& facts : flows.statements) {
      if (!facts.callsUnknown) continue;
      const auto [entry, isNew] = withCallbacks.try_emplace(facts.callees);
      if (isNew) std::ranges::set_union(facts.callees, escaped, std::back_inserter(entry->second));
    }
  }

  std::vector<Site::Step> chain(const SearchTree& tree, Direction direction, Vertex end) const {
    return describe(program, flows, pathTo(flows, tree, direction, end));
  }
};

Analysis::Analysis(const ir::Program& program, const AnalysisOptions& options)
    : results_(std::make_unique<Results>(program, options)) {}

Analysis::~Analysis() = default;

const std::vector<Site>& Analysis::sites() const { return results_->sites; }

std::optional<Site::Reason> Analysis::reasonOf(ir::StatementId statement) const {
  return results_->reasonOf(statement);
}

std::vector<Site::Step> Analysis::explain(const Site& site) const {
  const Results& results = *results_;
  const Vertex statement = Flows::vertexOfStatement(site.statement);
  switch (site.reason) {
  case Site::Input: return results.chain(results.reach.input, Direction::Forward, statement);
  case Site::PathDependent:
    return results.chain(results.reach.pathDependence, Direction::Forward, statement);
  case Site::Access:
    return describe(results.program, results.flows,
                    {results.flows.statements[site.statement].unprovenAccess});
  case Site::Pointer: break;
  }
  std::vector<Site::Step> steps = results.chain(results.reach.pointers, Direction::Backward,
                                                results.pointerVertices[site.statement]);
  std::ranges::reverse(steps);
  steps.push_back(
      {results.program.statements[site.statement].place, "the pointer comes from here"});
  return steps;
}

bool Analysis::mayHoldInput(ir::FunctionId function, ir::NodeId node) const {
  return results_->reach.input.reaches(results_->flows.functions[function].firstVertex + node);
}

bool Analysis::hasUnprovenAccess(ir::StatementId statement) const {
  return results_->flows.statements[statement].unprovenAccess != none;
}

const std::vector<ir::FunctionId>& Analysis::calleesOf(ir::StatementId statement) const {
  const StatementFacts& facts = results_->flows.statements[statement];
  return facts.callsUnknown ? results_->withCallbacks.at(facts.callees) : facts.callees;
}

bool Analysis::mayBeCalledFromOutside(ir::FunctionId function) const {
  const FunctionFacts& facts = results_->flows.functions[function];
  const ir::Function& definition = results_->program.functions[function];
  return facts.hasEscaped || facts.isCallback || definition.runsAtStart || definition.runsAtExit;
}

std::vector<bool> Analysis::breakpointsFor(const SymbolicMemory& memory) const {
  return results_->breakpoints.select(memory);
}

} // namespace breakpath::taint
