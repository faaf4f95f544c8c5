// The user's sources, resolved once into typed nodes, so that nothing else needs Clang.
//
//   seats[seat] = 1;     Statement
//                        r0 = Constant 1
//                        r1 = LocalAddress seats
//                        r2 = LoadLocal seat
//                        r3 = Convert r2 to 64 bits
//                        r4 = Index r1, r3, by 4
//                        Store r4, r0
//
// A function is a flat list of nodes in the order of the source, so a scope or a loop is a range of
// nodes, and only a loop or a goto jumps backward. (A `for` loop's increment follows its body.)
// Operands are evaluated in the order that the binary's compiler uses.
//
// Registers hold scalars and live within one statement; each statement numbers them from zero. A
// struct, union or array is never in a register: its address stands for it.
#pragma once

#include "frontend/ids.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace breakpath::ir {

/// Counted from 1, columns in bytes, as in debug info: a macro's text lies where it is expanded.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
  auto operator<=>(const Position&) const = default;
};

struct Place {
  FileId file = none;
  Position begin;
  /// The last character.
  Position end;
  /// Where a compiler would point.
  Position caret;
};

struct Type {
  enum Kind : uint8_t { Void, Integer, Float, Pointer };
  Kind kind = Void;
  /// Integers have 1 (a condition), 8, 16, 32, 64 or 128; floats 32, 64 or 80; pointers 64.
  /// A `_Bool` has 8.
  uint8_t bits = 0;
  bool isSigned = false;
  bool operator==(const Type&) const = default;
};

/// `type` is the type of the operands, and of the result unless that is said.
enum class Op : uint8_t {
  /// The start of `statement`.
  Statement,

  /// result = `constant`, or `wideConstant` if wider than 64 bits. Floats are their bits.
  /// `constant` is extended by the sign of `type`.
  Constant,
  /// result = a. The only node whose result another node may set too, as the arms of `?:` do.
  Copy,

  // result = the address of `local`, `global`, `literal` or `function`
  LocalAddress,
  GlobalAddress,
  LiteralAddress,
  FunctionAddress,
  /// result = a + b * `scale`, with b a 64-bit integer. `p - n` has a negative `scale`.
  Index,
  /// result = a + `offset`: the address of a member. With a `recordSize`, it is instead a cast to a
  /// pointer to a struct of that many bytes, and `offset` is zero.
  Member,
  /// result = a, confined to the `byteCount` bytes that start there, or to b bytes if that is zero:
  /// the array member called `name` turns into a pointer. With an empty name, it is a row of an
  /// array that is subscripted. Not made for a union's member or an array of no length. If it
  /// `isLoose`, it is the last member of a struct of b bytes, for which more may have been
  /// allocated.
  Narrow,
  /// result = (a - b) / `scale`, a signed 64-bit integer.
  PointerDifference,

  /// result = `local`, a scalar whose address is never taken.
  LoadLocal,
  /// `local` = a.
  StoreLocal,
  /// result = *a.
  Load,
  /// *a = b.
  Store,
  /// result = the `bitCount` bits that start `firstBit` bits (0 to 7) past a, extended to `type`.
  LoadBits,
  /// Those bits = the low bits of b.
  StoreBits,
  /// Copies `byteCount` bytes from b to a.
  CopyBytes,
  /// Clears `byteCount` bytes at a. An initializer starts so; its padding need not really be zero.
  ZeroBytes,
  /// result = the address of a new stack block of a bytes (a 64-bit integer), for `alloca` or the
  /// variable-length array called `name`. The array's local holds that address. For
  /// `alloca` the name is "alloca".
  Allocate,

  // result = a OP b, on integers or floats. A shift's count has the type of its left operand.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  // result = OP a
  Negate,
  Complement,
  // result = a OP b, one bit wide, on integers, floats or pointers
  Equal,
  NotEqual,
  Less,
  LessEqual,
  /// result = a, converted from `from` to `type`. Integers are truncated or extended, so a
  /// conversion to `_Bool` is a NotEqual first.
  Convert,

  /// Goes to `target`.
  Jump,
  /// A decision: to `target` if the one-bit a is set, else to `otherwise`.
  Branch,
  /// A decision on a, by `table`.
  Switch,
  /// result = the address of the label at `target`.
  LabelAddress,
  /// Goes to the label whose address is a.
  IndirectJump,
  /// Makes `call`. A scalar result of `type` goes to `result`, which is `none` if it is unused.
  Call,
  /// Returns a: a scalar, the address of an aggregate, or `none`.
  Return,

  /// Starts the `va_list` at a. `va_copy` is CopyBytes, and `va_end` is nothing.
  VaStart,
  /// result = the next argument of the `va_list` at a; the address of it if it is an aggregate,
  /// whose size is then `byteCount`.
  VaArg,

  /// What only the process can do, such as inline assembly; `name` says what it is. The
  /// rest of the statement runs natively. Nodes before it in the statement load each scalar that
  /// it reads, and `operands` lists those and the address of each object that it
  /// may write or read. `result`, if any, stands for a value that is never computed.
  Native,
};

