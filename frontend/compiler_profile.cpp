#include "frontend/compiler_profile.h"

#include "support/files.h"

#include <clang/Basic/Version.inc>
#include <llvm/Support/VersionTuple.h>

#include <filesystem>

namespace breakpath::frontend {
namespace {

using llvm::VersionTuple;

VersionTuple parsed(const std::string& text, VersionTuple otherwise) {
  VersionTuple version;
  return version.tryParse(text) ? otherwise : version;
}

CompilerProfile::Macros versionMacros(VersionTuple version, const char* major, const char* minor,
                                      const char* patch) {
  return {{major, std::to_string(version.getMajor())},
          {minor, std::to_string(version.getMinor().value_or(0))},
          {patch, std::to_string(version.getSubminor().value_or(0))}};
}

void describeGccParser(CompilerProfile& profile, VersionTuple version, bool isCpp) {
  const unsigned major = version.getMajor();
  if (isCpp) {
    // Later versions of Clang mangle some templates as GCC does not.
    profile.flags = {major >= 16   ? "-std=gnu++20"
                     : major >= 11 ? "-std=gnu++17"
                                   : "-std=gnu++14",
                     "-fclang-abi-compat=17"};
    // Clang would take the headers of the newest libstdc++ that is installed.
    const std::string home = "/usr/lib/gcc/x86_64-linux-gnu/" + std::to_string(major);
    if (isPresent(home + "/libstdc++.so")) profile.flags.push_back("--gcc-install-dir=" + home);
  } else {
    profile.flags = {major >= 15 ? "-std=gnu23" : major >= 8 ? "-std=gnu17" : "-std=gnu11"};
    // GCC still takes definitions in the style of K&R in C23, and Clang does not.
    if (major >= 15) profile.otherStandards = {"-std=gnu17"};
  }

  profile.identity = versionMacros(version, "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__");
  profile.identity.emplace_back("__VERSION__", '"' + version.getAsString() + '"');
  for (const char* name : {"__clang__", "__clang_major__", "__clang_minor__",
                           "__clang_patchlevel__", "__clang_version__", "__llvm__"})
    profile.identity.emplace_back(name, "");

  // Where GCC lacks this one, glibc declares it for GCC, but only later versions do so for Clang.
  profile.typeNames = {{"_Float128", "__float128"}};
  if (!isCpp || major >= 13)
    profile.typeNames.insert(profile.typeNames.end(), {{"_Float32", "float"},
                                                       {"_Float64", "double"},
                                                       {"_Float32x", "double"},
                                                       {"_Float64x", "long double"}});
}

void describeGccCode(CompilerProfile& profile, unsigned major, bool isCpp) {
  profile.evaluatesLastArgumentFirst = true;
  profile.evaluatesPointerFirst = true;
  profile.reordersOperands = true;
  profile.interleavesAssignment = !isCpp;
  profile.findsCompoundTargetFirst = true;
  profile.storesBeforeCleanups = true;
  profile.foldsSignedOverflow = true;
  profile.keepsBitFieldWidth = true;
  profile.hasPlainPrettyFunction = !isCpp;
  profile.initializesStaticsTogether = true;
  profile.copiesBaseDestructor = true;
  profile.elision =
      major >= 14 ? CompilerProfile::Elision::First : CompilerProfile::Elision::Outermost;
  profile.throwsOnArrayOverflow = true;
  profile.numbersLambdasDifferently = true;
}

void describeClang(CompilerProfile& profile, VersionTuple version, bool isCpp) {
  const unsigned major = version.getMajor();
  profile.flags = {!isCpp ? "-std=gnu17" : major >= 16 ? "-std=gnu++17" : "-std=gnu++14"};
  if (isCpp && major < 19) profile.flags.emplace_back("-fno-sized-deallocation");
  if (isCpp && major >= 4 && major < CLANG_VERSION_MAJOR)
    profile.flags.push_back("-fclang-abi-compat=" + std::to_string(major));
  // Its debug info does not tell C23 from C11.
  if (!isCpp) profile.otherStandards = {"-std=gnu23"};
  if (major != CLANG_VERSION_MAJOR)
    profile.identity =
        versionMacros(version, "__clang_major__", "__clang_minor__", "__clang_patchlevel__");
  profile.findsStructTargetFirst = true;
}

} // namespace

CompilerProfile::CompilerProfile(Compiler compiler, const std::string& version, bool isCpp) {
  if (compiler == Compiler::Gcc) {
    const VersionTuple number = parsed(version, VersionTuple(12, 2, 0));
    describeGccParser(*this, number, isCpp);
    describeGccCode(*this, number.getMajor(), isCpp);
  } else {
    const VersionTuple own(CLANG_VERSION_MAJOR, CLANG_VERSION_MINOR, CLANG_VERSION_PATCHLEVEL);
    describeClang(*this, parsed(version, own), isCpp);
  }
  // Clang does not record which standard of C++ it was given, and GCC can be told not to.
  for (const char* standard : {"-std=gnu++17", "-std=gnu++20", "-std=gnu++23", "-std=gnu++14"})
    if (isCpp && standard != flags.front()) otherStandards.emplace_back(standard);
}

} // namespace breakpath::frontend
