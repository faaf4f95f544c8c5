// What a name means in a frame.
#pragma once

#include "analyzer/step/debug_types.h"
#include "analyzer/step/source_files.h"
#include "analyzer/step/stage.h"
#include "analyzer/step/syntax.h"

namespace breakpath::step {

struct Variable {
  std::string name;
  /// One of the two.
  ir::LocalId local = ir::none;
  ir::GlobalId global = ir::none;
  bool isParameter = false;
};

class Symbols {
public:
  Symbols(Stage& stage, SourceFiles& text)
      : debug(stage.engine.process.modules(), types), stage_(stage), text_(text) {}

  /// Those in scope: its parameters, locals and static locals, in the order of their declarations.
  std::vector<Variable> variablesOf(const interp::Frame& frame) const;
  /// One of those, or a global.
  std::optional<Variable> find(const interp::Frame& frame, const std::string& name) const;
  /// These throw Mistake if the debug info does not have it.
  const Type& typeOf(const interp::Frame& frame, const Variable& variable);
  const Type& typeOf(const interp::Frame& frame, const TypeName& name);
  /// An address in the frame's function, or zero.
  static debugger::Address codeOf(const interp::Frame& frame);

  /// Throws Mistake.
  Syntax parse(const interp::Frame& frame, std::string_view text);
  /// Throws the Mistake for a name that means nothing.
  [[noreturn]] void refuse(const interp::Frame& frame, const std::string& name) const;

  Types types;
  DebugTypes debug;

private:
  Stage& stage_;
  SourceFiles& text_;
};

} // namespace breakpath::step
