#include "debugger/sources/source_finder.h"

#include "debugger/binary/producer.h"
#include "debugger/launch/harness.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranking.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

namespace fs = std::filesystem;

/// How many folders up from the binary or a source its project may start.
constexpr int searchHeight = 3;

/// `folder` and those above it, nearest first.
std::vector<fs::path> upwardFrom(fs::path folder, int height = searchHeight) {
  std::vector<fs::path> folders;
  for (; height >= 0 && folder.has_relative_path(); --height, folder = folder.parent_path())
    folders.push_back(folder);
  return folders;
}

std::optional<fs::path> withoutPrefix(const fs::path& path, const fs::path& prefix) {
  fs::path rest = path.lexically_relative(prefix);
  if (rest.empty() || *rest.begin() == "..") return std::nullopt;
  return rest;
}

/// GCC's own headers must not come before Clang's, and the others are searched anyway.
bool isSystemFolder(const fs::path& folder) {
  return withoutPrefix(folder, "/usr/lib/gcc") || withoutPrefix(folder, BREAKPATH_LLVM_ROOT) ||
         withoutPrefix(folder, "/usr/include/x86_64-linux-gnu") || folder == "/usr/include" ||
         folder == "/usr";
}

/// The user's paths count from where the user is, if they are there, and else from the build.
std::vector<std::string> withAbsoluteFolders(std::vector<std::string> flags) {
  for (size_t index = 0; index < flags.size(); ++index)
    for (const std::string option : {"-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flags[index].starts_with(option)) continue;
      const bool isJoined = flags[index] != option || index + 1 == flags.size();
      std::string& word = isJoined ? flags[index] : flags[++index];
      const std::string lead = isJoined ? option : "";
      const fs::path path = word.substr(lead.size());
      if (isPresent(path)) word = lead + fs::absolute(path).string();
      break;
    }
  return flags;
}

/// Clang shows that it optimised only in functions.
bool agreesOnOptimisation(const frontend::SourceUnit& entry, const DebugUnit& unit) {
  return asksForOptimisation(entry.flags) == unit.isOptimised ||
         (!unit.recordsOptions && unit.functions.empty());
}

/// Build systems name the objects of a target after it, as in `CMakeFiles/wide.dir/table.c.o`.
bool isForTarget(const frontend::SourceUnit& entry, const fs::path& binary) {
  const auto output = std::ranges::find(entry.flags, "-o");
  if (entry.flags.end() - output < 2) return false;
  const std::string name = binary.filename();
  return std::ranges::any_of(fs::path(output[1]), [&](const fs::path& part) {
    return part.native().starts_with(name + '.') || part.native().starts_with(name + '-');
  });
}

} // namespace

SourceFinder::SourceFinder(const DebugInfo& info, const SourceOptions& options,
                           const fs::path& origin)
    : info_(info), options_(options),
      binaryFolder_(fs::canonical(origin.empty() ? info.binary.path() : origin).parent_path()) {
  for (const auto& [from, to] : options.sourceMap)
    moves_.emplace_back(fs::path(from).lexically_normal(), fs::absolute(to));
  const fs::path& build = options.buildDirectory;
  if (!build.empty() && !isPresent(build / "compile_commands.json"))
    throw UserError("there is no compile_commands.json in " + build.string(),
                    "have the build write one (cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or bear "
                    "-- make), or give the flags with --cflags");
}

fs::path SourceFinder::locate(const fs::path& recorded) const {
  const fs::path normal = recorded.lexically_normal();
  for (size_t index = 0; index < moves_.size(); ++index) {
    const auto rest = withoutPrefix(normal, moves_[index].first);
    if (!rest) continue;
    fs::path moved = *rest == "." ? moves_[index].second : moves_[index].second / *rest;
    const bool isGuess = index >= options_.sourceMap.size();
    if (isPresent(moved) && !(isGuess && recorded.is_absolute() && isPresent(recorded)))
      return moved;
  }
  // After a symbolic link, `..` does not undo the name before it.
  std::error_code ignored;
  const bool isSame = !isPresent(recorded) || fs::equivalent(recorded, normal, ignored);
  return fs::absolute(isSame ? (normal.empty() ? "." : normal) : recorded);
}

/// A project that was moved keeps its shape, so some tail of the old path leads to the source from
/// the binary's folder or one above it. The longest tail wins.
fs::path SourceFinder::findSource(const DebugUnit& unit) {
  const fs::path recorded = info_.files[unit.file].path.lexically_normal();
  if (fs::path path = locate(info_.files[unit.file].path); isPresent(path)) return path;
  fs::path prefix;
  for (const fs::path& part : recorded) {
    const fs::path tail = prefix.empty() ? recorded : recorded.lexically_relative(prefix);
    for (const fs::path& folder : upwardFrom(binaryFolder_)) {
      if (tail.is_absolute() || !isPresent(folder / tail)) continue;
      // The folders around the two moved together.
      const auto olds = upwardFrom(prefix);
      const auto news = upwardFrom(folder);
      moves_.emplace_back(prefix.empty() ? "." : prefix, folder);
      for (size_t up = 1; up < std::min(olds.size(), news.size()); ++up)
        moves_.emplace_back(olds[up], news[up]);
      return folder / tail;
    }
    prefix /= part;
  }
  throw UserError("cannot find the source file " + recorded.string(),
                  "if the sources have moved, say where they are: --source-map " +
                      recorded.parent_path().string() + "=NEW_FOLDER");
}

