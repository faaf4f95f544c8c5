// The S-expressions of an SMT-LIB script. They may be nested to any depth.
#pragma once

#include <deque>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <vector>

namespace breakpath::solver::smtlib {

class ScriptError : public std::runtime_error {
public:
  ScriptError(unsigned line, const std::string& cause) : std::runtime_error(cause), line(line) {}
  unsigned line;
};

struct Form {
  /// A Word is any other token: a symbol without bars, a keyword or a number.
  enum class Kind { List, Word, QuotedSymbol, String };

  Kind kind;
  unsigned line;
  std::string text;
  std::vector<const Form*> items;

  bool isList() const { return kind == Kind::List; }
  bool is(std::string_view word) const { return kind == Kind::Word && text == word; }
  bool beginsWith(std::string_view word) const { return !items.empty() && items[0]->is(word); }
  std::string spelling() const;

  // These throw ScriptError if the form is not what they ask for.
  [[noreturn]] void fail(const std::string& cause) const { throw ScriptError(line, cause); }
  const Form& operator[](size_t index) const;
  const std::vector<const Form*>& list() const;
  void requireSize(size_t size) const;
  const std::string& symbol() const;
  unsigned numeral() const;
};

class Reader {
public:
  explicit Reader(std::istream& input) : input_(input) {}

  /// Null at the end of the input. Reads nothing past the form, which lives as long as the reader.
  const Form* next();

private:
  int take();
  void skipBlanks();
  Form& token();
  std::string readUntil(char closing);

  std::istream& input_;
  unsigned line_ = 1;
  std::deque<Form> forms_;
};

} // namespace breakpath::solver::smtlib
