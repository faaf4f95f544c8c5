// Starts another program, with no shell, and leaves it running.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath {

struct SpawnOptions {
  /// In a session of its own it is out of the terminal's reach, has no signal blocked or ignored,
  /// and has no descriptor above those that it is given.
  enum Grouping : uint8_t { OurGroup, OwnGroup, OwnSession };
  struct Gift {
    /// Negative for /dev/null.
    int ours;
    int theirs;
  };

  /// Each as NAME=VALUE.
  std::vector<std::string> environment;
  /// They are given in this order.
  std::vector<Gift> descriptors;
  Grouping grouping = OurGroup;
  std::filesystem::path directory;
  bool searchesPath = false;
};

/// Gives the number of the process, or else zero, with the cause in `errno`.
int spawn(const std::vector<std::string>& words, const SpawnOptions& options);

/// Our own environment, with these in place of the variables of the same names.
std::vector<std::string> environmentWith(std::vector<std::string> variables);

} // namespace breakpath
