#include "step/syntax/syntax.h"

#include "step/syntax/command_error.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

constexpr size_t mostTokens = 1000;
constexpr unsigned deepest = 200;

constexpr std::string_view typeWords[] = {"void",     "char",  "short",  "int",
                                          "long",     "float", "double", "signed",
                                          "unsigned", "_Bool", "bool",   "__int128"};
constexpr std::string_view tagWords[] = {"struct", "union", "enum", "class"};
constexpr std::string_view qualifiers[] = {"const", "volatile", "restrict"};

/// Zero for what is no binary operator.
unsigned bindingOf(const Token& token) {
  constexpr std::pair<std::string_view, unsigned> operators[] = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
      {"<", 7},  {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9},
      {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  for (const auto& [symbol, binding] : operators)
    if (token.is(symbol)) return binding;
  return 0;
}

template <size_t count>
bool isAmong(const Token& token, const std::string_view (&words)[count]) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

template <typename... Operands>
Syntax made(Syntax::Kind kind, Token token, Operands&&... operands) {
  Syntax syntax{kind, std::move(token)};
  (syntax.operands.push_back(std::forward<Operands>(operands)), ...);
  return syntax;
}

class Parser {
public:
  Parser(std::string_view text, const Vocabulary& vocabulary) : vocabulary_(vocabulary) {
    std::vector<std::string> expanding;
    append(text, expanding);
    tokens_.emplace_back();
  }

  Syntax whole() {
    Syntax syntax = choice();
    if (peek().kind != Token::End) refuse("an operator");
    return syntax;
  }

private:
  void append(std::string_view text, std::vector<std::string>& expanding) {
    for (Token& token : tokenize(text)) {
      if (++steps_ > mostTokens) throw CommandError("the expression is too long");
      const bool mayBeMacro =
          token.kind == Token::Name && std::ranges::count(expanding, token.text) == 0;
      if (const auto body = mayBeMacro ? vocabulary_.macro(token.text) : std::nullopt) {
        expanding.push_back(token.text);
        append(*body, expanding);
        expanding.pop_back();
      } else if (token.kind != Token::End) {
        tokens_.push_back(std::move(token));
      }
    }
  }

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  Token take() { return tokens_[at_++]; }
  bool accept(std::string_view word) { return peek().is(word) && (++at_, true); }
  void expect(std::string_view word) {
    if (!accept(word)) refuse(fmt::format("`{}`", word));
  }
  [[noreturn]] void refuse(std::string_view wanted) const {
    const Token& found = peek();
    if (found.is("=") || found.is("++") || found.is("--") || (bindingOf(found) && peek(1).is("=")))
      throw CommandError("an expression cannot change a variable; to compare, write `==`");
    if (found.kind == Token::End)
      throw CommandError(fmt::format("{} is missing at the end", wanted));
    throw CommandError(fmt::format("expected {} before `{}`", wanted, found.text));
  }

  struct Level {
    explicit Level(unsigned& depth) : depth(depth) {
      if (++depth > deepest) throw CommandError("the expression is nested too deeply");
    }
    ~Level() { --depth; }
    unsigned& depth;
  };

  Syntax choice() {
    const Level level(depth_);
    Syntax test = binary(1);
    if (!accept("?")) return test;
    Syntax then = choice();
    expect(":");
    return made(Syntax::Choice, {}, std::move(test), std::move(then), choice());
  }

  Syntax binary(unsigned least) {
    Syntax left = unary();
    while (bindingOf(peek()) >= least) {
      Token symbol = take();
      Syntax right = binary(bindingOf(symbol) + 1);
      left = made(Syntax::Binary, std::move(symbol), std::move(left), std::move(right));
    }
    return left;
  }

  bool isAtType() const {
    const Token& first = peek(1);
    return peek().is("(") &&
           (isAmong(first, typeWords) || isAmong(first, tagWords) || isAmong(first, qualifiers) ||
            (first.kind == Token::Name && vocabulary_.isType(first.text)));
  }

  TypeName typeInParentheses() {
    TypeName type;
    expect("(");
    for (bool wantsName = true;; ++at_) {
      const Token& word = peek();
      if (isAmong(word, qualifiers)) continue;
      if (word.is("*")) {
        ++type.pointers;
        continue;
      }
      if (type.pointers > 0 || word.kind != Token::Name ||
          (!wantsName && !isAmong(word, typeWords)))
        break;
      type.base += (type.base.empty() ? "" : " ") + word.text;
      wantsName = isAmong(word, tagWords);
    }
    while (accept("[")) {
      if (peek().kind != Token::Integer) refuse("a length");
      type.dimensions.push_back(take().value);
      expect("]");
    }
    expect(")");
    return type;
  }

  Syntax unary() {
    constexpr std::string_view prefixes[] = {"-", "+", "!", "~", "*", "&", "sizeof"};
    const Level level(depth_);
    if (isAtType()) {
      TypeName type = typeInParentheses();
      Syntax cast = made(Syntax::Cast, {}, unary());
      cast.type = std::move(type);
      return cast;
    }
    if (!isAmong(peek(), prefixes)) return postfix(primary());
    Token symbol = take();
    if (symbol.is("sizeof") && isAtType()) return {Syntax::SizeOfType, {}, {}, typeInParentheses()};
    return made(Syntax::Unary, std::move(symbol), unary());
  }

  Syntax postfix(Syntax operand) {
    while (true) {
      if (accept("[")) {
        operand = made(Syntax::Index, {}, std::move(operand), choice());
        expect("]");
      } else if (peek().is(".") || peek().is("->")) {
        if (take().is("->"))
          operand = made(Syntax::Unary, {Token::Symbol, "*"}, std::move(operand));
        if (peek().kind != Token::Name) refuse("a member");
        operand = made(Syntax::Member, take(), std::move(operand));
      } else if ((operand.kind == Syntax::Name || operand.kind == Syntax::Member) && accept("(")) {
        operand.kind = Syntax::Call;
        for (bool isFirst = true; !accept(")"); isFirst = false) {
          if (!isFirst && !accept(",")) refuse("`)`");
          operand.operands.push_back(choice());
        }
      } else {
        return operand;
      }
    }
  }

  Syntax primary() {
    if (accept("(")) {
      Syntax inner = choice();
      expect(")");
      return inner;
    }
    if (peek().kind == Token::Symbol || peek().kind == Token::End) refuse("a value");
    Token token = take();
    while (token.kind == Token::String && peek().kind == Token::String) token.text += take().text;
    const Syntax::Kind kind = token.kind == Token::Name ? Syntax::Name : Syntax::Literal;
    return made(kind, std::move(token));
  }

  const Vocabulary& vocabulary_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t steps_ = 0;
  unsigned depth_ = 0;
};

} // namespace

Syntax parseExpression(std::string_view text, const Vocabulary& vocabulary) {
  return Parser(text, vocabulary).whole();
}

} // namespace breakpath::step
