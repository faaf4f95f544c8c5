#include "juliet-tests/rules.h"

#include "interp/state/finding.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

using interp::BugKind;

struct Weakness {
  int cwe;
  BugKind kind;
};

constexpr auto weaknesses = std::to_array<Weakness>({{121, BugKind::OutOfBoundsWrite},
                                                     {122, BugKind::OutOfBoundsWrite},
                                                     {124, BugKind::OutOfBoundsWrite},
                                                     {126, BugKind::OutOfBoundsRead},
                                                     {127, BugKind::OutOfBoundsRead},
                                                     {369, BugKind::DivisionByZero},
                                                     {415, BugKind::DoubleFree},
                                                     {416, BugKind::UseAfterFree},
                                                     {476, BugKind::NullDereference}});

struct HarmlessFlaw {
  int cwe;
  /// A regular expression.
  const char* family;
  const char* reason;
};

constexpr const char* wideIsRefused =
    "wprintf reads nothing, since standard output has already taken narrow characters";

constexpr auto harmlessFlaws = std::to_array<HarmlessFlaw>(
    {{122, "^sizeof_(double|int64_t|struct)$",
      "a pointer is as large as its target, 8 bytes, so the block is large enough"},
     {126, "^CWE170_wchar_t_", wideIsRefused},
     {369, "^float_", "a floating-point division by zero gives infinity, and does not trap"},
     {416, "^(malloc_free|new_delete_array)_wchar_t$", wideIsRefused},
     {476, "^null_check_after_deref$", "the pointer is null only if a malloc of 4 bytes fails"}});

BugKind kindOf(int cwe) { return std::ranges::find(weaknesses, cwe, &Weakness::cwe)->kind; }

/// The suite marks flawed code by the word `bad` in the name of its function, class or file.
bool isInFlawedFunction(const Case& flawed, const Finding& finding) {
  llvm::StringRef function = finding.function;
  function.consume_front(flawed.name());
  return function.contains_insensitive("bad") ||
         (function != "main" && llvm::StringRef(finding.file).contains("_bad."));
}

BadVerdict judgeBad(const Case& flawed, const Analysis& analysis) {
  const auto hasFound = [&](BugKind kind) {
    return std::ranges::any_of(analysis.findings, [&](const Finding& finding) {
      return finding.kind == interp::nameOf(kind) && isInFlawedFunction(flawed, finding);
    });
  };
  const BugKind kind = kindOf(flawed.cwe);
  if (!analysis.error.empty()) return BadVerdict::Error;
  if (hasFound(kind)) return BadVerdict::Detected;
  // The byte that should be the terminator is unset, and the read gets there before the end.
  if (flawed.shortFamily().starts_with("CWE170_") && hasFound(BugKind::UninitializedRead))
    return BadVerdict::Detected;
  if (kind == BugKind::OutOfBoundsWrite && hasFound(BugKind::OversizedLimit))
    return BadVerdict::OversizedLimit;
  return whyNotReal(flawed).empty() ? BadVerdict::Missed : BadVerdict::NotReal;
}

GoodVerdict judgeGood(const Analysis& analysis) {
  if (!analysis.error.empty()) return GoodVerdict::Error;
  if (!analysis.findings.empty()) return GoodVerdict::FalseAlarm;
  return analysis.incompleteBecause.empty() ? GoodVerdict::Clean : GoodVerdict::Incomplete;
}

} // namespace

bool isScored(int cwe) { return std::ranges::count(weaknesses, cwe, &Weakness::cwe) > 0; }

std::string scoredCwes() {
  std::string list;
  for (const Weakness& each : weaknesses)
    list += fmt::format("{}{}", list.empty() ? "" : ", ", each.cwe);
  return list;
}

std::string_view whyNotReal(const Case& flawed) {
  for (const HarmlessFlaw& flaw : harmlessFlaws)
    if (flaw.cwe == flawed.cwe && llvm::Regex(flaw.family).match(flawed.shortFamily()))
      return flaw.reason;
  return {};
}

Verdicts judge(const Case& judged, const Outcome& outcome) {
  return {judgeBad(judged, outcome.bad), judgeGood(outcome.good)};
}

std::string complaintOf(const Score& score, Side side) {
  const bool isBad = side == Side::Bad;
  const Verdicts& verdicts = score.verdicts;
  if (isBad ? verdicts.bad <= BadVerdict::NotReal : verdicts.good == GoodVerdict::Clean) return {};
  const Analysis& analysis = isBad ? score.outcome.bad : score.outcome.good;
  if (!analysis.error.empty()) return "error: " + analysis.error;
  std::string text(isBad ? nameOf(verdicts.bad) : nameOf(verdicts.good));
  if (isBad) text += fmt::format(": no {} in a bad function", interp::nameOf(kindOf(score.of.cwe)));
  for (const Finding& finding : analysis.findings)
    text += fmt::format("; {} in {} at {}:{}", finding.kind, finding.function, finding.file,
                        finding.line);
  for (const std::string& reason : analysis.incompleteBecause) text += "; " + reason;
  return text;
}

} // namespace breakpath::juliet
