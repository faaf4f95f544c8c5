// Views of a lowered function that are short enough to compare with a string.
#pragma once

#include "tests/frontend/invariants.h"
#include "tests/frontend/parsed.h"
#include "tests/frontend/print.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <initializer_list>
#include <ostream>

namespace breakpath::test {

inline constexpr frontend::Compiler clang = frontend::Compiler::Clang;
inline constexpr frontend::Compiler gcc = frontend::Compiler::Gcc;

/// The function `f` of some source, whose invariants are checked.
class Lowered {
public:
  explicit Lowered(const std::string& source, frontend::Compiler compiler = clang,
                   const std::vector<std::string>& flags = {})
      : program(parsed(source, compiler, flags)), f(program.functions[functionId(program, "f")]) {
    for (const std::string& violation : violations(program)) FAIL_CHECK(violation);
  }
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  /// Counted from the entry, which is 0.
  const ir::Statement& statement(uint32_t number) const {
    return program.statements.at(f.firstStatement + number);
  }

  /// The nodes of a statement, less the one that starts it.
  std::string text(uint32_t number = 1) const {
    std::string all;
    for (ir::NodeId id = statement(number).begin + 1; id < statement(number).end; ++id)
      all += (all.empty() ? "" : "; ") + print(program, f, f.nodes[id]);
    return all;
  }

  std::vector<ir::Node> all(ir::Op op) const {
    std::vector<ir::Node> found;
    for (const ir::Node& node : f.nodes)
      if (node.op == op) found.push_back(node);
    return found;
  }
  size_t count(ir::Op op) const { return all(op).size(); }

  /// The functions that it calls and the globals that it names, in order.
  std::string mentions() const {
    std::string names;
    for (const ir::Node& node : f.nodes) {
      if (node.op == ir::Op::GlobalAddress) names += ' ' + program.globals[node.global].name;
      if (node.op == ir::Op::Call && f.calls[node.call].callee != ir::none)
        names += ' ' + program.functions[f.calls[node.call].callee].linkName;
    }
    return names.empty() ? names : names.substr(1);
  }

  const ir::Local& local(std::string_view name) const {
    const auto isNamed = [&](const ir::Local& each) { return each.name == name; };
    return f.locals.at(std::find_if(f.locals.begin(), f.locals.end(), isNamed) - f.locals.begin());
  }

  const ir::Program program;
  const ir::Function& f;
};

} // namespace breakpath::test
