// What the source of a driver and that of a test have in common.
#pragma once

#include "suite/calls/plan.h"

#include <functional>

namespace breakpath::suite {

/// Who runs the source. It decides how blocks and streams are made.
enum class Host : uint8_t { Analysis, Harness, Observer, Replay, Test };

/// Gives what follows `#include`.
using SpellInclude = std::function<std::string(const Prelude::Include&)>;

/// Whether `text` has that identifier.
bool mentions(std::string_view text, std::string_view name);

/// The definitions of the `arg_` functions that `code` calls.
std::string helpersFor(const CallPlan& plan, Host host, std::string_view code);
/// The prelude, and the standard headers that `code` needs.
std::string preludeFor(const CallPlan& plan, const Prelude& prelude, bool isCpp,
                       const SpellInclude& spell, std::string_view code);

/// Each line of `text`, by two blanks.
std::string indented(std::string_view text);
/// A comment of C, with a line for each.
std::string commentOf(const std::vector<std::string>& lines);

} // namespace breakpath::suite
