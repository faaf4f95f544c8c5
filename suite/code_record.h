// The functions that an exploration has run, by which an update tells what an edit can affect.
#pragma once

#include "frontend/ids.h"
#include "suite/encoding/lines.h"

#include <map>
#include <set>

namespace breakpath::suite {

struct CodeRecord {
  struct Function {
    /// Of its nodes and of the variables that they name. Zero if not all of that is known.
    uint64_t hash = 0;
    /// As Coverage numbers them, or `ir::none`.
    uint32_t file = ir::none;
    uint32_t firstLine = 0;
    uint32_t lastLine = 0;
    /// The sides of its decisions that were taken, by numbers that only equal code shares.
    std::set<uint32_t> ways;
  };

  /// A hash of all else that an exploration depends on, such as the sizes of input.
  uint64_t setting = 0;
  /// The program looked at a file or a variable that is not input, and that may change unnoticed.
  bool sawOutside = false;
  /// By a hash of their names.
  std::map<uint64_t, Function> functions;
  /// How many its file says that there are. One that was lost would pass for unreached.
  uint64_t listed = 0;

  void absorb(CodeRecord part);
  Lines write() const;
  bool read(std::string_view line);
};

} // namespace breakpath::suite
