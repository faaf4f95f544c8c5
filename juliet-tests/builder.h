// Builds the programs of cases as the suite intends: with INCLUDEMAIN, and OMITGOOD or OMITBAD.
//
// A full run builds ten thousand programs, so what they share is done once: the support files are
// compiled, the headers that many files begin with are precompiled, and Clang is asked how it would
// link, so that it need not be started for that.
#pragma once

#include "juliet-tests/cases.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace breakpath::juliet {

enum class Compiler : uint8_t { Clang, Gcc };

class Builder {
public:
  /// Keeps what the programs share in `folder`. Throws UserError if the support does not compile.
  Builder(Compiler compiler, std::filesystem::path support, const std::vector<const Case*>& cases,
          std::filesystem::path folder);

  /// Those that bear on the meaning of the sources.
  std::vector<std::string> flagsFor(Side side) const;
  /// Throws UserError with the compiler's message.
  void build(const Case& built, Side side, const std::filesystem::path& program) const;

private:
  using Words = std::vector<std::string>;
  /// A side, whether the language is C++, and the `#include` lines that a file begins with.
  using Prelude = std::tuple<Side, bool, std::string>;

  std::string driver(bool isCpp) const;
  Words compileCommand(bool isCpp, Side side) const;
  Words linkCommand(bool isCpp) const;
  void compileSupport();
  void precompileHeaders(const std::vector<const Case*>& cases);
  void compile(const std::filesystem::path& source, Side side, const std::string& object) const;

  Compiler compiler_;
  std::filesystem::path support_;
  std::filesystem::path folder_;
  Words supportObjects_;
  std::map<Prelude, std::string> precompiled_;
  /// By whether the language is C++, with placeholders.
  std::map<bool, Words> linkCommands_;
};

} // namespace breakpath::juliet
