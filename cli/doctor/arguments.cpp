#include "cli/arguments/command_line.h"
#include "cli/doctor/checkup.h"
#include "report/text/terminal.h"
#include "support/text.h"

#include <array>
#include <cstdio>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

int doctorCommand(const Given&) {
  // In the order of Diagnosis::State.
  constexpr std::array labels{"ok     ", "warning", "FAILED ", "skipped"};
  constexpr std::array styles{report::Style::Good, report::Style::Warning, report::Style::Error,
                              report::Style::Faint};
  bool isBroken = false;
  checkMachine([&](const Diagnosis& diagnosis) {
    isBroken |= diagnosis.state == Diagnosis::Broken;
    fmt::print("{} {}: {}\n",
               report::styled(stdout, styles.at(diagnosis.state), labels.at(diagnosis.state)),
               diagnosis.subject, forTerminal(diagnosis.finding));
    if (!diagnosis.remedy.empty())
      fmt::print("        remedy: {}\n", forTerminal(diagnosis.remedy));
    std::fflush(stdout);
  });
  return isBroken ? 1 : 0;
}

} // namespace

void addDoctorCommand(Commands& commands) {
  commands
      .emplace_back("doctor", "Check that this machine can run an analysis, and say how to mend it",
                    "Exit status: 0 it can, 1 it cannot.")
      .start = doctorCommand;
}

} // namespace breakpath::cli
