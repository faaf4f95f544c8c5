// Reading a string whose start, characters and end may all depend on input.
//
//   TextScan scan(path, pointer);
//   while (const auto unit = scan.next()) scan.stopIf(*unit == 0);
//   const Term length = scan.finish();
#pragma once

#include "interp/models/text/units.h"

#include <optional>
#include <string>

namespace breakpath::interp {

/// Gives the units from a pointer on, one by one. It serves to walk two strings in step.
class TextReader {
public:
  TextReader(ExecutionContext& path, const Value& pointer, unsigned unit = narrow);

  /// The next unit, which the real function reads for the inputs that meet `reached`. Nothing once
  /// no input reads on within the object, now or, for those that meet `startsLater`, later.
  std::optional<Term> next(Term reached, std::optional<Term> startsLater = std::nullopt);
  /// How many units next() has given.
  uint64_t count() const { return count_; }
  /// The width that any such count fits in.
  unsigned countBits() const { return unitsRead_.width(); }
  /// Reports the inputs that read past the object.
  void finish() { finish(region_, unitsRead_.like(0)); }
  /// The same for a function that starts at `start`, which lies `skipped` units on.
  void finish(Region& start, Term skipped);

  /// Whether it is a bug to read a unit that nothing has set.
  bool checksUnset = true;

private:
  bool isPastEnd() const;

  ExecutionContext& path_;
  Region region_;
  unsigned unit_;
  uint64_t room_;
  uint64_t count_ = 0;
  Term unitsRead_;
  /// The inputs that read a unit which nothing has set, if that is checked.
  Term readsUnset_;
  bool readsGarbage_ = false;
};

/// Walks one string up to where the caller stops. It visits the places of the object, not the
/// indices of the string, so a start that depends on input costs no look-up for each unit.
class TextScan {
public:
  /// It reads at most `limit` units. See touchesNothing for a limit of zero.
  TextScan(ExecutionContext& path, const Value& pointer, unsigned unit = narrow,
           std::optional<Term> limit = std::nullopt);

  std::optional<Term> next();
  /// The inputs for which the scan starts at the unit that next() gave, and those that reach it.
  Term startsHere() const { return start_ == index(); }
  Term isHere() const { return isHere_; }
  /// The place of that unit.
  uint64_t index() const { return reader_.count() - 1; }
  /// To be called once for each unit.
  void stopIf(Term condition);

  /// Reports the inputs that read past the object. Gives how many units lie before the stop.
  Term finish();
  /// The places where the scan starts and stops, in as few bits as they need.
  Term start() const { return start_; }
  Term stop() const { return stop_; }
  Value pointerTo(Term place) const;

private:
  unsigned unit_;
  std::optional<Term> limit_;
  Region region_;
  /// Place zero.
  Value base_;
  TextReader reader_;
  Term start_;
  Term stop_;
  Term isHere_;
  Term goesOn_;
};

/// As `strnlen`, with 64 bits.
Term stringLength(ExecutionContext& path, const Value& pointer, unsigned unit = narrow,
                  std::optional<Term> limit = std::nullopt);
/// Without its terminator.
Text readString(ExecutionContext& path, const Value& pointer, unsigned unit = narrow,
                std::optional<Term> limit = std::nullopt);
/// Nothing if the string depends on input, or is wide and not all ASCII.
std::optional<std::string> constantString(ExecutionContext& path, const Value& pointer,
                                          unsigned unit = narrow);

} // namespace breakpath::interp
