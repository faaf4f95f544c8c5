// A scratch project for the tests of sources and code maps: write files, build them, load them.
#pragma once

#include "debugger/sources.h"
#include "support/command.h"
#include "support/error.h"
#include "support/files.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

namespace breakpath::debugger::testing {

inline const std::array<std::string, 2> bothCompilers{"clang-19", "gcc"};

struct ScratchProject {
  TemporaryFolder folder;

  void write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    writeFile(folder / name, text);
  }

  /// Runs a line of shell in the folder, and returns its output.
  std::string shell(const std::string& line) const {
    const CommandResult result = runCommand({"sh", "-c", line}, folder.path());
    REQUIRE_MESSAGE(result.status == 0, line, "\n", result.output);
    return result.output;
  }

  /// Builds `program` from `main.c`.
  void build(const std::string& command, std::string_view source) const {
    write("main.c", source);
    shell(command + " -g -w main.c -o program");
  }

  Sources load(const SourceOptions& options = {}, const char* binary = "program") const {
    return loadSources(folder / binary, options);
  }

  /// The cause and the remedy, or "accepted".
  std::string refusal(const SourceOptions& options = {}, const char* binary = "program") const {
    try {
      load(options, binary);
      return "accepted";
    } catch (const UserError& error) {
      return error.what() + ("\n" + error.remedy());
    }
  }
};

template <typename Things>
auto idOf(const Things& things, std::string_view name) {
  const auto found =
      std::ranges::find_if(things, [&](const auto& thing) { return thing.name == name; });
  REQUIRE_MESSAGE(found != things.end(), name);
  constexpr bool areGlobals = std::same_as<typename Things::value_type, ir::Global>;
  return std::conditional_t<areGlobals, ir::GlobalId, ir::FunctionId>(found - things.begin());
}

} // namespace breakpath::debugger::testing
