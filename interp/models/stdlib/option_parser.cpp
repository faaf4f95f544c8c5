#include "interp/models/stdlib/option_parser.h"

#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <numeric>

namespace breakpath::interp {

Term OptionParser::letterAt(const Value& text, uint64_t skip) const {
  return path_.term(load(path_, advance(path_, text, {skip}), {ir::Type::Integer, 8}), 8);
}

bool OptionParser::is(const Value& text, uint64_t skip, char letter) const {
  return path_.branch(letterAt(text, skip) == static_cast<uint8_t>(letter));
}

Term OptionParser::isOneOf(Term letter, std::string_view letters) const {
  Term any = path_.boolean(false);
  for (const uint8_t each : letters) any = any || letter == each;
  return any;
}

bool OptionParser::isOperand(const Value& word) const {
  return !is(word, 0, '-') || is(word, 1, 0);
}

/// Puts the options that were read since behind them before the operands that were skipped.
void OptionParser::moveSkippedOperands() {
  const auto start = words_.begin();
  std::rotate(start + cursor_.firstOperand, start + cursor_.endOperand, start + cursor_.index);
  cursor_.firstOperand += cursor_.index - cursor_.endOperand;
  cursor_.endOperand = cursor_.index;
}

/// Nothing if it is a group of letters.
std::optional<Term> OptionParser::startWord() {
  int64_t& index = cursor_.index;
  cursor_.endOperand = std::min(cursor_.endOperand, index);
  cursor_.firstOperand = std::min(cursor_.firstOperand, index);
  if (syntax_.operands == OptionSyntax::AreSkipped) {
    moveSkippedOperands();
    while (index < count_ && isOperand(words_[index])) ++index;
    cursor_.endOperand = index;
  }
  if (index < count_ && is(words_[index], 0, '-') && is(words_[index], 1, '-') &&
      is(words_[index], 2, 0)) {
    ++index;
    moveSkippedOperands();
    cursor_.endOperand = index = count_;
  }
  if (index == count_) {
    if (cursor_.firstOperand != cursor_.endOperand) index = cursor_.firstOperand;
    return number(-1);
  }
  const Value word = words_[index];
  if (isOperand(word)) {
    if (syntax_.operands == OptionSyntax::EndOptions) return number(-1);
    cursor_.argument = words_[index++];
    return number(1);
  }
  cursor_.nextLetter = advance(path_, word, {1});
  if (!syntax_.longOptions) return std::nullopt;
  if (is(word, 1, '-')) return longOption(advance(path_, word, {2}), true);
  if (syntax_.oneDashWillDo &&
      (!is(word, 2, 0) || !path_.branch(isOneOf(letterAt(word, 1), syntax_.letters))))
    return longOption(advance(path_, word, {1}), false);
  return std::nullopt;
}

Term OptionParser::shortOption() {
  // By the number of colons after them.
  std::array<std::string, 3> kinds;
  const std::string& letters = syntax_.letters;
  for (size_t at = 0; at < letters.size(); ++at) {
    const size_t colons = std::min(letters.find_first_not_of(':', at + 1), letters.size()) - at - 1;
    if (letters.find(letters[at]) == at && letters[at] != ':' && letters[at] != ';')
      kinds.at(std::min<size_t>(colons, 2)) += letters[at];
  }
  const Term letter = letterAt(cursor_.nextLetter, 0);
  const Term code = letter.resize(32, true);
  const Value rest = cursor_.nextLetter = advance(path_, cursor_.nextLetter, {1});
  const bool endsWord = is(rest, 0, 0);
  cursor_.index += endsWord;
  if (path_.branch(isOneOf(letter, kinds[0]))) return code;
  if (!path_.branch(isOneOf(letter, kinds[1] + kinds[2]))) {
    cursor_.culprit = Value::of(code.expr());
    return number('?');
  }
  cursor_.nextLetter = {};
  if (!endsWord) {
    cursor_.argument = rest;
    ++cursor_.index;
  } else if (path_.branch(isOneOf(letter, kinds[1]))) {
    if (cursor_.index == count_) return cursor_.culprit = Value::of(code.expr()), lacksArgument();
    cursor_.argument = words_[cursor_.index++];
  }
  return code;
}

Term OptionParser::accept(size_t index, const Value& afterName) {
  const LongOption& option = (*syntax_.longOptions)[index];
  const bool hasArgument = !is(afterName, 0, 0);
  const bool needsNextWord = !hasArgument && option.takes == LongOption::Required;
  if (hasArgument ? option.takes == LongOption::Nothing
                  : needsNextWord && cursor_.index == count_) {
    cursor_.culprit = Value::of(option.value.expr());
    return hasArgument ? number('?') : lacksArgument();
  }
  if (hasArgument) cursor_.argument = advance(path_, afterName, {1});
  if (needsNextWord) cursor_.argument = words_[cursor_.index++];
  longOption_ = index;
  return option.value;
}

/// Nothing if it is a group of letters after all.
std::optional<Term> OptionParser::longOption(const Value& name, bool hasTwoDashes) {
  const std::vector<LongOption>& options = *syntax_.longOptions;
  // The name is followed only as far as some option starts with it.
  std::string known;
  std::vector<size_t> matches(options.size());
  std::iota(matches.begin(), matches.end(), 0);
  while (!matches.empty()) {
    const Term letter = letterAt(name, known.size());
    if (path_.branch(letter == 0 || letter == '=')) break;
    const auto goesOn = [&](size_t index) {
      const std::string& whole = options[index].name;
      return whole.size() > known.size() && is(name, known.size(), whole[known.size()]);
    };
    const auto first = std::ranges::find_if(matches, goesOn);
    known += first == matches.end() ? '\0' : options[*first].name[known.size()];
    std::erase_if(matches, [&](size_t index) { return !options[index].name.starts_with(known); });
  }
  if (matches.empty() && !hasTwoDashes && path_.branch(isOneOf(letterAt(name, 0), syntax_.letters)))
    return std::nullopt;

  ++cursor_.index;
  cursor_.nextLetter = {};
  const Value afterName = advance(path_, name, {known.size()});
  for (const size_t index : matches)
    if (options[index].name == known) return accept(index, afterName);
  const auto actsAlike = [&](size_t index) {
    const LongOption& one = options[matches.front()];
    const LongOption& other = options[index];
    return index == matches.front() ||
           (!syntax_.oneDashWillDo && one.takes == other.takes &&
            one.flag.object == other.flag.object && one.flag.bits == other.flag.bits &&
            path_.branch(one.value == other.value));
  };
  if (!matches.empty() && std::ranges::all_of(matches, actsAlike))
    return accept(matches.front(), afterName);
  cursor_.culprit = {};
  return number('?');
}

Term OptionParser::next() {
  cursor_.argument = {};
  if (isNull(path_, cursor_.nextLetter) || is(cursor_.nextLetter, 0, 0))
    if (const std::optional<Term> result = startWord()) return *result;
  return shortOption();
}

} // namespace breakpath::interp
