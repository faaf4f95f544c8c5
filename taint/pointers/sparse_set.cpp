#include "taint/pointers/sparse_set.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace breakpath::taint::flow {

namespace {

/// The first word from `word` on whose index is at least `index`. It is most often `word` itself.
template <typename Iterator>
Iterator seek(Iterator word, Iterator end, uint32_t index) {
  if (word == end || word->index >= index) return word;
  return std::partition_point(word + 1, end, [&](const auto& each) { return each.index < index; });
}

} // namespace

size_t SparseSet::size() const {
  size_t count = 0;
  for (const Word& word : words_) count += std::popcount(word.bits);
  return count;
}

size_t SparseSet::hash() const {
  size_t seed = 0;
  for (const Word& word : words_) {
    boost::hash_combine(seed, word.index);
    boost::hash_combine(seed, word.bits);
  }
  return seed;
}

void SparseSet::insert(uint32_t element) {
  const uint32_t index = element / 64;
  auto word = std::ranges::lower_bound(words_, index, {}, &Word::index);
  if (word == words_.end() || word->index != index) word = words_.insert(word, {index, 0});
  word->bits |= uint64_t{1} << (element % 64);
}

void SparseSet::unite(const SparseSet& other) {
  size_t missing = 0;
  auto mine = words_.begin();
  for (const Word& word : other.words_) {
    mine = seek(mine, words_.end(), word.index);
    if (mine != words_.end() && mine->index == word.index)
      (mine++)->bits |= word.bits;
    else
      ++missing;
  }
  // The missing words are merged in from the back, so nothing moves twice.
  size_t kept = words_.size();
  words_.resize(kept + missing);
  for (auto word = other.words_.rbegin(); missing > 0; ++word) {
    for (; kept > 0 && words_[kept - 1].index > word->index; --kept)
      words_[kept - 1 + missing] = words_[kept - 1];
    if (kept == 0 || words_[kept - 1].index != word->index) words_[kept + --missing] = *word;
  }
}

SparseSet SparseSet::without(const SparseSet& other) const {
  SparseSet rest;
  auto theirs = other.words_.begin();
  for (Word word : words_) {
    theirs = seek(theirs, other.words_.end(), word.index);
    if (theirs != other.words_.end() && theirs->index == word.index) word.bits &= ~(theirs++)->bits;
    if (word.bits != 0) rest.words_.push_back(word);
  }
  return rest;
}

} // namespace breakpath::taint::flow
