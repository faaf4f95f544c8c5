#include "cli/arguments/parser.h"

#include "support/error.h"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace breakpath::cli {
namespace {

void describe(const Command& command, CLI::App& app) {
  app.footer(command.footer);
  for (const Flag& flag : command.flags) {
    CLI::Option* option =
        flag.isSwitch()
            ? app.add_flag(flag.name, flag.help)
            : app.add_option(flag.name, CLI::callback_t{}, flag.help)
                  ->type_name(flag.isValue ? "[" + flag.valueName + "]" : flag.valueName);
    if (flag.takesMany) option->expected(1, -1)->allow_extra_args();
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->required(flag.isRequired);
  }
  for (const Flag& flag : command.flags)
    for (const std::string& other : flag.excludes) app.get_option(flag.name)->excludes(other);
}

/// CLI11 would take any word after such a flag for its value.
void fillOmittedValues(const Command& command, std::vector<std::string>& words) {
  for (const Flag& flag : command.flags)
    for (auto word = words.begin(); flag.isValue && word != words.end(); ++word)
      if (*word == flag.name && (word + 1 == words.end() || !flag.isValue(word[1])))
        word = words.emplace(word + 1);
}

std::vector<std::string> takeProgramArguments(std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.end()) return {};
  std::vector arguments(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return arguments;
}

Given read(const Command& command, const CLI::App& parsed, std::vector<std::string> arguments) {
  Given given{.programArguments = std::move(arguments)};
  for (const Flag& flag : command.flags) {
    const CLI::Option& option = *parsed.get_option(flag.name);
    if (option.count() == 0 || (flag.isSwitch() && !option.as<bool>())) continue;
    given.values[flag.name] = option.results();
    std::ranges::for_each(option.results(), flag.read);
  }
  return given;
}

} // namespace

Given readFlags(const Command& command, std::vector<std::string> words) {
  std::vector<std::string> arguments = takeProgramArguments(words);
  CLI::App app;
  describe(command, app);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UserError(error.what(), "");
  }
  return read(command, app, std::move(arguments));
}

int runCommandLine(int argc, char** argv) {
  CLI::App app("Finds the inputs that make a C or C++ program fail, by running it in a debugger.",
               "breakpath");
  app.set_version_flag("--version", "breakpath " BREAKPATH_VERSION);
  app.require_subcommand(1);
  const Commands commands = allCommands();
  for (const Command& command : commands)
    describe(command, *app.add_subcommand(command.name, command.summary));

  std::vector<std::string> words(argv + 1, argv + argc);
  std::vector<std::string> arguments = takeProgramArguments(words);
  const auto chosen =
      words.empty() ? commands.end() : std::ranges::find(commands, words.front(), &Command::name);
  if (chosen != commands.end()) fillOmittedValues(*chosen, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (chosen != commands.end())
      throw UserError(error.what(), "see `breakpath " + chosen->name + " --help`");
    throw UserError(words.empty() ? error.what() : "unknown command " + words.front(),
                    "see `breakpath --help`");
  }
  const CLI::App& parsed = *app.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, parsed.get_name(), &Command::name);
  return command.start(read(command, parsed, std::move(arguments)));
}

} // namespace breakpath::cli
