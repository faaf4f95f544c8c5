#include "analyzer/results.h"

namespace breakpath::analyzer {

Location locate(const ir::Program& program, const ir::Place& place) {
  return {place.file == ir::none ? "" : program.files[place.file].path, place.begin, place.end,
          place.caret.line ? place.caret : place.begin};
}

} // namespace breakpath::analyzer
