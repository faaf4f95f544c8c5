// A set of numbers that lie in clusters, as the targets of a pointer do: the words of a bit set
// that are not zero, in order. llvm::SparseBitVector cannot count its words, by which the points-to
// solver keeps to its budget.
#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <boost/container_hash/hash.hpp>

namespace breakpath::taint::flow {

class SparseSet {
public:
  bool empty() const { return words_.empty(); }
  size_t wordCount() const { return words_.size(); }
  bool operator==(const SparseSet&) const = default;

  size_t hash() const {
    size_t seed = 0;
    for (const auto& [index, bits] : words_) boost::hash_combine(seed, bits + index);
    return seed;
  }

  size_t size() const {
    size_t count = 0;
    for (const auto& [index, bits] : words_) count += std::popcount(bits);
    return count;
  }

  void insert(uint32_t element) { add(0, {element / 64, uint64_t{1} << (element % 64)}); }

  void unite(const SparseSet& other) {
    size_t at = 0;
    for (const Word& word : other.words_) at = add(at, word) + 1;
  }

  SparseSet without(const SparseSet& other) const {
    SparseSet rest;
    size_t at = 0;
    for (const auto& [index, bits] : words_) {
      at = other.placeOf(index, at);
      const bool isShared = other.has(index, at);
      if (const uint64_t left = isShared ? bits & ~other.words_[at++].bits : bits)
        rest.words_.push_back({index, left});
    }
    return rest;
  }

  /// In rising order. `visit` must not change this set.
  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (auto [index, bits] : words_)
      for (; bits != 0; bits &= bits - 1) visit(index * 64 + std::countr_zero(bits));
  }

private:
  struct Word {
    uint32_t index;
    uint64_t bits;
    bool operator==(const Word&) const = default;
  };

  bool has(uint32_t index, size_t at) const {
    return at < words_.size() && words_[at].index == index;
  }

  /// Where that word is or belongs, which is not before `from`. Mostly it is just there.
  size_t placeOf(uint32_t index, size_t from) const {
    if (from == words_.size() || words_[from].index >= index) return from;
    const Word* first = words_.data();
    return std::ranges::lower_bound(first + from, first + words_.size(), index, {}, &Word::index) -
           first;
  }

  size_t add(size_t from, Word word) {
    const size_t at = placeOf(word.index, from);
    if (has(word.index, at))
      words_[at].bits |= word.bits;
    else
      words_.insert(words_.begin() + static_cast<ptrdiff_t>(at), word);
    return at;
  }

  boost::container::small_vector<Word, 1> words_;
};

} // namespace breakpath::taint::flow
