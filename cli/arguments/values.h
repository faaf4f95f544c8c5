// The values of flags. Each function throws a UserError that names the flag.
#pragma once

#include "interp/state/options.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace breakpath::cli {

/// From 1 to `greatest`, with K, M or G if the user likes.
uint64_t parseAmount(std::string_view flag, const std::string& text,
                     uint64_t greatest = ~uint64_t{0});
double parseSeconds(std::string_view flag, const std::string& text);
/// From 0 to 100, with or without its sign.
double parsePercent(std::string_view flag, const std::string& text);
/// N or MIN..MAX.
interp::SizeRange parseInputSize(std::string_view flag, const std::string& text);
/// Reads SIZE for an argument, or else NAME:SIZE, and puts it in its place among `strings`.
void addInputString(std::string_view flag, debugger::Channel channel, const std::string& text,
                    std::vector<interp::StringOption>& strings);
/// The index of the choice.
size_t parseChoice(std::string_view flag, const std::string& text,
                   std::span<const std::string_view> choices);
/// Kinds with commas between them.
void addChecks(const std::string& text, interp::Checks& checks);
bool isListOfChecks(const std::string& text);
/// FROM..TO, of which either may be empty.
std::pair<std::string, std::string> parseRange(const std::string& text);
std::pair<std::string, std::string> parseSourceMap(const std::string& text);
/// As a shell would, with no expansion.
std::vector<std::string> splitFlags(const std::string& text);

} // namespace breakpath::cli
