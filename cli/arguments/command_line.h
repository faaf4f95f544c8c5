// The commands and their flags as plain data, which the parser, the manual page and shell
// completion all read. Only parser.cpp includes CLI11, which is slow to compile.
//
//   const auto options = std::make_shared<StoreOptions>();
//   Command& command = commands.emplace_back("store", "Show or clear the stores");
//   command.addSwitch("--clear", "Remove all records", [options] { options->clears = true; });
//   command.start = [options](const Given&) { return storeCommand(*options); };
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace breakpath::cli {

struct Flag {
  /// Throws UserError for a bad value. A flag that is given twice is read twice.
  using Reader = std::function<void(const std::string&)>;

  /// An operand's has no dash.
  std::string name;
  /// Empty for a switch and for an operand.
  std::string valueName;
  std::string help;
  Reader read;
  bool isRequired = false;
  /// Of an operand: it takes all words that are left.
  bool takesMany = false;
  std::vector<std::string> excludes;
  /// If set, the value may be left out, and is then empty. It tells if the next word is one.
  std::function<bool(const std::string&)> isValue;

  bool isOperand() const { return !name.starts_with('-'); }
  bool isSwitch() const { return !isOperand() && valueName.empty(); }
};

/// Reads a value as it is: into a string or a path, or onto the end of a list of them.
template <typename Place>
Flag::Reader into(Place& place) {
  return [&place](const std::string& text) {
    if constexpr (requires { place.emplace_back(text); })
      place.emplace_back(text);
    else
      place = text;
  };
}

/// What the user typed.
struct Given {
  /// By the name of the flag or operand.
  std::map<std::string, std::vector<std::string>> values;
  /// Those after `--`.
  std::vector<std::string> programArguments;

  bool has(const std::string& flag) const { return values.contains(flag); }
};

struct Command {
  std::string name;
  std::string summary;
  std::string footer;
  std::deque<Flag> flags;
  /// Runs once all flags are read, and gives the exit status.
  std::function<int(const Given&)> start;

  Flag& addValue(std::string flag, std::string valueName, std::string help, Flag::Reader read);
  Flag& addSwitch(std::string flag, std::string help, std::function<void()> set);
  /// It is required.
  Flag& addOperand(std::string operand, std::string help, Flag::Reader read);
  /// One that was added before.
  Flag& flag(const std::string& flag);
};

using Commands = std::deque<Command>;

/// In the order of `breakpath --help`.
Commands allCommands();

void addRunCommands(Commands& commands);
void addStepCommand(Commands& commands);
void addReportCommand(Commands& commands);
void addJobCommands(Commands& commands);
void addSolverCommands(Commands& commands);
void addJulietCommand(Commands& commands);
void addDoctorCommand(Commands& commands);
void addManualCommands(Commands& commands);

} // namespace breakpath::cli
