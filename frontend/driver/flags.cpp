#include "frontend/driver/flags.h"

#include "frontend/compiler_profile.h"
#include "frontend/driver/toolchain.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace breakpath::frontend {
namespace {

using Words = std::vector<std::string>;
using Table = std::span<const std::string_view>;

/// Never run. The resource directory, with `stddef.h` and its kin, is found from this path.
constexpr const char* driver = BREAKPATH_LLVM_ROOT "/bin/clang";

/// Their value is attached, or is the next word.
constexpr std::string_view keptWithValue[] = {"-D",
                                              "-U",
                                              "-I",
                                              "-isystem",
                                              "-iquote",
                                              "-idirafter",
                                              "-imacros",
                                              "-isysroot",
                                              "--sysroot",
                                              "-iprefix",
                                              "-iwithprefixbefore",
                                              "-iwithprefix"};

/// Their value is the next word, and may look like a flag.
constexpr std::string_view droppedWithValue[] = {
    "-o", "-MF", "-MT", "-MQ", "-Xlinker", "-Xassembler", "-mllvm", "-include-pch"};

constexpr std::string_view keptAlone[] = {
    "-ansi", "-nostdinc", "-undef",   "-pthread", "-trigraphs",     "-ffreestanding",
    "-fpic", "-fPIC",     "-fpie",    "-fPIE",    "-mms-bitfields", "-mssse3",
    "-mavx", "-mfma",     "-mpopcnt", "-mlzcnt",  "-maes",          "-mpclmul",
    "-msha", "-mf16c",    "-m32",     "-mx32",    "-m64",           "-mlong-double-64"};

constexpr std::string_view keptPrefixes[] = {"-std=",
                                             "--std=",
                                             "-O",
                                             "-march=",
                                             "-msse",
                                             "-mavx2",
                                             "-mavx512",
                                             "-mbmi",
                                             "-fno-builtin-",
                                             "-fpack-struct=",
                                             "-fmacro-prefix-map=",
                                             "-ffile-prefix-map="};

/// Each after `-f` or `-fno-`.
constexpr std::string_view keptFeatures[] = {
    "signed-char",    "unsigned-char",          "short-enums", "short-wchar",
    "wrapv",          "strict-overflow",        "builtin",     "common",
    "gnu89-inline",   "ms-extensions",          "pack-struct", "asm",
    "fast-math",      "dollars-in-identifiers", "exceptions",  "rtti",
    "char8_t",        "sized-deallocation",     "aligned-new", "elide-constructors",
    "access-control", "operator-names"};

constexpr std::string_view cppExtensions[] = {".cpp", ".cc", ".cxx", ".c++",
                                              ".cp",  ".C",  ".CPP", ".ii"};

bool isIn(Table table, std::string_view word) {
  return std::find(table.begin(), table.end(), word) != table.end();
}

bool startsWithAny(Table table, std::string_view word) {
  return std::any_of(table.begin(), table.end(),
                     [&](std::string_view prefix) { return word.starts_with(prefix); });
}

bool isKept(std::string_view word) {
  if (word.starts_with("-f") && isIn(keptFeatures, word.substr(word.starts_with("-fno-") ? 5 : 2)))
    return true;
  return isIn(keptAlone, word) || startsWithAny(keptPrefixes, word) ||
         startsWithAny(keptWithValue, word);
}

/// As the compiler got it, since `__FILE__` is that.
std::string spellingOfFile(const SourceUnit& unit, const Words& words) {
  const std::filesystem::path file = (unit.directory / unit.file).lexically_normal();
  const auto found = std::find_if(words.begin(), words.end(), [&](const std::string& word) {
    return (unit.directory / word).lexically_normal() == file;
  });
  return found == words.end() ? unit.file.string() : *found;
}

} // namespace

Words unwrappedFlags(const SourceUnit& unit) {
  llvm::SmallVector<const char*> given;
  for (const std::string& flag : unit.flags) given.push_back(flag.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext expansion(storage, llvm::cl::TokenizeGNUCommandLine);
  expansion.setCurrentDir(unit.directory.native());
  if (llvm::Error error = expansion.expandResponseFiles(given))
    throw UserError(forTerminal(toString(std::move(error))), "Mend the response file.");

  Words words;
  for (llvm::StringRef word : given) {
    if (word.starts_with("@")) {
      throw UserError("Cannot read the response file " + forTerminal(word.substr(1).str()) + ".",
                      "Build the program again, and keep that file.");
    }
    if (word.consume_front("-Wp,")) {
      for (const llvm::StringRef part : llvm::split(word, ',')) words.push_back(part.str());
    } else if (word != "-Xclang" && word != "-Xpreprocessor") {
      words.push_back(word.str());
    }
  }
  return words;
}

bool isWrittenInCpp(const SourceUnit& unit) {
  bool isCpp = unit.isCpp || isIn(cppExtensions, unit.file.extension().native());
  const Words words = unwrappedFlags(unit);
  for (size_t i = 0; i < words.size(); ++i) {
    if (isIn(droppedWithValue, words[i])) {
      ++i;
    } else if (words[i].starts_with("-x")) {
      const std::string language =
          words[i] == "-x" && i + 1 < words.size() ? words[++i] : words[i].substr(2);
      if (language != "none") isCpp = language.starts_with("c++");
    }
  }
  return isCpp;
}

std::vector<std::string> driverArguments(const SourceUnit& unit) {
  // Whatever Clang merely frowns on, another compiler or another flag has let pass.
  Words arguments{driver, "-fsyntax-only", "-Wno-everything", "-fno-spell-checking",
                  "-fbracket-depth=2048"};
  const bool isCpp = isWrittenInCpp(unit);
  const CompilerProfile profile(unit.compiler, unit.compilerVersion, isCpp);
  arguments.insert(arguments.end(), profile.flags.begin(), profile.flags.end());

  const Words words = unwrappedFlags(unit);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto valueAfter = [&](std::string_view flag) {
      return word == flag && i + 1 < words.size() ? words[++i] : word.substr(flag.size());
    };
    if (isIn(droppedWithValue, word)) {
      ++i;
    } else if (word.starts_with("-include")) {
      // The driver would prefer a precompiled header, which may be another compiler's.
      arguments.insert(arguments.end(), {"-Xclang", "-include", "-Xclang", valueAfter("-include")});
    } else if (isIn(keptWithValue, word)) {
      arguments.insert(arguments.end(), {word, valueAfter(word)});
    } else if (isKept(word)) {
      arguments.push_back(word);
    }
  }
  // See cpp/preconditions.cpp.
  if (isCpp)
    arguments.insert(arguments.end(), {"-D_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_SANITIZE_VECTOR",
                                       "-D_GLIBCXX_SANITIZE_STD_ALLOCATOR"});
  adoptToolchainHeaders(arguments, isCpp);
  // GCC lets a standard of the other language pass.
  std::erase_if(arguments, [&](const std::string& word) {
    return word.starts_with("-std=") && (word.find("++") != std::string::npos) != isCpp;
  });
  arguments.insert(arguments.end(), {"-x", isCpp ? "c++" : "c", "--", spellingOfFile(unit, words)});
  return arguments;
}

} // namespace breakpath::frontend
