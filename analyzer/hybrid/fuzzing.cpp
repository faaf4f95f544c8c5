#include "analyzer/hybrid/fuzzing.h"

#include "debugger/binary/debug_info.h"
#include "debugger/runtime/protocol.h"

#include <map>
#include <ranges>

namespace breakpath::analyzer {
namespace {

using debugger::Channel;
using debugger::FuzzedPart;

constexpr std::chrono::milliseconds turn{40};

/// The program's short strings, and its small constant arrays, such as a format's signature.
/// libFuzzer sees the numbers that it compares with by itself.
std::vector<std::string> dictionaryOf(const debugger::Sources& sources) {
  constexpr size_t longest = 24;
  constexpr size_t most = 1000;
  std::set<std::string> words;
  const auto add = [&](std::string_view word) {
    word = word.substr(0, word.find_last_not_of('\0') + 1);
    // What has several blanks is a message.
    if (word.size() > 1 && word.size() <= longest && std::ranges::count(word, ' ') < 2 &&
        words.size() < most)
      words.emplace(word);
  };
  for (const ir::Function& function : sources.program.functions)
    for (const ir::Node& node : function.nodes)
      if (node.op == ir::Op::LiteralAddress && !function.isLibrary)
        add(sources.program.literals[node.literal]);
  const debugger::ElfFile& binary = sources.debugInfo->binary;
  for (const debugger::Symbol& symbol : binary.symbols()) {
    const debugger::Section* section = binary.sectionAt(symbol.address);
    const std::span<const uint8_t> bytes = binary.bytesAt(symbol.address);
    // The compiler's own are the names of functions and of classes.
    if (section && section->name == ".rodata" && symbol.size <= bytes.size() &&
        !symbol.name.starts_with("__") && !symbol.name.starts_with("_ZT"))
      add(debugger::asText(bytes.first(symbol.size)));
  }
  return {words.begin(), words.end()};
}

std::vector<FuzzedPart> partsOf(const interp::Inputs& inputs) {
  constexpr unsigned content = 8, setting = 2;
  const interp::SizeRange size = inputs.standardInput().option.size;
  const bool readsElsewhere =
      std::ranges::any_of(inputs.sources(), [](const interp::SymbolicString& each) {
        return !each.option.isText() && !each.option.name.starts_with("/dev/");
      });
  std::vector<FuzzedPart> parts{{.least = size.least,
                                 .greatest = size.greatest,
                                 .weight = readsElsewhere ? setting : content}};
  unsigned connections = 0;
  for (const interp::SymbolicString& source : inputs.sources()) {
    const interp::StringOption& option = source.option;
    const bool isLater = option.channel == Channel::Connection && connections++ > 0;
    parts.push_back({.string = {{option.channel, option.name}},
                     .isOptional = option.isOptional(),
                     .least = option.size.least,
                     .greatest = option.size.greatest,
                     .weight = isLater || option.channel == Channel::Variable ? 1
                               : option.isText()                              ? setting
                                                                              : content});
  }
  for (const auto& [function, variables] : inputs.results()) {
    constexpr size_t fewestResults = 4, mostResults = 512;
    if (function == runtime::allocationFunction) continue;
    const unsigned bits = std::ranges::max(variables | std::views::transform(&solver::Expr::width));
    const size_t count = std::clamp(std::bit_ceil(variables.size()), fewestResults, mostResults);
    parts.push_back({.function = function,
                     .bits = bits,
                     .greatest = count * ((bits + 7) / 8),
                     .weight = count > fewestResults ? content : setting});
  }
  return parts;
}

double secondsToCompileLargestUnit(const ir::Program& program) {
  constexpr double nodesPerSecond = 100'000;
  std::map<ir::UnitId, double> nodes;
  double most = 0;
  for (const ir::Function& function : program.functions)
    most = std::max(most, nodes[function.unit] += static_cast<double>(function.nodes.size()));
  return most / nodesPerSecond;
}

} // namespace

Fuzzing::Fuzzing(const Target& target, const debugger::Sources& sources,
                 const suite::RunOptions& options, const Cancellation& cancellation)
    : options_{.launch = {target.binary(), options.arguments, options.interpreter.input.functions},
               .folder = target.sharedFolder(),
               .dictionary = dictionaryOf(sources)},
      copy_(sources, target.binary(), options_.folder, cancellation),
      secondsOfLargestUnit_(secondsToCompileLargestUnit(sources.program)) {
  options_.library = copy_.library();
}

void Fuzzing::build() {
  copy_.advance();
  isBuilt_ = copy_.isReady();
}

void Fuzzing::give(const debugger::Input& input) {
  corpus_.push_back(input);
  if (fuzzer_) fuzzer_->give(input);
}

debugger::Fuzzer::Harvest Fuzzing::takeTurn(const interp::Inputs& inputs) {
  if (std::vector<FuzzedPart> parts = partsOf(inputs); parts != options_.parts) {
    options_.parts = std::move(parts);
    fuzzer_.emplace(options_);
    for (const debugger::Input& input : corpus_) fuzzer_->give(input);
  }
  debugger::Fuzzer::Harvest harvest = fuzzer_->runFor(turn);
  if (!inputs.results().empty())
    for (const auto* found : {&harvest.pioneers, &harvest.corpus})
      std::ranges::copy(*found, std::back_inserter(corpus_));
  return harvest;
}

} // namespace breakpath::analyzer
