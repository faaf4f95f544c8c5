// Where compilers, and the versions of one, differ on the same source. Clang 19 parses everything,
// so the parser is set up to read a unit as its own compiler did, and the lowering makes the
// choices that this compiler made. No other file of the front end asks which compiler it was.
#pragma once

#include "frontend/parse.h"

#include <string>
#include <utility>
#include <vector>

namespace breakpath::frontend {

struct CompilerProfile {
  using Macros = std::vector<std::pair<std::string, std::string>>;

  /// `version` is as in "14.2.0". Without one, it is GCC 12 or Clang 19.
  CompilerProfile(Compiler compiler, const std::string& version, bool isCpp);

  // Parsing

  /// For Clang's driver, before the unit's own flags: the default standard, the mangling of names,
  /// and the version of libstdc++.
  std::vector<std::string> flags;
  /// To try in turn on a unit that names no standard and does not parse by the default one.
  std::vector<std::string> otherStandards;
  /// What tells the compiler and its version. An empty text means that the macro is not defined.
  Macros identity;
  /// Types that are built in, but that Clang knows by another name.
  Macros typeNames;

  // The order of evaluation

  bool evaluatesLastArgumentFirst = false;
  /// In `n + pointer` and `n[pointer]`.
  bool evaluatesPointerFirst = false;
  /// `a + (b, c)` is `(b, a + c)`, `variable + f()` is `f() + variable`, and `-a + b` is `b - a`.
  bool reordersOperands = false;
  /// The target of `=` is found just before the right side's last step, if that is a call or load.
  bool interleavesAssignment = false;
  /// The target of `=` is found before the right side if it is a struct.
  bool findsStructTargetFirst = false;
  /// The target of `+=` and its kin is found before a right side that has no side effects.
  bool findsCompoundTargetFirst = false;
  /// A scalar is initialised before the temporaries of its initializer are destroyed.
  bool storesBeforeCleanups = false;

  // Values

  /// See lowering/gcc_folding.h.
  bool foldsSignedOverflow = false;
  /// It computes with a bit-field that is wider than `int` at the field's own width.
  bool keepsBitFieldWidth = false;
  /// `__PRETTY_FUNCTION__` is the same as `__func__`.
  bool hasPlainPrettyFunction = false;

  // The code of C++

  /// One function initialises all the static variables of a unit.
  bool initializesStaticsTogether = false;
  /// The destructor of a whole object has a copy of that for a base, instead of calling it.
  bool copiesBaseDestructor = false;
  /// Which named results are made in place.
  enum class Elision : uint8_t {
    Any,
    /// One in the outermost block that every `return` names.
    Outermost,
    /// That of the first `return`, if every `return` in its scope names it.
    First,
  } elision = Elision::Any;
  /// `new[]` throws by itself if its size overflows, instead of asking for too much.
  bool throwsOnArrayOverflow = false;
  /// The numbers of lambdas in symbols are not those that Clang gives them.
  bool numbersLambdasDifferently = false;
};

} // namespace breakpath::frontend
