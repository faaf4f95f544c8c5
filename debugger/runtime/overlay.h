#pragma once

// The program sees the user's files with its own changes laid over them.
//
// What it makes or changes at `/a/b` lies at `files/a/b` in the scratch folder, and a real file
// that it has removed is marked there as gone. Nothing outside that folder is ever changed.
#include "debugger/runtime/runtime.h"

#include <climits>
#include <sys/stat.h>

#pragma GCC visibility push(hidden)

namespace breakpath::runtime {

/// Where a path leads.
class Place {
public:
  enum Kind : uint8_t { Missing, Real, Own };
  enum class Links : bool { Kept, Followed };

  /// `links` is for the last part of the path.
  Place(int folder, const char* path, Links links = Links::Followed);

  /// Why there can be no such file, or zero.
  long error() const { return error_; }
  Kind kind() const { return kind_; }
  bool isFolder() const { return kind_ != Missing && S_ISDIR(mode_); }
  bool isPlainFile() const { return kind_ != Missing && S_ISREG(mode_); }
  /// A real file was there, and the program has removed it.
  bool isGone() const { return isGone_; }
  /// Whether the kernel finds the same by the path as it was given.
  bool isAsGiven() const { return isAsGiven_; }
  /// Absolute, as the program knows it.
  const char* name() const { return path_ + rootLength_; }
  /// Where it is, or would be, as the program's own.
  const char* own() const { return path_; }
  const char* actual() const { return kind_ == Own ? own() : name(); }
  /// The same for all paths to one place, or zero.
  uint64_t key() const;

  /// Makes the folders that `own` lies in.
  void prepare();
  /// Makes a copy of `file` the program's own.
  long copyFrom(const char* file);
  /// Hides the real file, if there is one.
  void markGone();

private:
  long walk(char* rest, Links links);
  void look();

  char path_[PATH_MAX + sizeof(Control::scratchFolder)];
  uint64_t rootLength_ = 0;
  long error_ = 0;
  mode_t mode_ = S_IFDIR;
  Kind kind_ = Real;
  bool isGone_ = false;
  bool isAsGiven_ = true;
};

/// A new path in the scratch folder, which the program cannot name.
struct NamelessFile {
  NamelessFile();
  char path[sizeof(Control::scratchFolder) + 32];
};

} // namespace breakpath::runtime

#pragma GCC visibility pop
