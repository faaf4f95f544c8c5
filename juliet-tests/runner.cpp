#include "juliet-tests/runner.h"

#include "analyzer/commands/run.h"
#include "juliet-tests/outcome_json.h"
#include "juliet-tests/pool.h"
#include "juliet-tests/rules.h"
#include "suite/files/records.h"
#include "support/files.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::juliet {
namespace {

namespace fs = std::filesystem;

std::string digestOf(std::string text, const std::vector<fs::path>& files) {
  for (const fs::path& file : files)
    if (std::error_code ignored; fs::is_regular_file(file, ignored))
      text += fmt::format(" {} {}", file.filename().string(), llvm::xxh3_64bits(readFile(file)));
  return suite::shortHash(text);
}

/// Of what all outcomes depend on: this very program, its flags, and the suite's support.
std::string digestOfSetting(const Layout& layout, const Options& options) {
  std::string flags = options.compiler == Compiler::Gcc ? "gcc" : "clang";
  for (const auto& [flag, values] : options.analysis.flags)
    for (const std::string& value : values) flags += fmt::format(" {}={}", flag, value);
  std::error_code absent;
  std::vector<fs::path> files(fs::directory_iterator(layout.support, absent), {});
  std::ranges::sort(files);
  files.emplace_back("/proc/self/exe");
  return digestOf(flags, files);
}

Finding findingOf(const suite::Finding& bug, const Case& in) {
  const auto own = std::ranges::find_if(bug.stack, [&](const suite::Finding::Call& call) {
    return std::ranges::count(in.files, fs::path(call.location.file).filename(),
                              &fs::path::filename) > 0;
  });
  const suite::Location& place = own != bug.stack.end() ? own->location : bug.location;
  return {std::string(nameOf(bug.kind)), own != bug.stack.end() ? own->function : "",
          fs::path(place.file).filename(), place.caret.line};
}

Analysis analyze(const Case& analyzed, Side side, const Builder& builder, suite::RunOptions options,
                 const fs::path& folder) {
  Analysis analysis;
  if (analyzed.sourcesOf(side).empty()) return analysis;
  options.targets = {folder / nameOf(side)};
  options.out = folder / fmt::format("{}-suite", nameOf(side));
  options.sources.flags = builder.flagsFor(side);
  try {
    builder.build(analyzed, side, options.targets[0]);
    const auto start = Cancellation::Clock::now();
    Cancellation cancellation;
    const suite::Results results = analyzer::run(options, {}, cancellation);
    analysis.milliseconds = (Cancellation::Clock::now() - start) / std::chrono::milliseconds(1);
    for (const suite::Finding& bug : results.bugs)
      analysis.findings.push_back(findingOf(bug, analyzed));
    for (const suite::Incompleteness& gap : results.incompleteBecause)
      analysis.incompleteBecause.push_back(
          gap.location ? fmt::format("{} (line {})", gap.message, gap.location->caret.line)
                       : gap.message);
  } catch (const std::exception& error) {
    analysis.error = error.what();
  }
  return analysis;
}

/// Runs in the child. What that prints goes to a file in `folder`.
std::string attempt(const Case& attempted, const Builder& builder, const suite::RunOptions& options,
                    const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  const int log = open((folder / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(log, stream);
  const Outcome outcome{analyze(attempted, Side::Bad, builder, options, folder),
                        analyze(attempted, Side::Good, builder, options, folder)};
  return suite::formatVersionedObject(
      0, [&](llvm::json::OStream& json) { writeOutcome(json, outcome); });
}

Outcome outcomeOf(const TaskEnd& end, const fs::path& folder) {
  Outcome outcome;
  if (end.failure.empty())
    outcome = readOutcome(
        {suite::parseVersionedObject(end.answer, folder, "outcome"), folder, "outcome"});
  else
    outcome.bad.error = outcome.good.error = "the case's analysis " + end.failure;
  outcome.cpuMilliseconds = end.cpuMilliseconds;
  return outcome;
}

} // namespace

std::vector<Score> scoreCases(const Layout& layout, const Options& options, Journal& journal,
                              const std::function<void(const Progress&)>& progressed,
                              const Cancellation& cancellation) {
  const std::string setting = digestOfSetting(layout, options);
  std::vector<std::optional<Score>> scores(layout.cases.size());
  std::vector<std::string> digests;
  std::vector<const Case*> left;
  for (const Case& each : layout.cases) {
    const Outcome* known =
        journal.find(each.name(), digests.emplace_back(digestOf(setting, each.files)));
    // An error may have been the host's, such as a full disk.
    if (known && !judge(each, *known).hasError())
      scores[digests.size() - 1] = {each, *known, judge(each, *known)};
    else
      left.push_back(&each);
  }
  // In a mixed order, the pace so far tells the time left.
  std::ranges::sort(left, {}, [](const Case* each) { return llvm::xxh3_64bits(each->name()); });
  const size_t kept = scores.size() - left.size();
  Progress progress{scores.size(), kept, kept};

  const TemporaryFolder scratch;
  std::optional<Builder> builder;
  if (!left.empty()) builder.emplace(options.compiler, layout.support, left, scratch.path());
  suite::RunOptions analysis = options.analysis;
  analysis.flags.clear();
  // The flags are known, so no compilation database that happens to lie nearby is to be read.
  analysis.sources.buildDirectory = scratch.path();
  writeFile(scratch / "compile_commands.json", "[]");
  const fs::path folders = fs::absolute(options.out) / "cases";

  const auto work = [&](size_t task) {
    setenv("TMPDIR", scratch.path().c_str(), 1);
    return attempt(*left[task], *builder, analysis, folders / left[task]->name());
  };
  const auto ended = [&](size_t task, const TaskEnd& end) {
    const Case& done = *left[task];
    const size_t index = &done - layout.cases.data();
    const Outcome outcome = outcomeOf(end, folders / done.name());
    journal.add(done.name(), digests[index], outcome);
    progress.latest = &scores[index].emplace(done, outcome, judge(done, outcome));
    if (progress.latest->verdicts.passes()) fs::remove_all(folders / done.name());
    ++progress.done;
    progressed(progress);
  };
  // Two analyses that keep to their limit, and the builds on a busy machine.
  const std::chrono::duration<double> patience(2 * analysis.limits.seconds + 120);
  progressed(progress);
  runForked({left.size(), options.jobs, patience, work, ended}, cancellation);

  std::vector<Score> done;
  for (std::optional<Score>& score : scores)
    if (score) done.push_back(std::move(*score));
  return done;
}

} // namespace breakpath::juliet
