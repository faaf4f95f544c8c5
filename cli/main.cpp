#include "cli/arguments/parser.h"
#include "cli/commands/commands.h"
#include "report/text/terminal.h"
#include "support/error.h"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fcntl.h>
#include <unistd.h>

/// Or else the first files that we open would take their numbers, and get our output.
static void fillClosedStandardStreams() {
  int descriptor = 0;
  while ((descriptor = open("/dev/null", O_RDWR)) >= 0 && descriptor <= STDERR_FILENO) continue;
  if (descriptor >= 0) close(descriptor);
}

int main(int argc, char** argv) {
  using namespace breakpath;
  fillClosedStandardStreams();
  int status = cli::cannotStart;
  try {
    status = cli::runCommandLine(argc, argv);
  } catch (const UserError& error) {
    report::printError(error.what(), error.remedy());
  } catch (const std::exception& error) {
    report::printError(error.what(), "");
  }
  // The static destructors of LLVM and LLDB take time and have nothing to save.
  std::fflush(nullptr);
  std::_Exit(status);
}
