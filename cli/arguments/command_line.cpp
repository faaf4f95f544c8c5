#include "cli/arguments/command_line.h"

#include <algorithm>
#include <stdexcept>

namespace breakpath::cli {

Flag& Command::addValue(std::string flag, std::string valueName, std::string help,
                        Flag::Reader read) {
  return flags.emplace_back(std::move(flag), std::move(valueName), std::move(help),
                            std::move(read));
}

Flag& Command::addSwitch(std::string flag, std::string help, std::function<void()> set) {
  return addValue(std::move(flag), "", std::move(help),
                  [set = std::move(set)](const std::string&) { set(); });
}

Flag& Command::addOperand(std::string operand, std::string help, Flag::Reader read) {
  Flag& added = addValue(std::move(operand), "", std::move(help), std::move(read));
  added.isRequired = true;
  return added;
}

Flag& Command::flag(const std::string& flag) {
  const auto found = std::ranges::find(flags, flag, &Flag::name);
  if (found == flags.end()) throw std::logic_error(name + " has no flag " + flag);
  return *found;
}

Commands allCommands() {
  Commands commands;
  for (const auto add : {addRunCommands, addStepCommand, addReportCommand, addJobCommands,
                         addSolverCommands, addJulietCommand, addDoctorCommand, addManualCommands})
    add(commands);
  return commands;
}

} // namespace breakpath::cli
