#include "cli/arguments/parser.h"
#include "cli/commands/commands.h"
#include "report/text/terminal.h"
#include "support/error.h"

#include <cstdio>
#include <cstdlib>
#include <exception>

int main(int argc, char** argv) {
  using namespace breakpath;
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