std::vector<frontend::SourceUnit> SourceFinder::entriesFor(const DebugUnit& unit,
                                                           const fs::path& source) {
  std::vector<fs::path> folders{options_.buildDirectory};
  if (options_.buildDirectory.empty()) {
    folders.clear();
    for (const fs::path& start : {binaryFolder_, locate(unit.directory), source.parent_path()})
      for (const fs::path& folder : upwardFrom(start))
        for (const fs::path& candidate : {folder, folder / "build"})
          if (std::ranges::count(folders, candidate) == 0) folders.push_back(candidate);
  }
  const fs::path recorded = info_.files[unit.file].path.lexically_normal();
  for (const fs::path& folder : folders) {
    if (!isPresent(folder / "compile_commands.json")) continue;
    const frontend::CompilationDatabase& database =
        databases_.try_emplace(folder, folder).first->second;
    std::vector<frontend::SourceUnit> entries = database.commandsFor(source);
    if (entries.empty() && recorded != source && recorded.is_absolute())
      entries = database.commandsFor(recorded);
    // What we came upon ourselves may be the database of another build.
    if (options_.buildDirectory.empty())
      std::erase_if(entries, [&](const auto& entry) { return !agreesOnOptimisation(entry, unit); });
    sortStably(entries, [&](const frontend::SourceUnit& entry) {
      return std::tuple(!agreesOnOptimisation(entry, unit), entry.compiler != unit.compiler,
                        !isForTarget(entry, info_.binary.path()));
    });
    if (!entries.empty()) return entries;
  }
  return {};
}

std::vector<std::string> SourceFinder::relocated(std::vector<std::string> flags) const {
  if (moves_.empty()) return flags;
  for (std::string& flag : flags)
    for (const std::string option : {"", "-I", "-isystem", "-iquote", "-idirafter", "-include"})
      if (flag.starts_with(option + "/"))
        flag.replace(option.size(), flag.size(), locate(flag.substr(option.size())).string());
  return flags;
}

/// The line tables show the folders of headers, but not how the headers were named, and Clang's
/// leave out those that only declare. So the folders nearby are tried too, after all others.
std::vector<std::string> SourceFinder::includeFlags(const DebugUnit& unit) {
  if (std::exchange(movesOfGuesses_, moves_.size()) != moves_.size()) guesses_.clear();
  std::vector<const Guesses*> shown;
  const auto addFolder = [&](const std::string& recorded) {
    const auto [known, isNew] = guesses_.try_emplace(recorded);
    if (isNew) known->second = guessesAt(locate(recorded));
    if (std::ranges::count(shown, &known->second) == 0) shown.push_back(&known->second);
  };
  if (allFolders_.empty())
    for (const DebugFile& file : info_.files) allFolders_.insert(file.path.parent_path());
  for (const uint32_t file : unit.files) addFolder(info_.files[file].path.parent_path());
  std::ranges::for_each(allFolders_, addFolder);
  addFolder(unit.directory);

  Folders folders;
  for (const auto kind : {&Guesses::own, &Guesses::nearby})
    for (const Guesses* each : shown) folders.set_union(each->*kind);
  std::vector<std::string> flags;
  for (const std::string& folder : folders) flags.insert(flags.end(), {"-idirafter", folder});
  return flags;
}

SourceFinder::Guesses SourceFinder::guessesAt(const fs::path& folder) {
  Guesses guesses;
  if (isSystemFolder(folder)) return guesses;
  if (isPresent(folder)) guesses.own.push_back(folder);
  for (const fs::path& nearby : upwardFrom(folder, 1))
    for (const fs::path& each : {nearby, nearby / "include"})
      if (!isSystemFolder(each) && isPresent(each)) guesses.nearby.push_back(each);
  return guesses;
}

std::vector<frontend::SourceUnit> SourceFinder::commandsFor(const DebugUnit& unit) {
  const fs::path source = findSource(unit);
  std::vector<frontend::SourceUnit> commands;
  if (!options_.areFlagsComplete) commands = entriesFor(unit, source);
  const auto append = [](std::vector<std::string>& flags, const std::vector<std::string>& more) {
    flags.insert(flags.end(), more.begin(), more.end());
  };
  for (frontend::SourceUnit& entry : commands) {
    if (!agreesOnOptimisation(entry, unit))
      entry.flags.emplace_back(unit.isOptimised ? "-O2" : "-O0");
    if (unit.recordsOptions) append(entry.flags, unit.flags);
  }
  commands.push_back({source, unit.directory, unit.flags});

  const std::vector<std::string> guessed = includeFlags(unit);
  for (frontend::SourceUnit& command : commands) {
    command = {source,        locate(command.directory), relocated(command.flags),
               unit.compiler, unit.compilerVersion,      unit.isCpp,
               command.driver};
    if (!isPresent(command.directory)) command.directory = source.parent_path();
    append(command.flags, withAbsoluteFolders(options_.flags));
    // What the user gives is for reading the source, and does not change how it was built.
    if (!unit.isOptimised && asksForOptimisation(options_.flags)) command.flags.emplace_back("-O0");
    append(command.flags, guessed);
    append(command.flags, flagsForPreprocessed(source));
    // Line tables do not show a header that only declares. The name is for `__FILE__`.
    append(command.flags, {"-idirafter", harnessIncludeFolder()});
    if (!unit.name.starts_with('-') && !unit.name.starts_with('@'))
      command.flags.push_back(unit.name);
  }
  return commands;
}

std::string howToGiveFlags(const SourceOptions& options) {
  const std::string byHand = "give the -D and -I flags of the build with --cflags";
  return options.buildDirectory.empty() ? byHand + ", or its compilation database with -p" : byHand;
}

} // namespace breakpath::debugger
