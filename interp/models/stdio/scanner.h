// `scanf` as formulas. The text is a row of cells, and the scanner knows for each cell the inputs
// for which it is there. Each directive walks the row once and moves those conditions along.
#pragma once

#include "frontend/format.h"
#include "interp/models/stdio/stream.h"
#include "interp/models/text/units.h"
#include "interp/semantics/control/library_call.h"

namespace breakpath::interp {

class Scanner {
public:
  /// What a directive stores: `text` whole, so with a length of zero for inputs that store nothing.
  /// A number is one unit.
  struct Assignment {
    unsigned argument = 0;
    Text text;
  };

  static bool canServe(const frontend::ScanDirective& directive);

  Scanner(const LibraryCall& call, std::vector<Cell> cells);

  /// It may fork, and changes nothing else of the path. False if a float is so long that only the
  /// process can read.
  bool scan(std::span<const frontend::ScanDirective> directives);

  const std::vector<Assignment>& assignments() const { return assignments_; }
  /// What `scanf` returns.
  Term result() const;
  /// The cell at which it stopped, and whether it had looked at that.
  Term stop() const { return stop_; }
  Term lookedAhead() const { return lookedAhead_; }
  /// The inputs for which it leaves `errno` as ERANGE, and those for which it leaves it zero.
  Term setsRangeError() const { return error_ == OutOfRange; }
  Term clearsError() const { return error_ == Cleared; }

private:
  enum Error : uint8_t { Unchanged, Cleared, OutOfRange };
  enum class LooksPastWidth : bool { No, Yes };

  template <typename Takes>
  Term walk(std::optional<unsigned> width, LooksPastWidth looksPast, Takes takes);
  Term place() const;
  Term isAtEnd() const;
  void noteLook(Term when, Term errorIfFirst);
  void failIf(Term condition);
  void failIfAtEnd();

  void skipSpaces(bool isBeforeConversion);
  void match(char character);
  void convert(const frontend::ScanDirective& directive);
  Term readInteger(const frontend::ScanDirective& directive);
  Term readFloat(const frontend::ScanDirective& directive);
  Text readCharacters(const frontend::ScanDirective& directive);

  const LibraryCall& call_;
  ExecutionContext& path_;
  std::vector<Cell> cells_;
  /// By cell: the inputs that are there, and have not failed.
  std::vector<Term> isAt_;
  /// The inputs that have not failed.
  Term goesOn_;
  Term start_, stop_, lookedAhead_;
  Term assigned_, ranOutOfInput_;
  Term error_, sawEnd_, errorAtEnd_;
  std::vector<Assignment> assignments_;
  unsigned conversions_ = 0;
  bool needsNativeRun_ = false;
};

} // namespace breakpath::interp
