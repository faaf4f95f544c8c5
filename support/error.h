#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace breakpath {

/// Work cannot start or go on, for a reason that the user can mend. The command line prints the
/// cause and the remedy, and exits with status 2.
class UserError : public std::runtime_error {
public:
  UserError(const std::string& cause, std::string remedy)
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}

  const std::string& remedy() const { return remedy_; }

private:
  std::string remedy_;
};

} // namespace breakpath
