#include "analyzer/arguments/names.h"

#include "suite/encoding/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace breakpath::analyzer {
namespace {

constexpr std::string_view capacities = "cap capacity allocated alloc room space avail available "
                                        "max limit maxlen maxsize";
constexpr std::string_view lengths = "len length size sz siz bytes nbytes cb remaining";
constexpr std::string_view counts = "n count cnt num number nb nmemb nelem nelems nitems argc used";

bool isAmong(std::string_view word, std::string_view words) {
  return llvm::is_contained(suite::fieldsOf(words, ' '), word);
}

/// Takes such an end off `word`, if it has one.
bool dropLengthSuffix(std::string& word) {
  for (const std::string_view suffix : {"length", "len", "size", "sz"})
    if (word.ends_with(suffix)) return word.resize(word.size() - suffix.size()), true;
  return false;
}

} // namespace

std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  for (size_t at = 0; at < name.size(); ++at) {
    const bool startsWord =
        at > 0 && llvm::isUpper(name[at]) &&
        (llvm::isLower(name[at - 1]) || (at + 1 < name.size() && llvm::isLower(name[at + 1])));
    if (startsWord || !llvm::isAlpha(name[at])) words.emplace_back();
    if (llvm::isAlpha(name[at])) words.back() += llvm::toLower(name[at]);
  }
  std::erase(words, "");
  return words;
}

bool hasWord(std::string_view name, std::string_view words) {
  return llvm::any_of(wordsOf(name), [&](const std::string& word) { return isAmong(word, words); });
}

Measure measureOf(std::string_view name) {
  std::vector<std::string> words = wordsOf(name);
  if (words.empty()) return Measure::None;
  const bool isLength = hasWord(name, lengths) || dropLengthSuffix(words.back());
  const bool isCount = hasWord(name, counts);
  // `max_depth` is no capacity.
  if (hasWord(name, "cap capacity maxlen maxsize") ||
      (hasWord(name, capacities) &&
       (isLength || isCount || words.size() == 1 || hasWord(name, "chars items elements out"))))
    return Measure::Capacity;
  if (isLength) return Measure::Length;
  if (isCount) return Measure::Count;
  if (hasWord(name, "pos position offset off cursor at top sp next written"))
    return Measure::Position;
  return hasWord(name, "head tail index idx i front rear back") ? Measure::Index : Measure::None;
}

bool isNamedAfter(std::string_view size, std::string_view pointer) {
  std::string stem;
  for (std::string& word : wordsOf(size))
    if (!isAmong(word, capacities) && !isAmong(word, lengths) && !isAmong(word, counts))
      stem += (dropLengthSuffix(word), word);
  const std::string whole = llvm::join(wordsOf(pointer), "");
  const auto numberOf = [](std::string_view name) {
    return llvm::isDigit(name.back()) ? name.back() : 0;
  };
  if (size.empty() || pointer.empty()) return false;
  if (stem.empty()) return numberOf(size) != 0 && numberOf(size) == numberOf(pointer);
  return whole == stem || (stem.size() > 2 && (whole.starts_with(stem) || whole.ends_with(stem)));
}

} // namespace breakpath::analyzer
