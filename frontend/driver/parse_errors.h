// The errors of one parse, sorted by whether the unit can do without the code that has them.
//
//   int sum(int n) { int twice(int x) { return 2 * x; } return twice(n); }
//
// Clang lacks this extension of GCC's, but the error lies within one body, and the rest of the unit
// means the same without it. An error outside any body is no such case. Nor is an undeclared name
// of the user's: it points to a missing -D or -I, which casts doubt on the whole unit.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <map>
#include <string>

namespace clang {
class FunctionDecl;
class Sema;
} // namespace clang

namespace breakpath::frontend {

/// Names a definition, or the template that it is made from, alike in each parse of a unit.
std::string keyOfBody(const clang::FunctionDecl& function);

/// Why each cannot be read, by its key.
using FaultyBodies = std::map<std::string, std::string>;

class ParseErrors : public clang::DiagnosticConsumer {
public:
  /// `parser` tells which function an error lies in. Null once it is done.
  void watch(clang::Sema* parser) { parser_ = parser; }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  /// The first few, each on a new line.
  const std::string& text() const { return text_; }
  const FaultyBodies& faultyBodies() const { return faultyBodies_; }
  bool areAllInBodies() const { return areAllInBodies_; }

private:
  clang::Sema* parser_ = nullptr;
  std::string text_;
  FaultyBodies faultyBodies_;
  bool areAllInBodies_ = true;
};

} // namespace breakpath::frontend
