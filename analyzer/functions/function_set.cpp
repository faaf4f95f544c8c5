#include "analyzer/functions/function_set.h"

#include "analyzer/arguments/names.h"
#include "debugger/compile/safe_flags.h"
#include "suite/calls/values.h"
#include "suite/encoding/lines.h"
#include "suite/source_root.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>
#include <fnmatch.h>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;
using debugger::Library;
using suite::Host;
using suite::Prelude;
using Clock = Cancellation::Clock;

std::string withoutBlanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string byPath(const Prelude::Include& include) {
  return include.path.empty() ? include.spelling : '"' + include.path + '"';
}

/// So that a file in the working folder needs no `-I` for it.
std::string fromHere(const Prelude::Include& include) {
  const std::optional<fs::path> relative = suite::pathBelow(fs::current_path(), include.path);
  return relative ? '"' + relative->string() + '"' : include.spelling;
}

/// What the unit's headers need, and where a header outside the working folder is.
std::string flagsFor(const frontend::SourceUnit& unit, const suite::CallPlan& plan) {
  std::string flags;
  const auto add = [&](const std::string& flag) {
    if (const std::string word = ' ' + shellWord(flag);
        (flags + ' ').find(word + ' ') == std::string::npos)
      flags += word;
  };
  const auto addFolder = [&](const fs::path& folder) {
    add("-I" + fs::proximate(folder).string());
  };
  for (const std::string& flag :
       debugger::safeFlags(frontend::unwrappedFlags(unit), unit.directory, unit.isCpp))
    if (flag.starts_with("-I"))
      addFolder(unit.directory / flag.substr(2));
    else if (flag.starts_with("-D") || flag.starts_with("-std="))
      add(flag);
  for (const Prelude::Include& include : plan.prelude.includes)
    if (const std::string name = include.spelling.substr(1, include.spelling.size() - 2);
        include.path.ends_with('/' + name) && fromHere(include) == include.spelling &&
        !fs::exists(name))
      addFolder(include.path.substr(0, include.path.size() - name.size()));
  if (plan.callsPrivateMembers) add("-fno-access-control");
  return flags;
}

} // namespace

bool isGlob(const std::string& pattern) {
  return pattern.find_first_of("*?[") < std::min(pattern.find('('), pattern.find("operator"));
}

FunctionSet::FunctionSet(const suite::RunOptions& options, Library::Purpose purpose,
                         const Cancellation& cancellation)
    : options_(options), purpose_(purpose),
      library_(
          options.targets, options.sources, purpose,
          [this, &cancellation,
           halfway = Clock::now() + std::chrono::duration<double>(options.limits.seconds / 2)] {
            return cancellation.interrupted() || (isProving_ && Clock::now() > halfway);
          }),
      units_(library_.units()),
      api_(frontend::api::readApi(units_, {[&] { return cancellation.interrupted(); }})) {
  isProving_ = false;
}

std::string FunctionSet::nameOf(const Function& function) const {
  std::string name = function.name + (function.isOverloaded ? function.signature : "");
  const auto isTwin = [&](const Function& other) {
    return other.unit != function.unit && other.name == function.name &&
           (!function.isCpp || other.signature == function.signature);
  };
  if (llvm::none_of(api_.functions, isTwin)) return name;
  return fmt::format("{}:{}", units_[function.unit].file.filename().string(), name);
}

