#pragma once

#include "analyzer/arguments/plan_builder.h"

namespace breakpath::analyzer {

struct PlannedCall {
  /// It has no names and no preludes yet.
  suite::CallPlan plan;
  /// The headers or prototypes of all that it calls, if that can do without the source.
  std::optional<suite::Prelude> declared;
};

/// Throws Unmakeable.
PlannedCall planCall(const frontend::api::Api& api, const frontend::api::Function& function);

} // namespace breakpath::analyzer
