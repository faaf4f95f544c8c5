// How values cross between functions: into those with source, and to and from the outside, which
// is all code that has neither source nor a known effect. The call graph grows here while the
// points-to solver runs.
#pragma once

#include "taint/flow/call_site.h"

#include <set>

namespace breakpath::taint::flow {

class Calls {
public:
  /// What callers see of a function with source.
  struct Entrance {
    /// Reached if input decides whether it is called.
    Vertex control = none;
    Vertex result = none;
    /// The addresses of its unnamed arguments and of an aggregate result, if it has those.
    Vertex arguments = none;
    Vertex resultAddress = none;
    /// For each parameter its value, or the address of an aggregate.
    std::vector<Vertex> parameters;
  };

  /// Both must outlive this, and this must last until the builder has finished.
  Calls(Builder& builder, const AnalysisOptions& options);

  const Entrance& entranceOf(ir::FunctionId function) const { return entrances_[function]; }
  void add(CallSite site);

private:
  Entrance makeEntrance(ir::FunctionId id);
  void openToOutside();
  void escape(ObjectId object);
  bool isInputFunction(ir::FunctionId function) const { return isInputFunction_[function]; }
  bool readsInput(ir::FunctionId function) const;

  void connect(const CallSite& site, ir::FunctionId callee);
  void callSource(const CallSite& site, ir::FunctionId callee);
  void pass(const CallSite& site, ir::FunctionId callee, uint32_t position);
  void callUnknown(const CallSite& site, ir::FunctionId callee);
  /// Code without source calls `callee` with `given` for each argument. Returns its result.
  Vertex callBack(const Origin& origin, ir::FunctionId callee, Vertex given, const Note& note);
  void giveResult(const CallSite& site, Vertex value, const Note& note);
  Vertex valueOf(const CallSite& site, const CallSite::Argument& argument);
  /// Where all that a function without source learns comes together.
  Vertex startLibraryCall(const CallSite& site, ir::FunctionId callee);

  // In library.cpp
  struct LibraryCall;
  void callLibrary(const CallSite& site, ir::FunctionId callee, const LibraryEffect& effect);
  void readArguments(LibraryCall& call);
  void keepPointer(LibraryCall& call);
  void readVaList(const LibraryCall& call, Vertex list);
  void findResultPointers(LibraryCall& call);
  void writeArguments(const LibraryCall& call);
  void watchForCallbacks(const LibraryCall& call);

  Builder& builder_;
  const ir::Program& program_;
  const AnalysisOptions& options_;
  std::vector<Entrance> entrances_;
  std::vector<std::optional<LibraryEffect>> effects_;
  std::vector<bool> isInputFunction_;
  bool hasVariadicSource_ = false;

  /// A deque, as watchers refer to its elements.
  std::deque<CallSite> sites_;
  /// What watchers have handled, by a vertex of the call. `none` stands for a pointer from outside.
  std::set<std::pair<Vertex, ir::FunctionId>> connected_;
  std::set<std::pair<Vertex, ir::FunctionId>> calledBack_;
  std::set<std::pair<Vertex, ObjectId>> listsRead_;
  /// The pointers that a function may keep between calls.
  struct Kept {
    Vertex any = none;
    std::vector<Vertex> waiting;
  };
  std::vector<Kept> kept_;

  Vertex outside_;
  Origin fromOutside_;
  /// All that the outside knows.
  Vertex outsideValue_;
  /// What `longjmp` hands to `setjmp`.
  Vertex jumpValue_;
};

} // namespace breakpath::taint::flow