constexpr bool isComparison(Op op) { return op >= Op::Equal && op <= Op::LessEqual; }

/// Each operation says which of the operands in the two unions it has.
struct Node {
  Op op = Op::Statement;
  Type type;
  Type from;
  /// A ShiftLeft that may push bits out of a signed value.
  bool wraps : 1 = false;
  /// A Store that the compiler may have done without.
  bool isLoose : 1 = false;
  bool isVolatile : 1 = false;
  /// A Native that touches only memory which the nodes before it have read.
  bool isContained : 1 = false;
  /// A Branch that the source does not spell, such as that of a loop which destroys an array.
  bool isImplicit : 1 = false;
  Register result = none;
  Register a = none;
  Register b = none;
  union {
    uint32_t recordSize = none;
    StatementId statement;
    LocalId local;
    GlobalId global;
    LiteralId literal;
    FunctionId function;
    NodeId target;
    CallId call;
    SwitchId table;
    uint32_t bitCount;
    /// Into the function's `names` and `wideConstants`.
    uint32_t name;
    uint32_t wideConstant;
  };
  NodeId otherwise = none;
  /// Into `Function::places`.
  uint32_t place = 0;
  union {
    int64_t constant = 0;
    int64_t scale;
    int64_t offset;
    int64_t byteCount;
    int64_t firstBit;
    /// Into `Function::nativeOperands`.
    int64_t operands;
  };

  /// Of any kind. Both compilers define the reading of a union through another member.
  bool hasOperandsOf(const Node& other) const {
    return name == other.name && constant == other.constant && wraps == other.wraps;
  }
  /// The bytes that a LoadBits or StoreBits touches.
  unsigned bytesOfField() const { return (firstBit + bitCount + 7) / 8; }
  bool mayJumpTo(NodeId node) const {
    return (op == Op::Jump || op == Op::Branch) && (target == node || otherwise == node);
  }
};

/// How a value travels to or from a function. An empty struct does not: it is no argument, no
/// parameter, and a void result.
struct Passing {
  /// A Pointer if the value is an aggregate.
  Type type;
  /// Not zero for an aggregate, which is copied.
  uint64_t aggregateSize = 0;
  /// For an aggregate that the ABI puts in registers, the class (Integer or Float) of each eight
  /// bytes. Both Void if it travels in memory.
  std::array<Type::Kind, 2> registers{};
  /// A `_Bool`, whose only values are 0 and 1.
  bool isBoolean = false;
};

struct Argument {
  Register value = none;
  Passing passing;
};

struct Call {
  /// The function that is named, or `none` if `pointer` holds its address.
  FunctionId callee = none;
  Register pointer = none;
  std::vector<Argument> arguments;
  Passing result;
  /// The address where an aggregate result is put.
  Register resultAddress = none;
  NodeId node = none;
  /// Where an exception that leaves the callee goes, if this function has a part in it.
  NodeId landing = none;
  /// The `type_info` of each handler around the call, or `none` for one that takes everything.
  std::vector<GlobalId> catches;
  /// It runs only while an exception passes.
  bool isUnwinding = false;
};

struct Switch {
  struct Case {
    /// Both included, as bits of the switch's type.
    unsigned __int128 least = 0;
    unsigned __int128 greatest = 0;
    NodeId target = none;
  };
  /// In the order of the source. Labels with nothing between them share a target.
  std::vector<Case> cases;
  NodeId otherwise = none;
};

struct Local {
  /// Empty for a temporary or a compound literal, which debug info does not know.
  std::string name;
  std::string typeName;
  uint64_t size = 0;
  /// Of its name.
  Place place;
  /// The nodes at which it is alive, the end excluded. A temporary lives within one statement.
  NodeId scopeBegin{};
  NodeId scopeEnd{};
  bool addressTaken = false;
  /// Holds the address of a variable-length array, not the array.
  bool isVariableLength = false;
  /// Holds the address of an object of a class, which the caller made room for.
  bool isIndirect = false;
};

/// A label whose address is taken, by a node or by the initializer of a static local.
struct AddressedLabel {
  std::string name;
  NodeId node = none;
};

struct Parameter {
  LocalId local = none;
  /// As the function stores it. A call without a prototype may pass another type.
  Passing passing;
};

/// A full expression, a declarator with work to do, or a `return`: the smallest thing at which the
/// source and the binary can be held together. `break`, `continue` and `goto` are only jumps, and
/// whatever is inside a statement expression belongs to the statement around it.
struct Statement {
  FunctionId function = none;
  /// Its nodes, the end excluded. The first is its Statement node, where control always enters.
  NodeId begin{};
  NodeId end{};
  /// A condition's place includes the parentheses of its `if`, `while` or `switch`.
  Place place;
  /// The statements that may run next in this function, unless an exception is thrown.
  std::vector<StatementId> successors;
  bool mayReturn = false;
  /// C++ does it without being told, as it calls destructors. Compilers place such code freely.
  bool isImplicit = false;
};

