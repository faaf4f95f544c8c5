#include "analyzer/hybrid/corpus.h"

#include "analyzer/hybrid/shortening.h"

namespace breakpath::analyzer {
namespace {

/// A bug that the process keeps failing to show is given up after so many tries.
constexpr unsigned mostAttempts = 4;
constexpr uint64_t workOfShortening = 20'000'000;

} // namespace

std::string Corpus::addTest(const debugger::Input& input, suite::Outcome outcome) {
  return suite_.addProvisional(blank_.with(input, std::move(outcome)));
}

void Corpus::keep(const InputRunner::Run& run) {
  if (run.ending.reason == interp::Ending::Excluded) return;
  if (!run.bug)
    addTest(run.input, {run.ending.exitStatus});
  else if (isConfirmed(*run.bug))
    addTest(run.input, suite::outcomeAt(run.bug->kind));
}

InputRunner::Run Corpus::judge(const debugger::Input& input, uint64_t work, bool isShort) {
  ++runs_;
  InputRunner::Run run = runner_.run(input, work);
  if (run.bug && !isConfirmed(*run.bug) && attempts_[*run.bug]++ < mostAttempts)
    report(isShort ? run.input : shortest(run), work);
  if (run.coversNewBranch) keep(run);
  return run;
}

debugger::Input Corpus::shortest(const InputRunner::Run& failing) {
  // An update's old tests may run past the deadline, and their findings must still be confirmed.
  const Cancellation& cancellation = runner_.environment().cancellation;
  uint64_t spent = 0;
  return shorten(failing.input, numberBytes_, [&](const debugger::Input& input) {
    if (spent > workOfShortening || Cancellation::Clock::now() > cancellation.deadline())
      return false;
    ++runs_;
    InputRunner::Run run = runner_.run(input, 2 * failing.work + 10'000);
    spent += run.work;
    const bool stillFails = run.bug == failing.bug;
    if (run.coversNewBranch) keep(run);
    if (run.hasNewCounts || (run.bug && !attempts_.contains(*run.bug)))
      byProducts_.push_back(std::move(run));
    return stillFails;
  });
}

void Corpus::report(const debugger::Input& input, uint64_t work) {
  InputRunner::Run shown = runner_.confirm(input, work);
  if (!shown.finding) return;
  confirmed_.insert(*shown.bug);
  suite::Finding& finding = *shown.finding;
  finding.test = addTest(finding.input, suite::outcomeAt(finding.kind));
  suite_.addFinding(finding);
  found_(finding);
}

} // namespace breakpath::analyzer