std::vector<const FunctionSet::Function*>
FunctionSet::select(const std::vector<std::string>& patterns) const {
  std::set<const Function*> all;
  for (const std::string& pattern : patterns) {
    const std::string bare = withoutBlanks(pattern);
    const auto matches = [&](const std::string& name) {
      return isGlob(pattern) ? fnmatch(pattern.c_str(), name.c_str(), 0) == 0
                             : withoutBlanks(name) == bare;
    };
    const auto matchesWhole = [&](const Function& each) {
      const std::string file = units_[each.unit].file.filename().string() + ':';
      return matches(each.name) ||
             (!isGlob(pattern) && (matches(each.name + each.signature) ||
                                   matches(file + each.name + each.signature))) ||
             (pattern.starts_with(file) && matches(file + each.name));
    };
    const auto matchesTail = [&](const Function& each) {
      for (size_t at = 0; (at = each.name.find("::", at)) != std::string::npos;)
        if (const std::string tail = each.name.substr(at += 2);
            matches(tail) || (!isGlob(pattern) && matches(tail + each.signature)))
          return true;
      return false;
    };
    std::vector<const Function*> found;
    for (const Function& each : api_.functions)
      if (matchesWhole(each)) found.push_back(&each);
    if (found.empty() || isGlob(pattern))
      for (const Function& each : api_.functions)
        if (matchesTail(each)) found.push_back(&each);
    // What only the library itself calls has contracts that nobody wrote down.
    const auto narrow = [&](auto keeps) {
      if (llvm::any_of(found, keeps)) std::erase_if(found, std::not_fn(keeps));
    };
    if (isGlob(pattern) && (pattern == "*" || pattern.ends_with(":*"))) {
      narrow([](const Function* each) { return each->isPublic(); });
      narrow([](const Function* each) { return !each->header.spelling.empty(); });
      narrow([](const Function* each) {
        return !hasWord(each->header.spelling + ' ' +
                            each->name.substr(0, each->name.rfind(':') + 1),
                        "private priv internal impl detail");
      });
    }
    all.insert(found.begin(), found.end());
    if (!found.empty()) continue;

    const std::string cause = fmt::format("{} has no function with source that is called `{}`",
                                          options_.targets[0].string(), pattern);
    for (const frontend::api::Unit& unit : api_.units)
      if (!unit.error.empty())
        throw UserError(cause + ". " + unit.error, "give its flags with --cflags or -p");
    if (const std::vector<UserError> obstacles = library_.obstacles(); !obstacles.empty())
      throw UserError(cause + ", and " + obstacles[0].what(), obstacles[0].remedy());
    if (library_.hasSymbol(pattern))
      throw UserError(cause, "compile the file that defines it with -g");
    const auto nearest = std::ranges::min_element(api_.functions, {}, [&](const Function& each) {
      return llvm::StringRef(each.name).edit_distance_insensitive(pattern);
    });
    throw UserError(cause, nearest == api_.functions.end()
                               ? ""
                               : fmt::format("the nearest is `{}`", nameOf(*nearest)));
  }
  return {all.begin(), all.end()};
}

Prelude FunctionSet::sourceOf(const Function& function) const {
  const fs::path& file = units_[function.unit].file;
  return {.includes = {{'"' + file.filename().string() + '"', file}},
          .isSource = true,
          .hidesMain = api_.units[function.unit].hasMain};
}

Library::Driver FunctionSet::write(const Function& function, const suite::CallPlan& plan,
                                   const suite::DriverOptions& how, const fs::path& folder) const {
  const std::string text = formatDriver(plan, how);
  // The object cache does not see a file change.
  const fs::path source =
      folder / fmt::format("{}.{}", suite::shortHash(text), plan.isCpp ? "cpp" : "c");
  writeFile(source, text);
  return {source, function.unit, plan.prelude.isSource};
}

suite::Driver FunctionSet::planAndLink(const Function& function, const suite::DriverOptions& how,
                                       const fs::path& folder) {
  PlannedCall planned = planCall(api_, function);
  suite::CallPlan& plan = planned.plan;
  const std::optional<Prelude>& declared = planned.declared;
  plan.function = nameOf(function);
  plan.source = units_[function.unit].file.filename();
  const auto linkWith = [&](suite::CallPlan some, const Prelude& prelude) {
    some.prelude = prelude;
    some.testPrelude = prelude;
    debugger::DrivenProgram program =
        library_.link(write(function, some, how, folder), folder / "program");
    return suite::Driver{.plan = std::move(some), .program = std::move(program)};
  };
  const auto tryDeclared = [&](const suite::CallPlan& some) -> std::optional<suite::Driver> {
    try {
      return declared ? std::optional(linkWith(some, *declared)) : std::nullopt;
    } catch (const UserError&) {
      return std::nullopt;
    }
  };
  if (std::optional<suite::Driver> driver = tryDeclared(plan)) return std::move(*driver);
  suite::CallPlan ofTests = plan;
  const bool testsNeedLess = std::erase_if(ofTests.steps,
                                           [](const suite::Step& step) {
                                             return step.kind == suite::Step::Precondition;
                                           }) > 0 &&
                             tryDeclared(ofTests);
  try {
    suite::Driver driver = linkWith(plan, sourceOf(function));
    if (testsNeedLess) driver.plan.testPrelude = *declared;
    return driver;
  } catch (const UserError& error) {
    throw Unmakeable{error.what() + (error.remedy().empty() ? "" : "; " + error.remedy())};
  }
}

