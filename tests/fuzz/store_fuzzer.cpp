// The input is the record that a store gives for a query. No record may make a wrong model pass.
#include "solver/query_cache.h"
#include "solver/solver.h"
#include "solver/stores/record.h"
#include "tests/fuzz/fuzzer.h"

using namespace breakpath;
using namespace breakpath::solver;
using namespace breakpath::testing;

namespace {

/// It knows a solution too, so that a record which is refused costs no call of Z3.
struct OneRecord final : QueryCache {
  const std::string* find(const std::string&) override { return &record; }
  void note(const std::string&, const std::string&) override {}
  const Model* suggest(std::span<const Expr>) override { return &solution; }

  std::string record;
  Model solution;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  OneRecord queryCache;
  queryCache.record = textOf(data, size);
  const Key key = keyFor("question", "text");
  require(unseal(key, seal(key, queryCache.record)) == queryCache.record);
  if (const auto value = unseal(key, queryCache.record))
    require(seal(key, *value) == queryCache.record);

  Context context;
  const Expr low = context.variable("low", 8);
  const Expr high = context.variable("high", 8);
  const Expr other = context.variable("other", 16);
  const Expr query =
      context.binary(Op::Equal, context.binary(Op::Xor, context.concat(high, low), other),
                     context.constant(5, 16));
  queryCache.solution.set(other.variable(), 5);
  const Cancellation never;
  Solver solver(context,
                {.layers = parseSolverLayers("canonization,store"), .queryCache = &queryCache},
                never);
  const Answer answer = solver.check({}, query, {});
  if (const auto* sat = std::get_if<Sat>(&answer)) require(Evaluator()(query, sat->model) != 0);
  return 0;
}
