// A set of numbers that lie in clusters, as the targets of a pointer do: the words of a bit set
// that are not zero, in order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace breakpath::taint::flow {

class SparseSet {
public:
  bool empty() const { return words_.empty(); }
  size_t size() const;
  size_t wordCount() const { return words_.size(); }
  bool operator==(const SparseSet&) const = default;
  size_t hash() const;

  void insert(uint32_t element);
  void unite(const SparseSet& other);
  SparseSet without(const SparseSet& other) const;

  /// In rising order. `visit` must not change this set.
  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (const Word& word : words_)
      for (uint64_t bits = word.bits; bits != 0; bits &= bits - 1)
        visit(word.index * 64 + std::countr_zero(bits));
  }

private:
  struct Word {
    uint32_t index;
    uint64_t bits;
    bool operator==(const Word&) const = default;
  };
  std::vector<Word> words_;
};

} // namespace breakpath::taint::flow
