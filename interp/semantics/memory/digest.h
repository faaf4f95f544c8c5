// A 128-bit hash of parts of a state, equal for two paths that agree in those parts.
//
// Frames and stack blocks are hashed by their place on the stack, not by their serial numbers,
// which tell how many calls came before.
#pragma once

#include "interp/semantics/context/execution_context.h"

#include <functional>

namespace breakpath::interp {

class Digest {
public:
  /// `rename`, if given, is applied to each expression.
  explicit Digest(const State& state, std::function<Expr(Expr)> rename = {})
      : state_(state), rename_(std::move(rename)) {}

  void add(uint64_t word) { words_.push_back(word); }
  void add(Expr expr);
  void add(ObjectId object);
  void add(const Value& value);
  void addMemory(uint64_t address, uint64_t size);
  /// Where each frame is and where its locals lie, and the little that paths keep outside memory.
  void addContext();
  /// How much input was taken. Results of input functions are all alike until they are taken, so
  /// their number is left out.
  void addInput();
  void addLibraryState() { add(state_.libraryState); }

  /// All that the rest of the path can depend on, but for its condition. False if that is more than
  /// `mostBytes`.
  bool addEverything(ExecutionContext& path, uint64_t mostBytes);

  Hash finish() const;

private:
  const State& state_;
  std::function<Expr(Expr)> rename_;
  boost::container::small_vector<uint64_t, 64> words_;
};

} // namespace breakpath::interp
