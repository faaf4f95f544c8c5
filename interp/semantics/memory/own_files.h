#pragma once

// The pipes and files that the program writes, as formulas.
//
// The runtime numbers them, and says which one a descriptor leads to. Models keep what is written
// in notes, so that it is still input when it is read back. When native code touches such a file,
// what it holds is concretized, and from then on it is left to the process.
#include "debugger/runtime/protocol.h"
#include "interp/semantics/context/library_state.h"

namespace breakpath::interp {

/// Own files come after the input's sources among those that a path has open.
inline constexpr uint32_t firstOwnSource = runtime::standardInputSource + 1;

/// A view of the path's state, made for one call.
class OwnFile {
public:
  enum Contents : uint8_t {
    Known,
    /// They are not known, but input has no say in them.
    Constant,
    /// They depend on input in a way that is not known.
    Lost,
    Native,
  };

  OwnFile(ExecutionContext& path, unsigned number) : path_(path), number_(number) {}
  /// Nothing unless `opening` leads to one that models follow.
  static std::optional<OwnFile> behind(ExecutionContext& path, runtime::Opening opening);

  Contents contents() const { return static_cast<Contents>(note(State).get().bits); }
  /// Only ever to a later one of them.
  void degrade(Contents contents) const;
  /// In Inputs::positionBits.
  Term length() const { return note(Length).term().resize(Inputs::positionBits); }
  /// Below the greatest length.
  Term byteAt(uint64_t index) const;
  /// Writes the first `count` of `bytes`, which has that many, where `open` stands, or at the end.
  /// It never forks.
  void write(OpenSource& open, bool appends, std::span<const Term> bytes, Term count) const;
  /// Whether a descriptor with this flag leads to it.
  bool isOpenFor(runtime::Opening::Flag flag) const;
  void concretize() const;

private:
  enum Detail : uint8_t { State, Length };
  Note note(Detail detail) const { return {path_, Note::OwnFiles, number_, detail}; }

  ExecutionContext& path_;
  unsigned number_;
};

/// The descriptor of a FILE, if `address` is surely that of an open one.
std::optional<uint64_t> descriptorOfFile(ExecutionContext& path, uint64_t address);
/// Those with a bit in `numbers`.
void concretizeOwnFiles(ExecutionContext& path, uint64_t numbers);

} // namespace breakpath::interp
