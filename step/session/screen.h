#pragma once

#include "suite/results.h"

#include <string_view>

namespace breakpath::step {

enum class Tone : uint8_t { Plain, Heading, Note, Warning, Error, Good };

/// Where a session says what it has to. The text is not yet safe for a terminal.
class Screen {
public:
  virtual ~Screen() = default;

  /// One line.
  virtual void print(Tone tone, std::string_view text) = 0;
  virtual void print(const suite::Finding& bug) = 0;
  /// It stands until something else is printed, or may be left out.
  virtual void showProgress(std::string_view text) = 0;
};

} // namespace breakpath::step
