// Where versions of glibc differ in what the models predict.
#pragma once

#include <string_view>

namespace breakpath::interp {

struct GlibcProfile {
  /// Whether the trials of tests/models have passed on this version. If not, the rest is a guess,
  /// and the models check themselves: see semantics/control/self_check.h.
  bool isChecked = true;
  /// `swprintf` ends a text that does not fit with a terminator.
  bool terminatesCutWideText = false;
  /// `scanf` fails on `0x` or `0b` without a digit after it, instead of reading zero.
  bool rejectsBarePrefix = false;
};

/// `version` is as in "2.36".
GlibcProfile glibcProfileOf(std::string_view version);

} // namespace breakpath::interp
