// One source of input bytes, as the functions that read it see it.
//
// Models of reading know nothing else of where input comes from. stdio does not buffer standard
// input, so its FILE and its descriptor are at the same place, but for one byte that was pushed
// back. A Stream is a view of the path's state, made for one call.
#pragma once

#include "interp/models/library.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/own_files.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace breakpath::interp {

/// The address of the FILE that an argument surely points to.
std::optional<uint64_t> fileAt(const LibraryCall& call, size_t argument);

/// One place of a text that is parsed.
struct Cell {
  Term byte;
  /// Where it does not, the text ends. That is so for the last cell.
  Term exists;
  /// The inputs for which the text starts here.
  Term isStart;
};

class Stream {
public:
  /// With `Flags`, only the flags may be used.
  enum class Use : uint8_t { Reading, Seeking, Flags };

  // These give nothing for what is neither input nor an own file, which is read natively. They may
  // fork.
  static std::optional<Stream> ofFile(const LibraryCall& call, size_t argument,
                                      Use use = Use::Reading);
  static std::optional<Stream> ofDescriptor(const LibraryCall& call, size_t argument,
                                            Use use = Use::Reading);
  /// As `stdin`.
  static std::optional<Stream> standardInput(ExecutionContext& path);

  // Positions and lengths have Inputs::positionBits.
  /// Of the next byte. It may be past the length, which is as good as at it.
  Term position() const { return path_.term(position_); }
  Term length() const { return length_; }
  /// No input has more bytes.
  uint64_t capacity() const { return own_ ? length_.greatest() : bytes_->size(); }
  bool isOwnFile() const { return own_.has_value(); }
  /// A byte that was pushed back stands in for the one whose place it took. Anything, past the end.
  Term byteAt(uint64_t index) const;
  /// What `feof` says.
  Term endFlag() const { return path_.term(endFlag_); }
  /// Whether stdio holds the next byte, because it was pushed back.
  Term holdsByte() const;

  /// Whether the byte this far ahead exists.
  Term has(uint64_t ahead) const;
  /// How many bytes are left, in 64 bits.
  Term left() const;
  /// The next `count` bytes, or fewer if no input has that many. For very many, it may fork.
  std::vector<Term> peek(uint64_t count) const;
  /// The next byte or `EOF`, in 32 bits.
  Term peekCharacter() const;
  /// Every place that may come next or later, and one for the end.
  std::vector<Cell> cells() const;
  /// What `ftell` says, in 64 bits.
  Term offset() const;

  /// Reads until it has `wanted` bytes or meets the end.
  void consume(Term wanted);
  /// Has read up to `position`, and perhaps looked at what is there without taking it.
  void moveTo(Term position, Term lookedAhead);
  /// The same with an index into cells().
  void moveToCell(Term index, Term lookedAhead);
  /// For the inputs that meet `when`. It may fork first.
  void pushBack(Term when, Term byte);
  void forgetPushedByte(Term when);
  /// It may fork. A hole in an own file is left to the process.
  bool canSeekTo(Term offset) const;
  /// To an offset of 64 bits that is not negative. It may fork first.
  void seek(Term offset);
  /// stdio drops the byte that it holds, and its flag.
  void close();
  void clearEndFlag() { endFlag_ = path_.boolean(false).expr(); }

private:
  /// Only stdio remembers that it met the end.
  enum class Through : bool { Descriptor, File };
  /// The places are one more than a position, or zero.
  enum Detail : uint8_t { HeldPlace, ReplacedPlace, Replacement, SoughtPastEnd };

  /// `number` tells the streams of one path apart.
  Stream(ExecutionContext& path, uint64_t number, const InputBytes* bytes, Term length,
         Expr& position, Expr& endFlag, Through through)
      : path_(path), number_(number), bytes_(bytes), length_(length), position_(position),
        endFlag_(endFlag), through_(through) {}
  static std::optional<Stream> standardInput(ExecutionContext& path, Through through);
  static std::optional<Stream> ofSource(ExecutionContext& path, uint64_t descriptor, uint64_t file,
                                        Use use);

  Note note(Detail detail) const { return {path_, Note::Streams, number_, detail}; }
  Term placeOf(Detail detail) const { return note(detail).term().resize(length_.width()); }
  uint64_t firstCell() const { return std::min(position().least(), length_.greatest()); }
  void setPosition(Term position);

  ExecutionContext& path_;
  uint64_t number_;
  /// Null for an own file.
  const InputBytes* bytes_;
  std::optional<OwnFile> own_;
  Term length_;
  Expr& position_;
  Expr& endFlag_;
  Through through_;
};

} // namespace breakpath::interp
