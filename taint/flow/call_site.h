// A call with its operands resolved to vertices, kept until its callees are known.
#pragma once

#include "taint/flow/builder.h"

namespace breakpath::taint::flow {

struct CallSite {
  struct Argument {
    Vertex value = none;
    ir::Passing passing;
    /// An integer whose value is known, or zero for a null pointer.
    std::optional<int64_t> constant;
    /// A null pointer, a string literal or a function, as written.
    bool needsNoCheck = false;

    bool isPointer() const { return passing.type.kind == ir::Type::Pointer; }
  };

  Origin origin;
  const ir::Call* call = nullptr;
  Vertex pointer = none;
  std::vector<Argument> arguments;
  Vertex result = none;
  Vertex resultAddress = none;
};

} // namespace breakpath::taint::flow
