#include "debugger/compile/safe_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr StringRef folderFlags[] = {"-I", "-isystem", "-iquote", "-idirafter"};

/// Their value is attached, or is the next word.
constexpr StringRef keptWithValue[] = {"-D",        "-U",         "-I",       "-isystem",
                                       "-iquote",   "-idirafter", "-include", "-imacros",
                                       "-isysroot", "--sysroot",  "--param"};

/// Their value is the next word, and may look like a flag.
constexpr StringRef droppedWithValue[] = {"-o",       "-MF",         "-MT",    "-MQ",         "-MJ",
                                          "-Xlinker", "-Xassembler", "-mllvm", "-include-pch"};

constexpr StringRef keptAlone[] = {"-ansi",    "-nostdinc",  "-nostdinc++", "-undef",
                                   "-pthread", "-trigraphs", "-p",          "-pg"};

/// No other `-f` may have a value, since that could be a path.
constexpr StringRef featuresWithValue[] = {"abi-version",
                                           "align-functions",
                                           "align-jumps",
                                           "align-labels",
                                           "align-loops",
                                           "aligned-new",
                                           "bracket-depth",
                                           "cf-protection",
                                           "clang-abi-compat",
                                           "constexpr-depth",
                                           "constexpr-steps",
                                           "constexpr-ops-limit",
                                           "excess-precision",
                                           "exec-charset",
                                           "fp-contract",
                                           "fp-model",
                                           "gnuc-version",
                                           "inline-limit",
                                           "input-charset",
                                           "macro-prefix-map",
                                           "pack-struct",
                                           "patchable-function-entry",
                                           "stack-reuse",
                                           "strict-flex-arrays",
                                           "template-depth",
                                           "tls-model",
                                           "trivial-auto-var-init",
                                           "vect-cost-model",
                                           "visibility",
                                           "zero-call-used-regs"};

/// A `-f` with one of these in its name reads or writes other files, or makes no machine code.
constexpr StringRef unsafeFeatures[] = {"plugin",       "dump",
                                        "profil",       "coverage",
                                        "module",       "save-",
                                        "-trace",       "-report",
                                        "opt-info",     "-usage",
                                        "callgraph",    "pch",
                                        "lto",          "sanitize",
                                        "debug",        "diagnostic",
                                        "syntax-only",  "deps",
                                        "embed",        "branch-probabilities",
                                        "preprocessed", "directives-only",
                                        "stat-",        "offload",
                                        "crash",        "integrated",
                                        "whole-program"};

bool isSafeFeature(StringRef feature) {
  if (feature.contains('=')) return llvm::is_contained(featuresWithValue, feature.split('=').first);
  return !feature.contains('/') &&
         llvm::none_of(unsafeFeatures, [&](StringRef part) { return feature.contains(part); });
}

bool isSafe(StringRef word, bool isCpp) {
  if (word.starts_with("-std=") || word.starts_with("--std=")) return word.contains("++") == isCpp;
  if (word.consume_front("-f")) return isSafeFeature(word);
  if (word.starts_with("-m")) return !word.starts_with("-mllvm") && !word.contains('/');
  if (word.starts_with("-include-pch")) return false;
  // A flag without its value would take the next word for it.
  const auto hasValue = [&](StringRef flag) { return word.starts_with(flag) && word != flag; };
  return word.starts_with("-O") || llvm::is_contained(keptAlone, word) ||
         llvm::any_of(keptWithValue, hasValue);
}

std::vector<std::string> joined(const std::vector<std::string>& flags) {
  std::vector<std::string> words;
  for (size_t index = 0; index < flags.size(); ++index) {
    StringRef word = flags[index];
    if (llvm::is_contained(droppedWithValue, word))
      ++index;
    else if (llvm::is_contained(keptWithValue, word) && index + 1 < flags.size())
      words.push_back(word.str() + (word.starts_with("--") ? "=" : "") + flags[++index]);
    else if (word.consume_front("-ffile-prefix-map="))
      words.push_back("-fmacro-prefix-map=" + word.str());
    else
      words.push_back(word.str());
  }
  return words;
}

} // namespace

std::vector<std::string> safeFlags(const std::vector<std::string>& flags, const fs::path& directory,
                                   bool isCpp) {
  const std::vector<std::string> words = joined(flags);
  // A folder that both flags name is searched where `-idirafter` puts it: after the system's.
  const auto repeatsFolder = [&](StringRef word) {
    return word.consume_front("-idirafter") && llvm::any_of(words, [&](StringRef other) {
             std::error_code ignored;
             return other.consume_front("-I") &&
                    fs::equivalent(directory / word.str(), directory / other.str(), ignored);
           });
  };
  std::vector<std::string> kept;
  for (const std::string& word : words)
    if (isSafe(word, isCpp) && !repeatsFolder(word)) kept.push_back(word);
  return kept;
}

std::vector<fs::path> includeFolders(const std::vector<std::string>& flags,
                                     const fs::path& directory) {
  std::vector<fs::path> folders;
  for (const std::string& word : joined(flags))
    for (const StringRef flag : folderFlags)
      if (word.starts_with(flag)) folders.push_back(directory / word.substr(flag.size()));
  return folders;
}

} // namespace breakpath::debugger
