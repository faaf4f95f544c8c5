#include "analyzer/reuse/impact.h"

#include <algorithm>

namespace breakpath::analyzer {

Impact::Impact(const interp::LoadedProgram& image, CodeHashes& hashes, const suite::Suite& earlier)
    : image_(image), hashes_(hashes), earlier_(earlier) {
  for (const auto& [key, before] : earlier.code.functions) {
    // If it is gone, whatever named it has changed.
    const ir::FunctionId function = hashes.functionWith(key);
    Move move{&before};
    if (function != ir::none) {
      const suite::CodeRecord::Function now = hashes.describe(function);
      if (now.hash != 0 && now.hash == before.hash && now.file == fileNow(before.file))
        move.firstLineNow = now.firstLine;
      else
        changed_.push_back(function);
    }
    if (before.file != ir::none) moves_.emplace(before.file, move);
  }
}

void Impact::addLostBranches(std::span<const interp::CoverageMarks* const> marks) {
  if (changed_.empty()) return;
  for (const auto& [key, before] : earlier_.code.functions) {
    const ir::FunctionId function = hashes_.functionWith(key);
    const auto isLost = [&](uint32_t way) {
      return std::ranges::none_of(
          marks, [&](const auto* each) { return CodeHashes::isTaken(way, function, *each); });
    };
    if (function != ir::none && std::ranges::any_of(before.ways, isLost))
      changed_.push_back(function);
  }
}

uint32_t Impact::fileNow(uint32_t earlierFile) const {
  const auto& files = earlier_.reportData.coverage.files;
  const auto file = files.find(earlierFile);
  if (file == files.end()) return ir::none;
  if (const uint32_t same = hashes_.sources().numberOf(file->second.path); same != ir::none)
    return same;
  // It may have been reached through a link, or made in a temporary folder.
  const auto name = std::filesystem::path(file->second.path).filename();
  for (const ir::FileId each : hashes_.sources().ownFiles())
    if (std::filesystem::path(image_.program.files[each].path).filename() == name)
      return hashes_.sources().numberOf(each);
  return ir::none;
}

std::optional<uint32_t> Impact::lineNow(uint32_t earlierFile, uint32_t line) const {
  bool isInChanged = false;
  const auto [first, last] = moves_.equal_range(earlierFile);
  for (const auto& [file, move] : std::ranges::subrange(first, last)) {
    if (line < move.earlier->firstLine || line > move.earlier->lastLine) continue;
    if (move.firstLineNow) return line - move.earlier->firstLine + *move.firstLineNow;
    isInChanged = true;
  }
  return isInChanged ? std::nullopt : std::optional(line);
}

void Impact::findCallers() {
  const ir::Program& program = image_.program;
  std::vector<std::vector<ir::FunctionId>> callers(program.functions.size());
  for (const auto& entry : earlier_.code.functions) {
    const ir::FunctionId id = hashes_.functionWith(entry.first);
    if (id == ir::none) continue;
    const ir::Function& function = program.functions[id];
    for (auto statement = function.firstStatement; statement < function.endStatement; ++statement)
      for (const ir::FunctionId callee : image_.analysis.calleesOf(statement))
        callers[callee].push_back(id);
  }
  isAffected_.resize(program.functions.size());
  for (std::vector<ir::FunctionId> left = changed_; !left.empty();) {
    const ir::FunctionId function = left.back();
    left.pop_back();
    if (isAffected_[function]) continue;
    isAffected_[function] = true;
    const ir::Function& source = program.functions[function];
    // The interpreter calls these without a statement that names them.
    const bool isAllocator =
        source.linkName.starts_with("_Zn") || source.linkName.starts_with("_Zd");
    affectsAll_ |= image_.analysis.mayBeCalledFromOutside(function) || source.runsAtStart ||
                   source.runsAtExit || isAllocator;
    left.insert(left.end(), callers[function].begin(), callers[function].end());
  }
}

bool Impact::callsChange(ir::StatementId statement) const {
  return std::ranges::any_of(image_.analysis.calleesOf(statement),
                             [&](ir::FunctionId callee) { return isAffected_[callee]; });
}

/// After the statement, and within its function.
bool Impact::leadsToChange(ir::StatementId statement) {
  const auto [entry, isNew] = leadsToChange_.try_emplace(statement);
  if (!isNew) return entry->second;
  std::set<ir::StatementId> seen;
  for (std::vector left{statement}; !left.empty();) {
    const ir::StatementId from = left.back();
    left.pop_back();
    for (const ir::StatementId next : image_.program.statements[from].successors) {
      if (callsChange(next)) return entry->second = true;
      if (seen.insert(next).second) left.push_back(next);
    }
  }
  return false;
}

bool Impact::mayReachChange(const interp::Frame& frame, bool isInnermost) {
  const ir::Function& function = frame.function();
  if (!isAffected_[frame.routine->id]) return false;
  // Exceptions and computed jumps go where no successor tells.
  if (!function.addressedLabels.empty() || frame.awaits != interp::Frame::Awaits::Nothing ||
      frame.callsBack || std::ranges::any_of(function.calls, [](const ir::Call& call) {
        return call.landing != ir::none;
      }))
    return true;
  // A caller is done with the call that it is in, unless its statement goes on to make another.
  const auto rest = std::span(function.nodes)
                        .first(image_.program.statements[frame.statement].end)
                        .subspan(frame.pc + !isInnermost);
  const bool mayCall = std::ranges::any_of(rest, [](const ir::Node& node) {
    return node.op == ir::Op::Call || node.op == ir::Op::Jump || node.op == ir::Op::Branch;
  });
  return (mayCall && callsChange(frame.statement)) || leadsToChange(frame.statement);
}

bool Impact::mayReachChange(const interp::State& state) {
  if (changed_.empty()) return false;
  if (isAffected_.empty()) findCallers();
  if (affectsAll_ || !state.jumpTargets->empty() || state.frames.empty() ||
      state.frames.front()->function().name != "main")
    return true;
  return std::ranges::any_of(state.frames, [&](const interp::Cow<interp::Frame>& frame) {
    return mayReachChange(*frame, &frame == &state.frames.back());
  });
}

} // namespace breakpath::analyzer
