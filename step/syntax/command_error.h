#pragma once

#include <stdexcept>

namespace breakpath::step {

/// A command cannot be carried out as it was typed, or not now. Nothing has changed.
struct CommandError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace breakpath::step
