// What a name means in a frame.
#pragma once

#include "debugger/binary/debug_types.h"
#include "step/syntax/syntax.h"
#include "step/target/debug_target.h"
#include "step/target/source_files.h"

namespace breakpath::step {

using debugger::Type;

struct Variable {
  std::string name;
  /// One of the two.
  ir::LocalId local = ir::none;
  ir::GlobalId global = ir::none;
  bool isParameter = false;
};

class Symbols {
public:
  Symbols(DebugTarget& debuggee, SourceFiles& text)
      : debug(debuggee.subject.process->modules(), types), debuggee_(debuggee), text_(text) {}

  /// Those in scope: its parameters, locals and static locals, in the order of their declarations.
  std::vector<Variable> variablesOf(const interp::Frame& frame) const;
  /// One of those, or a global.
  std::optional<Variable> find(const interp::Frame& frame, const std::string& name) const;
  /// These throw CommandError if the debug info does not have it.
  const Type& typeOf(const interp::Frame& frame, const Variable& variable);
  const Type& typeOf(const interp::Frame& frame, const TypeName& name);
  /// An address in the frame's function, or zero.
  static debugger::Address codeOf(const interp::Frame& frame);

  /// Throws CommandError.
  Syntax parse(const interp::Frame& frame, std::string_view text);
  /// Throws the CommandError for a name that means nothing.
  [[noreturn]] void refuse(const interp::Frame& frame, const std::string& name) const;

  debugger::Types types;
  debugger::DebugTypes debug;

private:
  DebugTarget& debuggee_;
  SourceFiles& text_;
};

} // namespace breakpath::step
