#include "analyzer/default_inputs.h"

#include "debugger/binary/elf_file.h"
#include "debugger/runtime/protocol.h"
#include "suite/calls/driver_source.h"

#include <algorithm>

namespace breakpath::analyzer {
namespace {

using debugger::Channel;
using interp::InputOptions;
using interp::WantedInput;

/// By Wishes. Formulas over longer strings than the last take too long to build.
constexpr std::array<uint64_t, 3> largestSizes{0, 1100, 20'000};
constexpr size_t mostStrings = 48;

bool canGrant(const InputOptions& input, const WantedInput& wanted, Wishes wishes) {
  if (!wanted.channel)
    return wanted.size > input.defaultSize &&
           wanted.size <= largestSizes.at(static_cast<size_t>(wishes));
  return input.strings.size() < mostStrings && std::ranges::none_of(
                                                   input.strings,
                                                   [&](const interp::StringOption& each) {
                                                     return each.channel == wanted.channel &&
                                                            each.name == wanted.name;
                                                   });
}

void addString(suite::RunOptions& options, Channel channel, const std::string& name,
               uint64_t size) {
  constexpr std::array flags{"--arg", "--env", "--file"};
  InputOptions& input = options.interpreter.input;
  input.strings.insert(
      std::ranges::upper_bound(input.strings, channel, {}, &interp::StringOption::channel),
      {channel, name, {size, size == 0 ? input.defaultSize : size, size == 0}});
  options.flags[flags.at(static_cast<size_t>(channel))].push_back(
      (name.empty() ? "" : name + ':') + (size == 0 ? "auto" : std::to_string(size)));
}

void grant(suite::RunOptions& options, const WantedInput& wanted) {
  if (!wanted.channel) {
    options.interpreter.input.setDefaultSize(wanted.size);
    // The head of a driver's input comes on top of the flag.
    const interp::SizeRange& range = options.interpreter.input.standardInput;
    options.flags["--input-size"] = {
        std::to_string(wanted.size - (range.isDefault ? range.least : 0))};
  } else if (wanted.channel == Channel::Argument) {
    for (uint64_t added = 0; added < wanted.size; ++added)
      addString(options, Channel::Argument, "", 0);
  } else {
    addString(options, *wanted.channel, wanted.name, wanted.size);
  }
}

/// Of a harness that `breakpath driver` printed.
void makeRoomForHead(const debugger::ElfFile& binary, InputOptions& input) {
  const debugger::Symbol* symbol = binary.symbol(suite::headSizeVariable);
  if (!symbol || !input.standardInput.isDefault || binary.bytesAt(symbol->address).size() < 2)
    return;
  const std::span<const uint8_t> bytes = binary.bytesAt(symbol->address);
  input.standardInput.least = bytes[0] | bytes[1] << 8;
  input.setDefaultSize(input.standardInput.least + input.defaultSize);
}

} // namespace

void addInputFunctions(suite::RunOptions& options, const Target& target) {
  constexpr const char* randomDevice = "_ZNSt13random_device9_M_getvalEv";
  InputOptions& input = options.interpreter.input;
  options.flags["--inputs"] = {input.isAutomatic ? "auto" : "named"};
  const debugger::ElfFile binary(target.binary());
  makeRoomForHead(binary, input);
  if (!input.isAutomatic) return;

  const auto add = [&](std::string_view name) {
    if (std::ranges::count(input.functions, name) == 0) input.functions.emplace_back(name);
  };
  for (const char* clock : runtime::clockFunctions)
    if (binary.import(clock)) add(clock);
  if (binary.import("_ZNSt6chrono3_V212system_clock3nowEv") ||
      binary.import("_ZNSt6chrono3_V212steady_clock3nowEv"))
    add("clock_gettime");
  if (binary.import(randomDevice)) add(randomDevice);

  // No solver can undo a Mersenne twister, so where its seed may be input, its results are instead.
  for (const debugger::Symbol& symbol : binary.symbols())
    if (binary.import(randomDevice) && symbol.name.starts_with("_ZNSt23mersenne_twister_engine") &&
        symbol.name.ends_with("clEv"))
      add(symbol.name);
}

bool wantsMoreInput(const suite::RunOptions& options, const suite::Results& results,
                    Wishes wishes) {
  return std::ranges::any_of(results.incompleteBecause, [&](const suite::Incompleteness& reason) {
    return reason.wanted && canGrant(options.interpreter.input, *reason.wanted, wishes);
  });
}

bool addWantedInputs(suite::RunOptions& options, const suite::Results& results, Wishes wishes) {
  const bool wantsAny = wantsMoreInput(options, results, wishes);
  for (const suite::Incompleteness& reason : results.incompleteBecause)
    if (reason.wanted && canGrant(options.interpreter.input, *reason.wanted, wishes))
      grant(options, *reason.wanted);
  return wantsAny;
}

} // namespace breakpath::analyzer