std::shared_ptr<const suite::Driver> FunctionSet::build(const Function& function,
                                                        bool checksLeaks) {
  struct Built {
    TemporaryFolder folder;
    suite::Driver driver;
  };
  if (purpose_ == Library::Analysis) library_.compileUnits();
  const auto built = std::make_shared<Built>();
  suite::Driver& driver = built->driver;
  const Host host = purpose_ == Library::Replay ? Host::Replay : Host::Analysis;
  driver = planAndLink(function, {host, byPath, checksLeaks}, built->folder.path());
  const auto linkObserver = [&] {
    const Library::Driver source =
        write(function, driver.plan, {Host::Observer, byPath}, built->folder.path());
    return library_.link(source, built->folder / "observer").binary;
  };
  try {
    if (host == Host::Analysis) driver.observer = linkObserver();
  } catch (const UserError& error) {
    options_.warn(
        fmt::format("the results of `{}` are not recorded: {}", function.name, error.what()));
    driver.plan.observations.clear();
    driver.observer = linkObserver();
  }
  return {built, &driver};
}

std::string FunctionSet::harnessFor(const Function& function) {
  const TemporaryFolder folder;
  library_.compileUnits();
  const suite::CallPlan plan = planAndLink(function, {Host::Analysis, byPath}, folder.path()).plan;
  const std::string file = plan.isCpp ? "driver.cpp" : "driver.c";
  const std::string flags = flagsFor(units_[function.unit], plan);
  const std::string others = plan.prelude.isSource ? " OTHER_SOURCES" : " LIBRARY";
  std::vector<std::string> lines{
      fmt::format("A driver for {}. Correct it as you see fit, and run it with either of",
                  plan.function),
      "",
      fmt::format("  breakpath run {}{}{}", file, others,
                  flags.empty() ? "" : " --cflags " + shellWord(flags.substr(1))),
      fmt::format("  {} -g -fsanitize=fuzzer,address{} {}{}", plan.isCpp ? "clang++" : "clang",
                  flags, file, plan.prelude.isSource ? others : " SOURCES")};
  suite::RunOptions options;
  adopt(std::make_shared<suite::Driver>(suite::Driver{plan}), options);
  if (!plan.assumptions.empty()) lines.insert(lines.end(), {"", "It assumes:"});
  for (const std::string& each : assumptionsOf(plan, options.interpreter.input))
    lines.push_back("- " + each);
  return suite::commentOf(lines) + formatDriver(plan, {Host::Harness, fromHere});
}

void adopt(std::shared_ptr<const suite::Driver> driver, suite::RunOptions& options) {
  const suite::CallPlan& plan = driver->plan;
  interp::InputOptions& input = options.interpreter.input;
  const suite::Slot* rest = plan.rest();
  const uint64_t head = plan.headSize();
  for (const suite::Slot& slot : plan.slots)
    if (slot.kind == suite::Slot::Elements && !slot.file.empty())
      input.strings.push_back({debugger::Channel::File, slot.file,
                               input.standardInput.isDefault
                                   ? interp::SizeRange{0, input.defaultSize, true}
                                   : input.standardInput});
  interp::SizeRange& size = input.standardInput;
  if (!rest || !rest->file.empty()) {
    size = {head, head};
  } else {
    if (size.isDefault && !options.flags.contains("--input-size"))
      size.greatest = rest->most * rest->size;
    size.least += head;
    size.greatest += head;
    size.isDefault &= plan.mayGrow;
    if (size.isDefault) input.setDefaultSize(size.greatest);
  }
  options.flags["--function"] = options.functions = {plan.function};
  options.driver = std::move(driver);
}

} // namespace breakpath::analyzer
