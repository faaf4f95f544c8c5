// The tests of functions as one file of C or of GoogleTest, which needs nothing of ours.
#include "report/exports/test_case.h"
#include "report/formats.h"
#include "report/text/terminal.h"
#include "suite/calls/source_parts.h"
#include "suite/calls/values.h"
#include "support/error.h"
#include "support/size.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

namespace fs = std::filesystem;
using suite::CallPlan;
using suite::CallResult;
using suite::Prelude;

constexpr const char* checkMacro = R"(#undef CHECK
#define CHECK(condition)                                                     \
  do {                                                                       \
    if (!(condition)) {                                                      \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(125);                                                             \
    }                                                                        \
  } while (0)

)";

constexpr const char* plainRunner =
    R"(/* Each test has a process of its own, so that none sees what another has left. */
static int fails(const char *name, void (*test)(void), int exit_status) {{
  int status = 0;
  pid_t child;
  fflush(NULL);
  child = fork();
  if (child == 0) {{
    alarm(10);
    test();
{}    exit(0);
  }}
  if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
      WEXITSTATUS(status) == exit_status)
    return 0;
  fprintf(stderr, "FAILED: %s\n", name);
  return 1;
}}

int main(void) {{
  int failed = 0;
{}  printf("%d of {} tests failed\n", failed);
  return failed != 0;
}}
)";

constexpr const char* googleScope = R"(namespace {{
/* The function may leave memory to its caller, and who frees that is not known. */
struct arg_scope {{
  explicit arg_scope(bool leaks) : allows(leaks && __lsan_disable) {{
    if (allows) __lsan_disable();
  }}
  ~arg_scope() {{
    if (allows) __lsan_enable();{}
  }}
  bool allows;
}};
}} // namespace

)";

std::string identifierFor(std::string_view text) {
  std::string name;
  for (const char c : text)
    if (llvm::isAlnum(c))
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  return llvm::StringRef(name).rtrim('_').str();
}

class SourceWriter {
public:
  SourceWriter(const LoadedSuite& loaded, const ReportOptions& options)
      : loaded_(loaded), options_(options),
        framework_(options.format == ReportFormat::GoogleTest ? Framework::GoogleTest
                                                              : Framework::Plain) {}

  void add(const LoadedSuite& part, const std::string& folder) {
    const suite::Driver& driver = *part.suite.options.driver;
    const size_t before = count_;
    for (const bool takesBugs : {false, true})
      for (const auto& [name, test] : part.suite.tests) {
        const auto result = driver.results.find(name);
        if (test.outcome.bug.has_value() != takesBugs ||
            (options_.bug > 0 && loaded_.suite.results.bugs[0].test != folder + name))
          continue;
        if (takesBugs || result != driver.results.end())
          addTest(part, name, takesBugs ? nullptr : &result->second);
        else
          ++leftOut_;
      }
    if (count_ == before) return;
    plans_.push_back(&driver.plan);
    heading_.insert(heading_.end(), {"", driver.plan.function});
    for (const std::string& each : assumptionsOf(driver.plan, part.suite.options.interpreter.input))
      heading_.push_back("- " + each);
  }

  std::string write() {
    if (leftOut_ > 0)
      printWarning(
          fmt::format("{} left out, for no call of it is on record that a test could repeat",
                      counted(leftOut_, "test") + (leftOut_ == 1 ? " is" : " are")));
    if (count_ == 0) throw UserError("the suite has no test that can be written as source", "");
    const bool isGoogle = framework_ == Framework::GoogleTest;
    CallPlan all = *plans_[0];
    std::string stubs;
    for (const CallPlan* plan : plans_) {
      all.isCpp |= plan->isCpp;
      all.ownsBlocks &= plan->ownsBlocks;
      all.callsPrivateMembers |= plan->callsPrivateMembers;
      all.steps.resize(std::max(all.steps.size(), plan->steps.size()));
      if (stubs.find(plan->stubs) == std::string::npos) stubs += plan->stubs;
    }
    std::string code = helpersFor(all, suite::Host::Test, tests_);
    const bool freesBlocks = suite::mentions(code, "arg_free_all");
    const bool isCpp = all.isCpp || isGoogle;
    for (const char* name : {"__lsan_disable", "__lsan_enable"})
      if (isGoogle || suite::mentions(tests_, name))
        code += fmt::format("extern {}void {}(void) __attribute__((weak));\n\n",
                            isCpp ? "\"C\" " : "", name);
    if (hasHugeNumbers_)
      code += fmt::format("/* A size that is too large makes an allocation fail, as it did when "
                          "this was recorded. */\n"
                          "{}{}const char *__asan_default_options(void) {{\n"
                          "  return \"allocator_may_return_null=1\";\n}}\n\n",
                          isCpp ? "extern \"C\" " : "", isGoogle ? "__attribute__((weak)) " : "");
    if (!stubs.empty()) code += "#pragma GCC diagnostic ignored \"-Wunused-function\"\n" + stubs;
    if (isGoogle)
      code += fmt::format(googleScope, freesBlocks ? "\n    arg_free_all();" : "") + tests_;
    else
      code += checkMacro + tests_ +
              fmt::format(plainRunner, freesBlocks ? "    arg_free_all();\n" : "", calls_, count_);
    std::string text = suite::commentOf(headingFor(all, isCpp));
    if (isGoogle) text += "#include <gtest/gtest.h>\n\n";
    for (const bool ofCpp : {false, true})
      if (llvm::any_of(plans_, [&](const CallPlan* plan) { return plan->isCpp == ofCpp; }))
        text += preludeFor({.isCpp = ofCpp}, joinedPreludes(ofCpp), isCpp,
                           std::bind_front(&SourceWriter::spell, this), code);
    return text + llvm::StringRef(code).rtrim().str() + '\n';
  }

private:
  void addTest(const LoadedSuite& part, const std::string& path, const CallResult* result) {
    const CallPlan& plan = part.suite.options.driver->plan;
    const suite::Test& test = part.suite.tests.at(path);
    const std::string group = identifierFor(plan.function);
    const std::string name =
        identifierFor(test.outcome.bug.value_or("test") + '_' + stemOf(path).substr(0, 8));
    std::string whole = group + '_' + name;
    if (!names_.insert(whole).second) whole += '_' + std::to_string(count_);
    for (const suite::Finding& bug : part.suite.results.bugs)
      if (bug.test == path)
        tests_ +=
            suite::commentOf({fmt::format("{}: {}", shownLocation(bug.location), bug.message)});
    const std::string body = formatTestCase(plan, test, result, framework_);
    const bool leaks = plan.leaks && test.outcome.bug != "leak";
    const bool exits = result && result->ending == CallResult::Exited;
    const int status = exits ? result->exitStatus : 0;
    hasBugs_ |= !result;
    static const llvm::Regex huge(" = (-|[0-9]{9})");
    hasHugeNumbers_ |= huge.match(body);
    ++count_;
    if (framework_ == Framework::Plain) {
      tests_ += fmt::format("static void {}(void) {{\n{}{}}}\n\n", whole,
                            leaks ? "  if (__lsan_disable) __lsan_disable();\n" : "",
                            suite::indented(body));
      calls_ += fmt::format("  failed += fails(\"{0}\", {0}, {1});\n", whole, status);
      return;
    }
    const std::string scoped =
        suite::indented(fmt::format("arg_scope arg_guard({});\n{}", leaks, body));
    const std::string heading = fmt::format("TEST({}, {})", group, whole.substr(group.size() + 1));
    if (result && !exits && !plan.keepsState)
      tests_ += fmt::format("{} {{\n{}}}\n\n", heading, scoped);
    else
      tests_ +=
          fmt::format("static void {0}() {{\n{1}}}\n\n{2} {{\n  EXPECT_EXIT((alarm(10), {0}(), "
                      "exit(HasFailure() ? 125 : 0)), testing::ExitedWithCode({3}), \"\");\n}}\n\n",
                      whole, scoped, heading, status);
  }

