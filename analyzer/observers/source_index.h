// The user's own sources as coverage and the tree name them: numbered files, and decisions in their
// own words.
#pragma once

#include "frontend/program.h"
#include "suite/source_text.h"

#include <map>
#include <span>

namespace breakpath::analyzer {

class SourceIndex {
public:
  using Labels = std::span<const ir::Switch::Case>;

  explicit SourceIndex(const ir::Program& program);

  /// The files that hold statements of the user's. Their positions here are their numbers.
  const std::vector<ir::FileId>& ownFiles() const { return ownFiles_; }
  /// `none` unless it is one of those.
  uint32_t numberOf(ir::FileId file) const { return file == ir::none ? file : numbers_[file]; }
  uint32_t numberOf(const std::string& path) const {
    const auto file = std::ranges::find(
        ownFiles_, path, [&](ir::FileId id) -> auto& { return program_.files[id].path; });
    return file == ownFiles_.end() ? ir::none : numberOf(*file);
  }
  const std::optional<suite::SourceText>& textOf(ir::FileId file);

  /// What a Branch asks, or a Switch about some of its labels. Such as "`row < 1`".
  std::string questionAt(const ir::Function& function, ir::NodeId node, Labels labels);

  struct Condition {
    /// Such as "`!done`".
    std::string text;
    /// It is true where the Branch takes its false side.
    bool isNegated = false;
  };
  /// The condition of a Branch as it is written. The Branch itself asks about what follows a `!`.
  Condition conditionAt(const ir::Function& function, ir::NodeId node);

private:
  /// On one line, and cut short if it is long.
  std::string textAt(const ir::Place& place);

  const ir::Program& program_;
  std::vector<ir::FileId> ownFiles_;
  std::vector<uint32_t> numbers_;
  std::map<ir::FileId, std::optional<suite::SourceText>> texts_;
};

/// Such as "'a'" or "1 ... 9".
std::string nameOfLabel(const ir::Function& function, const ir::Node& node,
                        const ir::Switch::Case& label);

} // namespace breakpath::analyzer
