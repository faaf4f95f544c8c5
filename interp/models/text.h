// Reading a string whose bytes, and so whose end, may depend on input.
//
//   TextReader text(path, pointer);
//   for (Term goesOn = path.boolean(true); auto byte = text.next(goesOn);)
//     goesOn = goesOn && *byte != 0;
//   text.finish();
#pragma once

#include "interp/semantics/region.h"

#include <optional>
#include <string>

namespace breakpath::interp {

class TextReader {
public:
  TextReader(Path& path, const Value& pointer);

  /// The next byte, which the real function reads for the inputs that meet `reached`; each call's
  /// condition implies the one before. Nothing once no input reads on within the object.
  std::optional<Term> next(Term reached);
  /// How many bytes next() has given.
  uint64_t count() const { return count_; }
  /// How many bytes the real function reads.
  Term bytesRead() const { return bytesRead_; }
  /// Reports the inputs that read past the object.
  void finish();

private:
  Path& path_;
  Region region_;
  uint64_t room_;
  uint64_t count_ = 0;
  Term bytesRead_;
  bool readsGarbage_ = false;
};

/// As `strnlen`, with 64 bits.
Term stringLength(Path& path, const Value& pointer, std::optional<Term> limit = std::nullopt);

/// Nothing if the string depends on input.
std::optional<std::string> constantString(Path& path, const Value& pointer);

} // namespace breakpath::interp
