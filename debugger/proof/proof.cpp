#include "debugger/proof/proof.h"

#include "debugger/proof/candidates.h"
#include "debugger/proof/verdict.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

/// How many guesses one unit gets, and all together that lead to no proof.
constexpr size_t guessesForUnit = 60;
constexpr size_t guessesInVain = 150;

bool isInvented(const Choices::value_type& answer) {
  return answer.second.kind == Choice::Invented;
}

/// One unit's search. Its result does not depend on how many guesses run at once.
class Search {
public:
  Search(const UnitToProve& unit, Recompiler& recompiler) : unit_(unit), recompiler_(recompiler) {}

  void start() {
    const DebugUnit& record = unit_.record();
    compilers_ =
        recompiler_.compilersFor(record.compiler, record.compilerVersion, unit_.commands[0].driver);
    adopt(run({.choices = evidentChoices(unit_, 0)}));
    isHopeless_ = !isProved() && current_.compiles() &&
                  (changedFileOf(unit_) || isOptimisedAtLinkTime(unit_));
  }

  bool isProved() const { return current_.isProof(); }
  bool isOpen() const { return !isProved() && !isHopeless_; }
  const Guess& guess() const { return current_.guess; }

  /// The units of one build mostly share their flags.
  void tryChoicesOf(const Search& other) {
    if (other.unit_.record().isCpp != unit_.record().isCpp ||
        other.unit_.record().compiler != unit_.record().compiler)
      return;
    Choices shared = other.guess().choices;
    std::erase_if(shared,
                  [](const auto& each) { return each.second.flags[0].starts_with("-fmacro"); });
    const Guess guess = current_.guess.with(shared);
    if (!tried_.contains(guess)) adopt(run(guess));
  }

  /// Climbs until it has a proof or no candidate is closer. Gives the number of guesses made.
  size_t climb(size_t budget) {
    size_t made = 0;
    std::vector<Guess> guesses = nextGuesses();
    while (!guesses.empty() && !isProved() && made < budget && !recompiler_.isStopped()) {
      std::vector<Attempt> batch(
          std::min<size_t>({guesses.size(), recompiler_.jobs(), budget - made}));
      recompiler_.forEach("Looking for the flags of " + unit_.commands[0].file.filename().string(),
                          batch.size(), [&](size_t index) { batch[index] = run(guesses[index]); });
      guesses.erase(guesses.begin(), guesses.begin() + batch.size());
      for (Attempt& each : batch) {
        ++made;
        if (!adopt(std::move(each))) continue;
        if (!isProved()) guesses = nextGuesses();
        break;
      }
    }
    dropNeedlessInventions();
    wasStopped_ = recompiler_.isStopped();
    isHopeless_ = true;
    return made;
  }

  Proof result() const {
    return judge(unit_, isProved() ? current_ : *fallback_,
                 wasStopped_ || (isOpen() && recompiler_.isStopped()));
  }

private:
  Attempt run(const Guess& guess) const {
    return attempt(unit_, guess, compilers_[guess.compiler], recompiler_);
  }

  /// A header that was found later may define what was made up for it.
  void dropNeedlessInventions() {
    Guess plain = current_.guess;
    if (isProved() && std::erase_if(plain.choices, isInvented) > 0)
      if (Attempt next = run(plain); next.isProof()) current_ = std::move(next);
  }

  /// Whether it was closer than the current one.
  bool adopt(Attempt next) {
    const bool isFirst = tried_.empty();
    tried_.insert(next.guess);
    if (!isFirst && !next.isProof() && !isCloser(next)) return false;
    if (!next.isProof() && std::ranges::none_of(next.guess.choices, isInvented) &&
        (isFirst || isSafer(next)))
      fallback_ = next;
    current_ = std::move(next);
    return true;
  }

  /// A header that is found may need another that is missing.
  bool isCloser(const Attempt& next) const {
    if (!current_.missingHeaders.empty() && next.ownFiles.size() > current_.ownFiles.size())
      return true;
    return next.score() < current_.score();
  }

  /// Whether to parse with its flags if no proof is found. Another compiler's code differs anyway.
  bool isSafer(const Attempt& next) const {
    auto ours = next.coarseScore();
    auto theirs = fallback_->coarseScore();
    if (!unit_.wasCompiledBy(compilers_[0])) ours.back() = theirs.back() = 0;
    return ours < theirs;
  }

  std::vector<Guess> nextGuesses() const {
    std::vector<Guess> guesses;
    const auto add = [&](Guess guess) {
      if (!tried_.contains(guess) && std::ranges::count(guesses, guess) == 0)
        guesses.push_back(std::move(guess));
    };
    const Guess& from = current_.guess;
    for (size_t command = 0; command < unit_.commands.size(); ++command)
      add({command, from.compiler, evidentChoices(unit_, command)});
    for (size_t compiler = 0; compiler < compilers_.size(); ++compiler)
      add({from.command, compiler, from.choices});
    const bool canOnlyDiffer = compilers_[0].family != unit_.record().compiler &&
                               current_.compiles() && current_.hiddenHeaders.empty() &&
                               current_.comparison.declarations == 0;
    if (!canOnlyDiffer)
      for (const Choices& choices : candidatesAfter(unit_, current_)) add(from.with(choices));
    return guesses;
  }

  const UnitToProve& unit_;
  Recompiler& recompiler_;
  std::vector<Toolchain> compilers_;
  std::set<Guess> tried_;
  Attempt current_;
  std::optional<Attempt> fallback_;
  bool isHopeless_ = false;
  bool wasStopped_ = false;
};

uint64_t codeSizeOf(const UnitToProve& unit) {
  uint64_t size = 0;
  for (const AddressRange& range : unit.record().ranges) size += range.size();
  return size;
}

} // namespace

std::vector<Proof> prove(const std::vector<UnitToProve>& units, Recompiler& recompiler) {
  std::vector<Search> searches;
  searches.reserve(units.size());
  for (const UnitToProve& unit : units) searches.emplace_back(unit, recompiler);
  recompiler.forEach("Comparing the sources with the binary", units.size(),
                     [&](size_t index) { searches[index].start(); });

  // Guesses at a small unit are quick.
  std::multimap<uint64_t, Search*> bySize;
  for (size_t index = 0; index < units.size(); ++index)
    bySize.emplace(codeSizeOf(units[index]), &searches[index]);
  size_t budget = guessesInVain;
  for (const auto& [size, search] : bySize) {
    if (!search->isOpen()) continue;
    const size_t made = search->climb(std::min(guessesForUnit, std::max<size_t>(budget, 4)));
    if (!search->isProved()) {
      budget -= std::min(budget, made);
      continue;
    }
    std::vector<Search*> others;
    for (Search& other : searches)
      if (!other.isProved()) others.push_back(&other);
    recompiler.forEach(
        "Trying those flags on the other sources", others.size(),
        [&, &proved = *search](size_t index) { others[index]->tryChoicesOf(proved); });
  }

  std::vector<Proof> proofs;
  proofs.reserve(units.size());
  for (const Search& search : searches) proofs.push_back(search.result());
  return proofs;
}

} // namespace breakpath::debugger
