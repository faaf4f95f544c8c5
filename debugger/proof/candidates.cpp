#include "debugger/proof/candidates.h"

#include "support/ranking.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cstring>

namespace breakpath::debugger {
namespace {

using Words = std::vector<std::string>;
using Candidates = std::vector<Choices>;
using Macro = MacroSurvey::Macro;

Words wordsOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  text.split(words, ' ', -1, false);
  return {words.begin(), words.end()};
}

Choices::value_type answer(const std::string& question, llvm::StringRef flags,
                           Choice::Kind kind = Choice::Silent) {
  return {question, {wordsOf(flags), kind}};
}

Choices::value_type define(const std::string& name, const std::string& value = "",
                           Choice::Kind kind = Choice::Meaningful) {
  return answer(name, "-D" + name + (value.empty() ? "" : "=" + value), kind);
}

void offer(Candidates& all, const std::string& question, std::initializer_list<const char*> answers,
           Choice::Kind kind = Choice::Silent) {
  for (const char* flags : answers) all.push_back({answer(question, flags, kind)});
}

bool isFortified(const LinkedModule& module) {
  return std::ranges::any_of(module.link.relocations, [](const auto& each) {
    return each.second.symbol.ends_with("_chk") || each.second.symbol.starts_with("__open_2");
  });
}

bool hasLandingMarks(const UnitToProve& unit) {
  constexpr std::array<uint8_t, 4> endbr64{0xf3, 0x0f, 0x1e, 0xfa};
  return std::ranges::any_of(unit.module->functionsOf(unit.index), [&](const Symbol* function) {
    const auto code = unit.module->file.bytesAt(function->address);
    return code.size() >= endbr64.size() && std::ranges::equal(code.first(endbr64.size()), endbr64);
  });
}

/// The values of a macro that would turn our numbers into the binary's.
std::vector<int64_t> valuesFor(std::optional<int64_t> current,
                               const std::vector<NumberPair>& numbers) {
  constexpr size_t mostValues = 4;
  // With how well each is explained: the number is the macro, a multiple of it, or just moved.
  std::vector<std::pair<int, int64_t>> ranked;
  for (const auto& [ours, theirs] : numbers) {
    if (ours == theirs || std::abs(ours) > INT32_MAX || std::abs(theirs) > INT32_MAX) continue;
    if (!current || std::abs(*current) > INT32_MAX) {
      ranked.insert(ranked.end(), {{0, theirs}, {1, theirs + 1}, {2, theirs / 4}});
      continue;
    }
    ranked.emplace_back(std::abs(ours - *current) <= 1 ? 0 : 2, *current + theirs - ours);
    if (*current != 0 && ours != 0 && ours % *current == 0 && theirs * *current % ours == 0)
      ranked.emplace_back(1, theirs * *current / ours);
  }
  if (current == 0 || current == 1) ranked.emplace_back(1, 1 - *current);
  sortStably(ranked, [](const auto& each) { return each.first; });
  std::vector<int64_t> values;
  for (const auto& [rank, value] : ranked)
    if (values.size() < mostValues && value != current && std::ranges::count(values, value) == 0)
      values.push_back(value);
  return values;
}

void offerMacro(Candidates& all, const Macro& macro, const Attempt& attempt,
                Choice::Kind kind = Choice::Meaningful) {
  std::optional<int64_t> current = macro.value;
  const auto chosen = attempt.guess.choices.find(macro.name);
  const bool isChosen = chosen != attempt.guess.choices.end();
  if (int64_t value = 0;
      isChosen &&
      !llvm::StringRef(chosen->second.flags[0]).split('=').second.getAsInteger(10, value))
    current = value;
  if (!macro.hasDefault)
    return all.push_back({isChosen ? answer(macro.name, "") : define(macro.name)});
  for (const int64_t value : valuesFor(current, attempt.comparison.numbers))
    all.push_back({define(macro.name, std::to_string(value), kind)});
}

void offerStandards(Candidates& all, bool isCpp) {
  if (isCpp)
    offer(all, "-std",
          {"-std=gnu++20", "-std=gnu++14", "-std=gnu++17", "-std=gnu++11", "-std=gnu++2b"},
          Choice::Meaningful);
  else
    offer(all, "-std", {"-std=c11", "-std=gnu11", "-std=gnu2x", "-std=gnu89"}, Choice::Meaningful);
}

/// Those that build systems and distributions often add.
void offerCommonOptions(Candidates& all, const UnitToProve& unit) {
  const LinkedModule& module = *unit.module;
  // The debug info gives the year of a standard, and not whether it had extensions.
  for (const std::string& flag : unit.record().flags)
    if (flag.starts_with("-std=gnu") && !unit.record().isCpp)
      offer(all, "-std", {("-std=c" + flag.substr(strlen("-std=gnu"))).c_str()},
            Choice::Meaningful);
  if (unit.record().isOptimised) offer(all, "-O", {"-O3", "-O1", "-Os", "-O2"});
  if (module.file.kind() == ElfFile::SharedLibrary)
    offer(all, "-fvisibility",
          {"-fvisibility=hidden", "-fvisibility=hidden -fvisibility-inlines-hidden",
           "-fno-semantic-interposition"});
  else
    offer(all, "-fpic", {"-fPIC", "-fPIE", "-fPIC -fvisibility=hidden"});
  if (module.uses("__stack_chk_fail"))
    offer(all, "-fstack-protector", {"", "-fstack-protector-all", "-fstack-protector"});
  offer(all, "-fframe",
        {unit.record().isOptimised ? "-fno-omit-frame-pointer" : "-fomit-frame-pointer"});
  offer(all, "-fstack-clash", {"-fstack-clash-protection"});
  offer(all, "-fplt", {"-fno-plt"});
  if (unit.record().isCpp) {
    offer(all, "-fsized", {"-fsized-deallocation", "-fno-sized-deallocation"}, Choice::Meaningful);
    offerStandards(all, true);
  }
}

void offerRareOptions(Candidates& all, const UnitToProve& unit) {
  const DebugUnit& record = unit.record();
  offer(all, "-fbuiltin", {"-fno-builtin"});
  offer(all, "-fwrapv", {"-fwrapv"}, Choice::Meaningful);
  offer(all, "-ftrivial", {"-ftrivial-auto-var-init=zero", "-ftrivial-auto-var-init=pattern"},
        Choice::Meaningful);
  offer(all, "-fshort-enums", {"-fshort-enums"}, Choice::Meaningful);
  offer(all, "-march", {"-march=native", "-march=x86-64-v3", "-march=x86-64-v2"},
        Choice::Meaningful);
  offer(all, "-fexceptions", {record.isCpp ? "-fno-exceptions" : "-fexceptions"},
        Choice::Meaningful);
  if (record.isCpp) offer(all, "-frtti", {"-fno-rtti"}, Choice::Meaningful);
  if (!record.isCpp) offerStandards(all, false);
  if (record.compiler == frontend::Compiler::Gcc)
    offer(all, "-fsections", {"-ffunction-sections -fdata-sections"});
  if (!record.isOptimised) return;
  offer(all, "-fstrict-aliasing", {"-fno-strict-aliasing"});
  offer(all, "-fmath", {"-fno-math-errno", "-ffast-math"});
  offer(all, "-O", {"-Og", "-Oz"});
}

/// Those that the system's headers test.
void offerSystemMacros(Candidates& all, const UnitToProve& unit) {
  if (isFortified(*unit.module))
    offer(all, "_FORTIFY_SOURCE", {"-D_FORTIFY_SOURCE=3", "-D_FORTIFY_SOURCE=1", ""});
  if (!unit.record().isCpp) all.push_back({define("_GNU_SOURCE")});
  all.push_back({define("_FILE_OFFSET_BITS", "64")});
  if (unit.record().isCpp && unit.module->uses("abort"))
    all.push_back({define("_GLIBCXX_ASSERTIONS")});
}

void offerForErrors(Candidates& all, const UnitToProve& unit, const Attempt& attempt) {
  // A value that the compiler cannot fold away, so that the binary shows what stood in its place.
  constexpr const char* probe = "13";
  if (!unit.record().recordsOptions && unit.record().isCpp) offerStandards(all, true);
  if (unit.record().recordsMacros) return;
  if (!unit.record().isCpp) all.push_back({define("_GNU_SOURCE")});
  for (const std::string& name : undeclaredMacros(attempt))
    all.push_back({define(name, probe, Choice::Invented)});
}

} // namespace