struct Function {
  std::string name;
  /// The symbol, which an `asm` label may change: `sscanf` is `__isoc99_sscanf`. A builtin that
  /// stands for a library function has that function's name; any other keeps its `__builtin_`.
  std::string linkName;
  /// The unit that defines it, or else the first that declares it.
  UnitId unit = none;
  bool isStatic = false;
  bool isVariadic = false;
  bool addressTaken = false;
  /// Has the constructor or destructor attribute.
  bool runsAtStart = false;
  bool runsAtExit = false;
  /// The whole definition, with the caret at its name.
  Place place;
  Passing result;
  std::vector<Parameter> parameters;

  /// Empty for a function without source. Otherwise node 0 starts a statement that does nothing
  /// and stands for the entry, and the last statement is the return at the closing brace.
  std::vector<Node> nodes;
  StatementId firstStatement{};
  StatementId endStatement{};
  uint32_t registerCount = 0;
  std::vector<Local> locals;
  std::vector<Call> calls;
  std::vector<Switch> switches;
  std::vector<Place> places;
  std::vector<std::string> names;
  std::vector<unsigned __int128> wideConstants;
  std::vector<std::vector<Register>> nativeOperands;
  /// Where an IndirectJump may go.
  std::vector<AddressedLabel> addressedLabels;

  /// The first node of each `try`'s handlers.
  std::vector<NodeId> handlers;
  bool isCpp = false;
  /// Its first parameter says where to make its result.
  bool returnsIndirectly = false;
  /// No exception may leave it.
  bool isNoexcept = false;
  /// The user did not write it: it is from a system header of C++, the compiler made it, or it
  /// stands for a function inside libstdc++.
  bool isLibrary = false;
  /// The binary need not call it as often as the source does, so the two never meet inside it.
  bool isInterpretedOnly = false;
  /// Compilers number the lambdas in `linkName` each in their own way.
  bool hasUncertainName = false;
  /// An initializer that uses other variables, and whose code cannot be told in the binary.
  bool runsUnseen = false;
  /// Why a function that a unit defines has no nodes, as in "it is a coroutine". Only the process
  /// can run it, so no exploration in which it runs is complete.
  std::string whyUnreadable;

  bool hasSource() const { return !nodes.empty(); }
  NodeId endNode() const { return NodeId(nodes.size()); }
  bool isUnreadable() const { return !whyUnreadable.empty(); }
};

/// A variable with static or thread storage. Its contents always come from the process.
struct Global {
  /// Empty for a compound literal outside any function, which only other globals point to.
  std::string name;
  std::string linkName;
  std::string typeName;
  /// The unit that defines it, or `none`.
  UnitId unit = none;
  /// Of a static local.
  FunctionId function = none;
  /// Zero if no unit knows it.
  uint64_t size = 0;
  Place place;
  bool isStatic = false;
  bool isThreadLocal = false;
  /// What its initializer takes the address of.
  std::vector<GlobalId> pointsToGlobals;
  std::vector<FunctionId> pointsToFunctions;
  /// Of the string literals in its initializer.
  uint64_t literalsHash = 0;
};

struct File {
  /// Absolute.
  std::string path;
  bool isSystemHeader = false;
  /// Of the text that was parsed, in hexadecimal. Empty for a name that `#line` made up.
  std::string md5;
};

struct Unit {
  FileId file = none;
  bool isGcc = false;
  /// Compiled with `-fwrapv` or `-fno-strict-overflow`.
  bool signedOverflowWraps = false;
  /// It was built with `_GLIBCXX_ASSERTIONS`.
  bool hasLibraryAssertions = false;
  /// GCC compiled it, but it parses only with Clang's answers to `#if __GNUC__` and the like. Code
  /// under such conditions may not be the binary's.
  bool hasOtherCompilersMacros = false;
  bool isCpp = false;
};

/// All units, linked: an external name is one function or global, whoever declares it.
struct Program {
  std::vector<File> files;
  std::vector<Unit> units;
  std::vector<Function> functions;
  std::vector<Global> globals;
  /// The bytes of each distinct string literal, with its terminator.
  std::vector<std::string> literals;
  std::vector<Statement> statements;

  bool hasCpp = false;
  /// It defines the global `operator new` or `operator delete` itself.
  bool replacesNew = false;

  bool isUsersOwn(const Place& place) const {
    return place.file != none && !files[place.file].isSystemHeader;
  }
};

/// Calls `visit` with each register that `node` reads.
template <typename Visitor>
void forEachOperand(const Function& function, const Node& node, Visitor visit) {
  const auto visitIfAny = [&](Register operand) {
    if (operand != none) visit(operand);
  };
  visitIfAny(node.a);
  visitIfAny(node.b);
  if (node.op == Op::Call) {
    const Call& call = function.calls[node.call];
    visitIfAny(call.pointer);
    visitIfAny(call.resultAddress);
    for (const Argument& argument : call.arguments) visit(argument.value);
  } else if (node.op == Op::Native) {
    for (const Register operand : function.nativeOperands[node.operands]) visit(operand);
  }
}

} // namespace breakpath::ir
