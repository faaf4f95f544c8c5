// Which lines and branches of the user's own sources the exploration has reached.
//
// It holds marks and no counts: merging makes counts meaningless, and marks add up across workers
// and jobs in any order.
#pragma once

#include "suite/encoding/lines.h"
#include "suite/results.h"

#include <map>
#include <string>
#include <vector>

namespace breakpath::suite {

struct Coverage {
  enum Mark : uint8_t {
    Reached = 1,
    /// The process ran there, and may have reached it unseen.
    Delegated = 2,
    /// Of a branch: some path had no input for it.
    Refuted = 4,
    /// Of a line: it has a site. This and the next three bits are in the order of Site::Reason.
    FirstSite = 8,
    /// Of the lines of a function that no call leads to from the entry point.
    Unreachable = 128,
  };
  static bool isUnseen(uint8_t marks) { return (marks & (Reached | Delegated)) == Delegated; }

  struct File {
    std::string path;
    /// That of SourceText. Empty if the file could not be read.
    std::string hash;
  };
  struct DecisionPlace {
    uint32_t line = 0;
    uint32_t column = 0;
    /// A macro has all its decisions at one place.
    uint32_t ordinal = 0;
    auto operator<=>(const DecisionPlace&) const = default;
  };
  struct Decision {
    std::vector<uint8_t> branches;
    /// Of a switch, one for each branch. A condition has none: its branches are true and false.
    std::vector<std::string> labels;
    /// Such as "`!done`". Empty for a switch, and in records that do not name it.
    std::string condition;
  };
  struct FunctionPlace {
    uint32_t file = 0;
    /// Zero for the part of a function that lies in another file than its name.
    uint32_t line = 0;
    std::string name;
    auto operator<=>(const FunctionPlace&) const = default;
  };
  struct Function {
    std::map<uint32_t, uint8_t> lines;
    std::map<DecisionPlace, Decision> decisions;

    void absorb(const Function& other);
    void addTo(Reach& reach) const;
  };

  /// Their numbers are the same for all parts of one run.
  std::map<uint32_t, File> files;
  std::map<FunctionPlace, Function> functions;

  void absorb(Coverage part);
  /// All functions of a file as one, so that the instances of a template count once.
  Function ofFile(uint32_t file, bool onlyReachable = false) const;
  Reach reach() const;
  /// Whether both were made from the same text of the same files, wherever those were.
  bool hasSourcesOf(const Coverage& other) const;

  Lines write() const;
  bool read(std::string_view line);
};

} // namespace breakpath::suite
