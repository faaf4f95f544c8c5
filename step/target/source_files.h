// The text of the user's sources, read once.
#pragma once

#include "frontend/program.h"
#include "suite/source_text.h"

#include <map>
#include <optional>

namespace breakpath::step {

class SourceFiles {
public:
  explicit SourceFiles(const ir::Program& program) : program_(program) {}

  /// Without its folder.
  std::string nameOf(ir::FileId file) const;
  /// "file.c:12"
  std::string nameOf(const ir::Place& place) const;
  /// By the end of its path. Throws CommandError if no file of the user's, or several, go by it.
  ir::FileId find(const std::string& name) const;

  /// Empty if it cannot be read.
  const suite::SourceText& textOf(ir::FileId file);
  /// With its number in front.
  std::string numberedLine(ir::FileId file, uint32_t line, char mark = ' ');
  /// On one line, and cut if it is long.
  std::string excerpt(const ir::Place& place);

  /// What a macro without parameters stands for, if the user's files define it just once and under
  /// no condition. Debug info rarely has macros.
  std::optional<std::string> macro(const std::string& name);

private:
  void readMacros(ir::FileId file);

  const ir::Program& program_;
  std::map<ir::FileId, suite::SourceText> texts_;
  std::optional<std::map<std::string, std::optional<std::string>>> macros_;
};

} // namespace breakpath::step