std::vector<std::string> undeclaredMacros(const Attempt& attempt) {
  const llvm::Regex pattern("error: (use of undeclared identifier )?'([A-Z][A-Z0-9_]+)'($| "
                            "undeclared| was not declared|;)");
  Words names;
  for (const llvm::StringRef line : llvm::split(attempt.compiled.errors, '\n'))
    if (llvm::SmallVector<llvm::StringRef> parts;
        pattern.match(line, &parts) && !llvm::is_contained(names, parts[2]))
      names.push_back(parts[2].str());
  return names;
}

Choices evidentChoices(const UnitToProve& unit, size_t command) {
  const DebugUnit& record = unit.record();
  const LinkedModule& module = *unit.module;
  Choices choices;
  if (unit.isFromDatabase(command)) return choices;
  if (!record.recordsMacros) {
    if (record.isOptimised && isFortified(module))
      choices.insert(answer("_FORTIFY_SOURCE", "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"));
    if (record.isCpp && module.uses("_ZSt21__glibcxx_assert_failPKciS0_S0_"))
      choices.insert(define("_GLIBCXX_ASSERTIONS"));
  }
  if (record.recordsOptions) return choices;
  const Words& given = unit.commands[command].flags;
  const auto assume = [&](const char* question, const char* flags) {
    if (std::ranges::none_of(given,
                             [&](const std::string& flag) { return flag.starts_with(question); }))
      choices.insert(answer(question, flags));
  };
  if (record.isOptimised) assume("-O", "-O2");
  if (module.file.kind() == ElfFile::SharedLibrary) assume("-fpic", "-fPIC");
  if (!module.link.isPositionIndependent) assume("-fpic", "-fno-pie");
  if (module.uses("__stack_chk_fail")) assume("-fstack-protector", "-fstack-protector-strong");
  if (hasLandingMarks(unit)) assume("-fcf-protection", "-fcf-protection");
  return choices;
}

