// A plan as a harness in libFuzzer's form.
#pragma once

#include "interp/state/options.h"
#include "suite/calls/driver.h"
#include "suite/calls/source_parts.h"

namespace breakpath::suite {

/// A harness with this variable gets so many bytes of input, and the default size on top.
inline constexpr const char* headSizeVariable = "breakpath_head_size";

struct DriverOptions {
  /// But for a Harness, the source has a `main` that takes standard input.
  Host host = Host::Harness;
  SpellInclude spell;
  /// It exits right after the call, so that all which the caller holds is no leak.
  bool checksLeaks = false;
};

std::string formatDriver(const CallPlan& plan, const DriverOptions& options);

/// An observer takes any one argument to mean that fresh memory is to hold other garbage. This
/// reads what it printed. Nothing if it made no call.
std::optional<CallResult> parseObservations(std::string_view output, int exitStatus);
/// Such as "result is 3", if that line of its output holds an observation.
std::optional<std::string> describeObservation(const CallPlan& plan, std::string_view line);

} // namespace breakpath::suite
