// What the C library remembers from call to call, such as the place of `strtok`.
//
// Models keep it in the path's Memory, at addresses that the process does not have. So merging sees
// it like any other memory, and a checkpoint at which a note depends on input is never patched.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// One word, which is zero until it is set.
class Note {
public:
  enum Subject : uint8_t {
    Locale,
    Tokenizer,
    /// By descriptor: it was closed or redirected, or its FILE was.
    Redirection,
    Streams,
    /// By the depth of the frame whose call is calling back.
    Callbacks,
    Options,
    /// The exceptions that are thrown or being handled.
    Exceptions,
    /// What allocated each heap block.
    Allocators,
    /// By heap block: where it was allocated, and where it was freed.
    HeapSites,
    /// By heap block: one more than the bytes that the elements of a vector take in it.
    UsedBytes,
    /// By clock, its last reading.
    Clocks,
    /// By seed, what `rand` has given since.
    RandomSeeds,
    /// The argument that has led to the input file.
    FileArgument,
    /// By the number of a file that the program has made: see own_files.h.
    OwnFiles,
    OwnFileBytes,
    /// The model of the native call under way has seen to the input that it takes.
    ModelledCall,
    /// Something that no patch can mend depends on input, such as what a file holds.
    Unpatchable,
  };

  /// Each subject has room for 2^20 owners, and each of those for 4 GiB.
  static constexpr uint64_t area(Subject subject, uint64_t owner = 0) {
    return provisionalStart + (uint64_t{subject + 1U} << 53) + (owner << 32);
  }

  Note(ExecutionContext& path, Subject subject, uint64_t owner = 0, uint64_t index = 0)
      : path_(path), address_(area(subject, owner) + index * size) {}

  uint64_t address() const { return address_; }
  Value get() const {
    Value value;
    const auto result = path_.load(address_, size, value);
    return result == Memory::Load::Done ? value : Value{};
  }
  Term term() const { return path_.term(get(), 64); }
  bool isSet() const { return get().bits != 0; }

  void set(const Value& value) const { path_.state.memory.store(address_, size, value); }
  void set(Term term) const { set(Value::of(term.resize(64).expr())); }

private:
  static constexpr unsigned size = 8;

  ExecutionContext& path_;
  uint64_t address_;
};

} // namespace breakpath::interp
