// Small programs for the static pass, with what is expected in a comment beside each line.
//
//   // input, // path, // access, // pointer   the first reason of any site on the line
//   // none                                    no site
//   // clean                                   no Input site
//   // stops, // runs                          with and without a breakpoint
//   // proved, // unproved                     about the line's accesses
#pragma once

#include "taint/analysis.h"
#include "tests/frontend/parsed.h"

#include <doctest/doctest.h>

#include <map>
#include <sstream>

namespace breakpath::test {

/// Declared by hand, as parsing glibc's headers would take most of each test's time.
inline const std::string libraryDeclarations = R"(
typedef unsigned long size_t;
typedef __builtin_va_list va_list;
extern struct FILE *stdin;
int getchar(void), atoi(const char *), printf(const char *, ...), scanf(const char *, ...);
int vprintf(const char *, va_list), *__errno_location(void), _setjmp(long *);
long read(int, void *, size_t), strtol(const char *, char **, int);
long getline(char **, size_t *, struct FILE *);
char *fgets(char *, int, struct FILE *), *strtok(char *, const char *), *strchr(const char *, int);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *);
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t), longjmp(long *, int);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void use(int);
#line 1
)";

inline taint::AnalysisOptions libraryOptions() {
  static const std::map<std::string, taint::LibraryEffect> effects = {
      {"use", {}},
      {"atoi", {}},
      {"free", {}},
      {"printf", {}},
      {"vprintf", {}},
      {"_setjmp", {.writes = 0}},
      {"longjmp", {.alwaysStops = true}},
      {"getchar", {.readsInput = true}},
      {"read", {.readsInput = true, .writes = 1, .byteCount = 2}},
      {"fgets", {.readsInput = true, .writes = 0, .pointsInto = 0}},
      {"scanf", {.readsInput = true, .writes = 1, .writesRest = true}},
      {"getline", {.readsInput = true, .writes = 0, .writesRest = true, .allocates = true}},
      {"strtol", {.writes = 1, .pointsInto = 0}},
      {"strtok", {.writes = 0, .pointsInto = 0}},
      {"strchr", {.pointsInto = 0}},
      {"malloc", {.allocates = true}},
      {"calloc", {.allocates = true}},
      {"realloc", {.copiesFrom = 0, .allocates = true}},
      {"memcpy", {.writes = 0, .copiesFrom = 1, .pointsInto = 0, .byteCount = 2}},
      {"memset", {.writes = 0, .pointsInto = 0, .byteCount = 2}},
      {"qsort", {.writes = 0, .copiesFrom = 0}},
  };
  return {.effectOf = [](const std::string& name) -> std::optional<taint::LibraryEffect> {
    const auto effect = effects.find(name);
    return effect == effects.end() ? std::nullopt : std::optional(effect->second);
  }};
}

class Analyzed {
public:
  explicit Analyzed(const std::string& source,
                    const taint::AnalysisOptions& options = libraryOptions())
      : Analyzed(options, {source}) {}
  Analyzed(const taint::AnalysisOptions& options, std::vector<std::string> sources)
      : sources_(std::move(sources)), options_(options), program(parse(sources_)),
        analysis(program, options) {}

private:
  std::vector<std::string> sources_;
  taint::AnalysisOptions options_;

public:
  const ir::Program program;
  const taint::Analysis analysis;

  std::vector<ir::StatementId> statementsOn(uint32_t line, ir::UnitId unit = {}) const {
    std::vector<ir::StatementId> statements;
    for (ir::StatementId id{}; id < program.statements.size(); ++id) {
      const ir::Statement& statement = program.statements[id];
      if (statement.place.begin.line == line && program.functions[statement.function].unit == unit)
        statements.push_back(id);
    }
    return statements;
  }

  std::pair<ir::FunctionId, ir::LocalId> local(const char* function, const char* name) const {
    const ir::FunctionId id = functionId(program, function);
    const std::vector<ir::Local>& locals = program.functions[id].locals;
    for (ir::LocalId local{}; local < locals.size(); ++local)
      if (locals[local].name == name) return {id, local};
    throw std::out_of_range(name);
  }

  /// Checks each comment, with `memory` symbolic. What soundness needs must also hold when the
  /// points-to analysis has run out of budget.
  void check(const taint::SymbolicMemory& memory = {}) const {
    checkComments(analysis, memory, false);
    for (const uint64_t budget : {0, 1, 2}) {
      CAPTURE(budget);
      taint::AnalysisOptions options = options_;
      options.pointerBudget = budget;
      checkComments(taint::Analysis(program, options), memory, true);
    }
  }

private:
  void checkComments(const taint::Analysis& tested, const taint::SymbolicMemory& memory,
                     bool isCoarse) const {
    const std::vector<bool> breakpoints = tested.breakpointsFor(memory);
    int checked = 0;
    for (ir::UnitId unit{}; unit < sources_.size(); ++unit) {
      std::istringstream lines(sources_[unit]);
      uint32_t number = 1;
      for (std::string line; std::getline(lines, line); ++number) {
        const size_t comment = line.find("// ");
        if (comment == std::string::npos) continue;
        INFO(line);
        const std::vector<ir::StatementId> statements = statementsOn(number, unit);
        REQUIRE_FALSE(statements.empty());
        std::istringstream words(line.substr(comment + 3));
        for (std::string expected; words >> expected; ++checked)
          if (!isCoarse || expected == "input" || expected == "stops")
            CHECK(answer(tested, expected, statements, breakpoints) == expected);
      }
    }
    CHECK(checked > 0);
  }

  static ir::Program parse(std::vector<std::string> sources) {
    for (std::string& source : sources) source.insert(0, libraryDeclarations);
    return parsedUnits(sources);
  }

  /// The truth about these statements, in the same terms as `expected`.
  static std::string answer(const taint::Analysis& tested, const std::string& expected,
                            const std::vector<ir::StatementId>& statements,
                            const std::vector<bool>& breakpoints) {
    static const std::array<std::string, 5> reasons = {"input", "path", "access", "pointer",
                                                       "none"};
    size_t first = reasons.size() - 1;
    bool stops = false;
    bool unproved = false;
    for (const ir::StatementId statement : statements) {
      if (const auto reason = tested.reasonOf(statement)) first = std::min<size_t>(first, *reason);
      stops |= breakpoints[statement];
      unproved |= tested.hasUnprovenAccess(statement);
    }
    if (expected == "stops" || expected == "runs") return stops ? "stops" : "runs";
    if (expected == "proved" || expected == "unproved") return unproved ? "unproved" : "proved";
    return expected == "clean" && first != taint::Site::Input ? expected : reasons[first];
  }
};

} // namespace breakpath::test
