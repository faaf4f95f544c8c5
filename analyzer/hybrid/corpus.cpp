#include "analyzer/hybrid/corpus.h"

#include "analyzer/hybrid/shortening.h"

namespace breakpath::analyzer {
namespace {

/// A bug that the process keeps failing to show is given up after so many tries.
constexpr unsigned mostAttempts = 4;
constexpr uint64_t workOfShortening = 20'000'000;

} // namespace

std::string Corpus::addTest(const debugger::Input& input, suite::Outcome outcome) {
  suite::Test test = blank_;
  test.input = input;
  test.outcome = std::move(outcome);
  return suite_.addProvisional(std::move(test));
}

InputRunner::Run Corpus::judge(const debugger::Input& input, uint64_t work) {
  ++runs_;
  InputRunner::Run run = runner_.run(input, work);
  if (run.bug && !confirmed_.contains(*run.bug) && attempts_[*run.bug]++ < mostAttempts)
    report(run, work);
  if (!run.coversNewBranch || run.ending.reason == interp::Ending::Excluded) return run;
  if (!run.bug)
    addTest(run.input, {run.ending.exitStatus});
  else if (confirmed_.contains(*run.bug))
    addTest(run.input, {.bug = std::string(nameOf(std::get<interp::BugKind>(*run.bug)))});
  return run;
}

void Corpus::report(const InputRunner::Run& failing, uint64_t work) {
  uint64_t spent = 0;
  const debugger::Input shortest = shorten(failing.input, [&](const debugger::Input& input) {
    if (spent > workOfShortening) return false;
    ++runs_;
    InputRunner::Run run = runner_.run(input, 2 * failing.work + 10'000);
    spent += run.work;
    const bool stillFails = run.bug == failing.bug;
    if (run.coversNewBranch && !run.bug && run.ending.reason != interp::Ending::Excluded)
      addTest(run.input, {run.ending.exitStatus});
    if (run.hasNewCounts || (run.bug && !attempts_.contains(*run.bug)))
      byProducts_.push_back(std::move(run));
    return stillFails;
  });
  InputRunner::Run shown = runner_.confirm(shortest, work);
  if (!shown.finding) return;
  confirmed_.insert(*shown.bug);
  suite::Finding& finding = *shown.finding;
  finding.test = addTest(finding.input, {.bug = std::string(nameOf(finding.kind))});
  suite_.addFinding(finding);
  found_(finding);
}

} // namespace breakpath::analyzer
