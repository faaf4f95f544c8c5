// A test holds the results of input functions as bits. Other tools want them with their types.
#pragma once

#include <cstddef>
#include <string_view>

namespace breakpath::suite {

struct ResultType {
  enum Kind : char { Signed, Unsigned, Float };
  /// As C spells it.
  std::string_view name;
  size_t bytes = 0;
  Kind kind = Unsigned;
};

/// The widest unsigned type for a function that is not known.
ResultType typeOfResult(std::string_view function);
/// Whether it is one of SV-COMP's.
bool isNondetFunction(std::string_view function);

} // namespace breakpath::suite
