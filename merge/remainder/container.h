#pragma once

// A string, or a sequence of numbers or strings, of which only the length is followed. One ghost
// stands for all its elements, and an iterator is an offset into that ghost.
//
// A string that is itself an element has no place of its own. It goes by the variable that refers
// to it, until that variable or any sequence of strings changes.
#include "merge/remainder/step.h"

namespace breakpath::merge::remainder {

class Container {
public:
  /// The program cannot touch more memory than that.
  static constexpr Number longest = INT32_MAX - 1;

  /// It must have been made, and not destroyed since.
  Container(const Step& step, const Value& pointer, ContainerType type = {});
  /// The place for one that is yet to be made.
  static Container unmade(const Step& step, const Value& pointer, ContainerType type = {}) {
    return {step, type, pointer};
  }

  /// What it counts as in `Growth`.
  ObjectId source() const;
  const ContainerType& type() const { return type_; }
  Value size() const;
  void requireSet() const { require(!mayHaveUnset()); }

  Value begin() const;
  Value end() const;
  Value at(const Value& index) const;
  /// Some element, of which there must be one.
  Value anyElement() const;

  /// All its elements are replaced by ones that are set.
  void assign(const Value& size) const;
  /// Nothing of what the path has there is left, if it is a variable of its own.
  void make(const Value& size = atLeast(0)) const;
  void change(const Value& size = atLeast(0)) const;
  static Value atLeast(Number least) { return Value::between(least, longest); }
  void destroy() const;
  /// Strings that are elements may have changed or moved.
  static void changeElements(const Step& step);

private:
  Container(const Step& step, ContainerType type, const Value& pointer);
  const Contents& contents() const { return step_.state.contents(cell_.object); }
  bool isString() const { return type_.kind == ContainerType::String; }
  /// Its length is still that of the start, where it can be read.
  bool isAsAtStart() const;
  bool mayHaveUnset() const;

  const Step& step_;
  ContainerType type_;
  /// None for an element that no variable refers to.
  Cell cell_;
  /// What it is an element of.
  std::optional<Elements> parent_;
  bool isWhole_ = false;
};

/// An argument that is a string, a text or a character, and is only read. Gives the source of a
/// string.
ObjectId readText(const Step& step, size_t argument, const std::string& type);
/// Each carries the call out, and is false if it does not know the function.
bool summarizeContainer(Step& step, const Signature& signature);
bool summarizeAlgorithm(Step& step, const Signature& signature);

} // namespace breakpath::merge::remainder
