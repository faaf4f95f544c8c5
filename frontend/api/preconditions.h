// A function's assertions on its arguments at its entry.
//
// They are taken from the uses of macros, and not from the AST, so that those which NDEBUG has
// turned off count too.
#pragma once

#include <clang/AST/Decl.h>

#include <map>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
}

namespace breakpath::frontend::api {

/// The uses of `assert` and of the macros that are named after it, in one unit.
class Assertions {
public:
  /// Forgets all, and notes those that the preprocessor meets from now on.
  void watch(clang::Preprocessor& preprocessor);

  bool holds(clang::SourceLocation location) const;
  /// As Function::preconditions has them.
  std::vector<std::string> atEntryOf(const clang::FunctionDecl& function) const;

private:
  class Watcher;
  struct Use {
    clang::SourceLocation end;
    std::string condition;
  };

  const Use* useAround(clang::SourceLocation location) const;

  const clang::SourceManager* sources_ = nullptr;
  std::map<clang::SourceLocation, Use> uses_;
};

} // namespace breakpath::frontend::api
