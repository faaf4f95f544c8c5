#pragma once

// Where output goes, as the functions that write see it: nowhere that the program can look, or into
// an own file. An Outlet is a view of the path's state, made for one call.
#include "interp/models/text/units.h"
#include "interp/semantics/control/library_call.h"
#include "interp/semantics/memory/own_files.h"

namespace breakpath::interp {

class Outlet {
public:
  // These give nothing for what is written natively. They may fork.
  static std::optional<Outlet> ofFile(ExecutionContext& path, uint64_t file);
  static std::optional<Outlet> ofDescriptor(const LibraryCall& call, size_t argument);

  /// Whether the program could read back what it writes.
  bool keepsText() const { return own_.has_value(); }
  /// Whether the text may be as long as that. A pipe takes only so much before it waits.
  bool takes(uint64_t count) const;
  /// It never forks.
  void write(const Text& text) const;
  /// The same for a block that has been checked. It may fork first.
  void write(Region& source, Term size) const;
  /// For a text that depends on input and has no formula.
  void writeUnknown() const;
  void flush() const;

private:
  explicit Outlet(ExecutionContext& path) : path_(path) {}
  static std::optional<Outlet> ofOwnFile(ExecutionContext& path, uint64_t descriptor,
                                         uint64_t file);

  ExecutionContext& path_;
  std::optional<OwnFile> own_;
  OpenSource* open_ = nullptr;
  uint8_t flags_ = 0;
};

/// Whether a standard descriptor still leads where it did at the start.
bool isUntouched(ExecutionContext& path, int descriptor);

} // namespace breakpath::interp
