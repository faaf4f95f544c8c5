// The numbers by which the parts of a program name each other. Each kind is a type of its own. It
// indexes a vector as it is, but no other number turns into one unless that is spelled out.
#pragma once

#include <concepts>
#include <cstdint>

namespace breakpath::ir {

enum FileId : uint32_t {};
enum UnitId : uint32_t {};
enum FunctionId : uint32_t {};
enum GlobalId : uint32_t {};
enum LiteralId : uint32_t {};
/// Program-wide. The statements of a function are consecutive, in the order of its nodes.
enum StatementId : uint32_t {};

// Within a function.
enum NodeId : uint32_t {};
enum LocalId : uint32_t {};
enum CallId : uint32_t {};
enum SwitchId : uint32_t {};
enum Register : uint32_t {};

template <typename Type, typename... Types>
concept AnyOf = (std::same_as<Type, Types> || ...);
template <typename Type>
concept Id = AnyOf<Type, FileId, UnitId, FunctionId, GlobalId, LiteralId, StatementId, NodeId,
                   LocalId, CallId, SwitchId, Register>;

template <Id Type>
constexpr Type operator+(Type id, std::same_as<int> auto count) {
  return Type(uint32_t{id} + count);
}
template <Id Type>
constexpr Type operator-(Type id, std::same_as<int> auto count) {
  return id + -count;
}
template <Id Type>
constexpr Type& operator+=(Type& id, std::same_as<int> auto count) {
  return id = id + count;
}
template <Id Type>
constexpr Type& operator++(Type& id) {
  return id += 1;
}

/// No id, of whichever kind, and no index.
inline constexpr struct None {
  template <typename Type>
    requires Id<Type> || std::same_as<Type, uint32_t>
  constexpr operator Type() const {
    return Type(~uint32_t{0});
  }
  template <typename Type>
    requires Id<Type> || std::same_as<Type, uint32_t>
  friend constexpr bool operator==(Type id, None none) {
    return id == Type(none);
  }
} none;

} // namespace breakpath::ir
