#pragma once

#include "frontend/program.h"

namespace breakpath::ir {

/// A Place that outlives the parsed program.
struct Location {
  std::string file;
  Position begin;
  Position end;
  Position caret;
};

inline Location locate(const Program& program, const Place& place) {
  return {place.file == none ? "" : program.files[place.file].path, place.begin, place.end,
          place.caret.line ? place.caret : place.begin};
}

} // namespace breakpath::ir
