// A set of numbers that lie in clusters, as the targets of a pointer do: the words of a bit set
// that are not zero, in order. llvm::SparseBitVector cannot count its words, by which the points-to
// solver keeps to its budget.
#pragma once

#include <bit>
#include <boost/container/flat_map.hpp>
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

  void insert(uint32_t element) { words_[element / 64] |= uint64_t{1} << (element % 64); }

  void unite(const SparseSet& other) {
    for (const auto& [index, bits] : other.words_) words_[index] |= bits;
  }

  SparseSet without(const SparseSet& other) const {
    SparseSet rest;
    for (const auto& [index, bits] : words_) {
      const auto theirs = other.words_.find(index);
      if (const uint64_t left = theirs == other.words_.end() ? bits : bits & ~theirs->second)
        rest.words_.emplace_hint(rest.words_.end(), index, left);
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
  boost::container::flat_map<uint32_t, uint64_t> words_;
};

} // namespace breakpath::taint::flow
