// The static pass: which statements may input reach, and why?
//
// It works on the whole program and on all paths at once, so its answers are "may". The interpreter
// relies on that: a statement that is not named here runs natively, unwatched.
#pragma once

#include "frontend/program.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::taint {

/// What a library function does with data. Arguments are counted from zero. Beyond what is said
/// here, it reads its arguments and what they point to, and its result and what it writes depend on
/// those.
struct LibraryEffect {
  /// Its result, and what it writes, are input.
  bool readsInput = false;
  /// It writes through this argument, and with `writesRest` through all later ones too.
  int writes = -1;
  bool writesRest = false;
  /// What it writes may be pointers that were behind this argument. With `allocates`, they go to
  /// the new block.
  int copiesFrom = -1;
  /// Its result, or a pointer that it writes, points into this argument.
  int pointsInto = -1;
  /// Its result is a new heap block.
  bool allocates = false;
  /// It must never run unwatched, as `longjmp`.
  bool alwaysStops = false;
  /// It touches at most this argument's value in bytes behind each pointer, and does not read what
  /// it writes over, as `memcpy`. Optional: it keeps the members of a struct apart.
  int byteCount = -1;
};

struct AnalysisOptions {
  /// By link name. A function that has neither an effect nor source may read, write, keep and call
  /// all that it can reach.
  std::function<std::optional<LibraryEffect>(const std::string&)> effectOf;
  /// Functions whose result is input. Their bodies are not run.
  std::vector<std::string> inputFunctions;
  /// The binary has code of its own without source, which can touch and call every global and
  /// function that is not static.
  bool outsideReachesGlobals = false;
  /// What `main`'s arguments point to may be input.
  bool argumentsAreInput = false;
  /// The steps after which the points-to analysis gives up precision for speed. By default they
  /// grow with the program.
  std::optional<uint64_t> pointerBudget;
  /// Called again and again. It may throw, to end the analysis.
  std::function<void()> poll = [] {};
};

struct Site {
  enum Reason : uint8_t {
    /// It may read input, use a value computed from input, or overwrite one.
    Input,
    /// It uses a value that holds no input but may differ from path to path.
    PathDependent,
    /// It makes an access that is not provably in bounds.
    Access,
    /// It derives or copies a pointer, or allocates a block, that can reach such an access.
    Pointer,
  };
  struct Step {
    ir::Place place;
    /// Such as "`seat` is assigned".
    std::string what;
  };

  ir::StatementId statement = ir::none;
  /// The first that applies.
  Reason reason = Input;
};

/// Where bytes that depend on input lie at one moment of one path.
struct SymbolicMemory {
  std::vector<std::pair<ir::FunctionId, ir::LocalId>> locals;
  std::vector<ir::GlobalId> globals;
  /// In any heap or `alloca` block.
  bool blocks = false;
  /// In memory that no source declares, such as `errno`.
  bool foreign = false;
  /// Leaves out the statements that need a breakpoint whatever is symbolic.
  bool isOnlyConcern = false;
  auto operator<=>(const SymbolicMemory&) const = default;
};

class Analysis {
public:
  /// `program` must outlive this.
  Analysis(const ir::Program& program, const AnalysisOptions& options);
  ~Analysis();

  /// In the order of their statements.
  const std::vector<Site>& sites() const;
  std::optional<Site::Reason> reasonOf(ir::StatementId statement) const;
  /// A shortest chain from the input, or from the unproven access, to this site.
  std::vector<Site::Step> explain(const Site& site) const;

  /// May this node's result hold input?
  bool mayHoldInput(ir::FunctionId function, ir::NodeId node) const;
  /// Does this statement itself make an access that is not provably in bounds?
  bool hasUnprovenAccess(ir::StatementId statement) const;
  /// The functions that this statement may call, by name, by pointer, or back from a library.
  /// Those without source are included; what the callees call in turn is not.
  const std::vector<ir::FunctionId>& calleesOf(ir::StatementId statement) const;
  /// May code without source call this function? True of callbacks, constructors and destructors.
  /// The one call that starts `main` does not count.
  bool mayBeCalledFromOutside(ir::FunctionId function) const;

  /// For each statement, whether it needs a breakpoint while `memory` is what is symbolic:
  /// - it may read or write that memory, itself or through a function without source;
  /// - it calls a function that reads input or always stops;
  /// - it ends the life of that memory, by leaving its scope or function;
  /// - it makes a stack block or a compound literal that an Input site may access;
  /// - or it calls, at any depth, a function that needs a breakpoint, and either is an Input site
  ///   itself or that function is variadic. The interpreter cannot take over in mid-statement, so
  ///   it has to be there before the call.
  ///
  /// Takes time linear in the size of the program.
  std::vector<bool> breakpointsFor(const SymbolicMemory& memory) const;

private:
  struct Results;
  std::unique_ptr<Results> results_;
};

} // namespace breakpath::taint
