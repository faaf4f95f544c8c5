#include "solver/smtlib/reader.h"

#include <charconv>
#include <istream>

namespace breakpath::solver::smtlib {
namespace {

constexpr int endOfInput = std::istream::traits_type::eof();

bool isOfWord(int c) {
  return c > ' ' && c < 0x7f &&
         std::string_view("()|\";").find(static_cast<char>(c)) == std::string_view::npos;
}

std::string spellingOfToken(const Form& token) {
  if (token.kind == Form::Kind::Word) return token.text;
  if (token.kind == Form::Kind::QuotedSymbol) return "|" + token.text + "|";
  std::string result = "\"";
  for (const char c : token.text) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

} // namespace

std::string Form::spelling() const {
  std::string result;
  // Null stands for a closing parenthesis.
  std::vector<const Form*> pending{this};
  while (!pending.empty()) {
    const Form* form = pending.back();
    pending.pop_back();
    if (form == nullptr) {
      result += ')';
      continue;
    }
    if (!result.empty() && result.back() != '(') result += ' ';
    result += form->isList() ? "(" : spellingOfToken(*form);
    if (form->isList()) pending.push_back(nullptr);
    pending.insert(pending.end(), form->items.rbegin(), form->items.rend());
  }
  return result;
}

const Form& Form::operator[](size_t index) const {
  if (index >= list().size()) fail("this list is too short");
  return *items[index];
}

const std::vector<const Form*>& Form::list() const {
  if (!isList()) fail("expected a list, not " + spelling());
  return items;
}

void Form::requireSize(size_t size) const {
  if (list().size() == size) return;
  fail("expected " + std::to_string(size) + " items in this list, not " +
       std::to_string(items.size()));
}

const std::string& Form::symbol() const {
  const bool isSimple = kind == Kind::Word && text.find_first_of("0123456789#:") != 0;
  if (!isSimple && kind != Kind::QuotedSymbol)
    fail("expected a symbol, not " + (isList() ? "a list" : spelling()));
  return text;
}

unsigned Form::numeral() const {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (kind != Kind::Word || error != std::errc() || end != text.data() + text.size())
    fail("expected a numeral below 2^32, not " + (isList() ? "a list" : spelling()));
  return value;
}

const Form* Reader::next() {
  std::vector<Form*> open;
  while (true) {
    skipBlanks();
    if (input_.peek() == endOfInput) {
      if (!open.empty()) open.front()->fail("this parenthesis is never closed");
      return nullptr;
    }
    const Form* finished = nullptr;
    if (input_.peek() == '(') {
      take();
      open.push_back(&forms_.emplace_back(Form{Form::Kind::List, line_}));
      continue;
    }
    if (input_.peek() == ')') {
      if (open.empty()) throw ScriptError(line_, "this parenthesis closes nothing");
      take();
      finished = open.back();
      open.pop_back();
    } else {
      finished = &token();
    }
    if (open.empty()) return finished;
    open.back()->items.push_back(finished);
  }
}

int Reader::take() {
  const int c = input_.get();
  if (c == '\n') ++line_;
  return c;
}

void Reader::skipBlanks() {
  bool isInComment = false;
  for (int c = input_.peek(); c != endOfInput; c = input_.peek()) {
    isInComment = c == ';' || (isInComment && c != '\n');
    if (!isInComment && std::isspace(c) == 0) return;
    take();
  }
}

Form& Reader::token() {
  Form& form = forms_.emplace_back(Form{Form::Kind::Word, line_});
  if (input_.peek() == '|') {
    form.kind = Form::Kind::QuotedSymbol;
    form.text = readUntil('|');
  } else if (input_.peek() == '"') {
    form.kind = Form::Kind::String;
    form.text = readUntil('"');
    while (input_.peek() == '"') form.text += '"' + readUntil('"');
  } else {
    while (isOfWord(input_.peek())) form.text += static_cast<char>(take());
    if (form.text.empty()) form.fail("the byte " + std::to_string(take()) + " cannot stand here");
  }
  return form;
}

std::string Reader::readUntil(char closing) {
  const unsigned firstLine = line_;
  take();
  std::string text;
  for (int c = take(); c != closing; c = take()) {
    if (c == endOfInput)
      throw ScriptError(firstLine, std::string("this ") + closing + " is never closed");
    text += static_cast<char>(c);
  }
  return text;
}

} // namespace breakpath::solver::smtlib