std::vector<Choices> candidatesAfter(const UnitToProve& unit, const Attempt& attempt) {
  const DebugUnit& record = unit.record();
  Candidates all = headerCandidates(unit, attempt);
  if (!attempt.missingHeaders.empty() && !all.empty()) return all;
  const MacroSurvey survey(attempt.ownFiles);
  std::vector<Macro> macros;
  if (!record.recordsMacros) macros = survey.openMacros(differingLines(unit, attempt));
  const auto offerMacros = [&](auto isWanted) {
    for (const Macro& macro : macros)
      if (isWanted(macro)) offerMacro(all, macro, attempt);
  };
  const auto isFeature = [](const Macro& macro) { return macro.name.starts_with("HAVE_"); };

  if (!attempt.compiles()) {
    offerForErrors(all, unit, attempt);
    offerMacros(isFeature);
    offerMacros(std::not_fn(isFeature));
    return all;
  }
  if (attempt.comparison.differsInChar)
    offer(all, "-fchar", {"-funsigned-char", ""}, Choice::Meaningful);
  if (!record.recordsMacros && (survey.mentions("assert") || survey.mentions("NDEBUG")))
    offerMacro(all, {"NDEBUG"}, attempt);
  llvm::append_range(all, stringCandidates(unit, attempt, survey));
  for (const auto& [name, choice] : attempt.guess.choices)
    if (choice.kind == Choice::Invented) offerMacro(all, {name, true}, attempt, choice.kind);
  if (attempt.guess.choices.contains("_GLIBCXX_ASSERTIONS"))
    offer(all, "_GLIBCXX_ASSERTIONS", {""});

  // Optimised code changes everywhere with an option, and then nearness says nothing.
  const bool knowsOptions = record.recordsOptions || !attempt.comparison.differsInShape;
  if (!knowsOptions && record.isOptimised && !unit.isFromDatabase(attempt.guess.command))
    offerCommonOptions(all, unit);
  offerMacros([](const Macro& macro) { return macro.isNear; });
  if (!knowsOptions) offerCommonOptions(all, unit);
  if (!record.recordsOptions && record.isCpp) offerStandards(all, true);
  if (!record.recordsMacros) offerSystemMacros(all, unit);
  offerMacros([&](const Macro& macro) { return isFeature(macro) || macro.hasDefault; });
  if (!knowsOptions) offerRareOptions(all, unit);
  offerMacros([](const Macro&) { return true; });
  return all;
}

} // namespace breakpath::debugger