  std::vector<std::string> headingFor(const CallPlan& all, bool isCpp) const {
    std::string sources;
    for (const CallPlan* plan : plans_)
      if (plan->testPrelude.isSource && !suite::mentions(sources, plan->source))
        sources += ' ' + plan->source;
    std::vector<std::string> lines{fmt::format(
        "Tests that breakpath wrote. Compile them as {}{}, and link them with the library{}.",
        isCpp ? "C++" : "C", all.callsPrivateMembers ? " with -fno-access-control" : "",
        framework_ == Framework::GoogleTest ? " and gtest_main" : "")};
    if (!sources.empty()) lines.push_back("They include" + sources + ", so do not link that too.");
    if (hasBugs_)
      lines.insert(lines.end(),
                   {"A test that is named after a bug fails until that is fixed, mostly only under",
                    "-fsanitize=address,undefined -fno-sanitize-recover=all."});
    llvm::append_range(lines, heading_);
    return lines;
  }

  /// A source that is included brings all that it declares.
  Prelude joinedPreludes(bool ofCpp) const {
    Prelude joined;
    std::set<std::string> sources, known;
    for (const bool takesSources : {true, false})
      for (const CallPlan* plan : plans_) {
        const Prelude& own = plan->testPrelude;
        if (plan->isCpp != ofCpp || own.isSource != takesSources || sources.contains(plan->source))
          continue;
        if (own.isSource) sources.insert(plan->source);
        joined.isSource |= own.isSource;
        joined.hidesMain |= own.hidesMain;
        for (const Prelude::Include& include : own.includes)
          if (known.insert(include.spelling).second) joined.includes.push_back(include);
        for (const std::string& declaration : own.declarations)
          if (known.insert(declaration).second) joined.declarations.push_back(declaration);
      }
    return joined;
  }

  /// By its path from the written file, if both lie below the root.
  std::string spell(const Prelude::Include& include) const {
    const bool isPrinted = options_.out.empty() || options_.out == "-";
    const fs::path out = fs::weakly_canonical(fs::absolute(isPrinted ? "-" : options_.out));
    const fs::path file = loaded_.root / include.path;
    if (std::error_code ignored;
        include.path.empty() || !loaded_.belowRoot(out) || !fs::exists(file, ignored))
      return include.spelling;
    return '"' + file.lexically_relative(out.parent_path()).string() + '"';
  }

  const LoadedSuite& loaded_;
  const ReportOptions& options_;
  const Framework framework_;
  std::vector<const CallPlan*> plans_;
  std::vector<std::string> heading_;
  std::set<std::string> names_;
  std::string tests_, calls_;
  size_t count_ = 0, leftOut_ = 0;
  bool hasBugs_ = false, hasHugeNumbers_ = false;
};

} // namespace

std::string formatTestSource(const LoadedSuite& loaded, const ReportOptions& options) {
  if (!loaded.suite.options.driver && loaded.functions.empty())
    throw UserError(options.suite.string() +
                        " holds tests of a whole program, and not calls of a function",
                    "make it with --function, or run these tests with `breakpath replay`");
  SourceWriter writer(loaded, options);
  if (loaded.suite.options.driver) writer.add(loaded, "");
  for (const auto& [folder, part] : loaded.parts)
    if (part.suite.options.driver) writer.add(part, folder + '/');
  return writer.write();
}

} // namespace breakpath::report
