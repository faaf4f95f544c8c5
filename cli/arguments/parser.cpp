#include "cli/arguments/parser.h"

#include "support/error.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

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

/// It would also take the word after `--cflags=`, as a script gives it for an empty variable.
void splitEmptyValues(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word)
    if (word->starts_with("--") && word->find('=') == word->size() - 1) {
      word->pop_back();
      word = words.emplace(word + 1);
    }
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

/// The start of a remedy that names the item nearest to `word`, if one is near enough.
template <typename Items>
std::string suggestionFor(llvm::StringRef word, const Items& items) {
  const auto distanceTo = [&](const auto& item) {
    const bool isCutShort = word.size() > 3 && llvm::StringRef(item.name).starts_with(word);
    return isCutShort ? 1 : word.edit_distance(item.name);
  };
  const auto nearest = std::ranges::min_element(items, {}, distanceTo);
  const size_t mostSlips = word.size() < 3 ? 1 : word.size() < 9 ? 2 : 3;
  if (nearest == items.end() || distanceTo(*nearest) > mostSlips) return "";
  return "did you mean `" + nearest->name + "`? If not, ";
}

[[noreturn]] void refuseCommand(const std::string& word, const Commands& commands) {
  throw UserError("unknown command " + word,
                  suggestionFor(word, commands) + "see `breakpath --help`");
}

/// CLI11 names all the words that it could not use, and only after any other mistake.
[[noreturn]] void refuseFlags(const Command& command, const CLI::App& parsed,
                              const std::string& mistake) {
  const std::string help = "see `breakpath " + command.name + " --help`";
  for (const std::string& word : parsed.remaining())
    if (const std::string flag = word.substr(0, word.find('=')); flag.starts_with("--"))
      throw UserError("unknown flag " + flag, suggestionFor(flag, command.flags) + help);
  throw UserError(mistake, help);
}

/// `help run` stands for `run --help`.
void respellHelp(std::vector<std::string>& words, const Commands& commands) {
  if (words.empty() || words.front() != "help") return;
  words.erase(words.begin());
  words.resize(std::min<size_t>(words.size(), 1));
  if (!words.empty() && (words.front() == "help" || words.front().starts_with('-'))) words.clear();
  if (!words.empty() && std::ranges::count(commands, words.front(), &Command::name) == 0)
    refuseCommand(words.front(), commands);
  words.emplace_back("--help");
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
  respellHelp(words, commands);
  const auto chosen =
      words.empty() ? commands.end() : std::ranges::find(commands, words.front(), &Command::name);
  splitEmptyValues(words);
  if (chosen != commands.end()) fillOmittedValues(*chosen, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (chosen != commands.end())
      refuseFlags(*chosen, *app.get_subcommand(chosen->name), error.what());
    if (!words.empty()) refuseCommand(words.front(), commands);
    throw UserError(error.what(), "see `breakpath --help`");
  }
  const CLI::App& parsed = *app.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, parsed.get_name(), &Command::name);
  return command.start(read(command, parsed, std::move(arguments)));
}

} // namespace breakpath::cli
