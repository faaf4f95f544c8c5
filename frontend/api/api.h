// The functions that some sources define, as a caller sees them: their types, and what each does
// with its arguments. Drivers are made from this.
//
//     const Api api = readApi(units);
//     for (const Function& function : api.functions)
//       if (api.usageOf(function.parameters[0]).isTested) ...  // it may be null
//
// A usage is read off the syntax, with no regard to paths. It is a guess at a contract, and
// whatever rests on it is told to the user as an assumption.
#pragma once

#include "frontend/parse.h"

#include <map>
#include <memory>
#include <optional>
#include <set>

namespace breakpath::frontend::api {

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Enumerator {
  std::string name;
  int64_t value = 0;
};

struct Type {
  enum Kind : uint8_t {
    Void,
    Bool,
    Integer,
    Float,
    Enum,
    Pointer,
    Reference,
    Array,
    Record,
    Function,
    Other
  };
  Kind kind = Other;
  /// What stands around the name in a declaration, without the outermost qualifiers.
  std::string before, after;
  bool isConst = false;
  bool isSigned = false;
  /// `char` or `wchar_t`.
  bool isCharacter = false;
  bool isRvalue = false;
  /// In bytes. Zero if it is incomplete.
  uint64_t size = 0;
  /// Of an array, and of a standard template that is given a number.
  uint64_t count = 0;
  /// The pointee, the element, or the result.
  TypeRef inner;
  /// Of a function or of a standard template.
  std::vector<TypeRef> arguments;
  std::vector<Enumerator> enumerators;
  /// Into Api::records.
  std::string record;
  /// Such as "FILE", "va_list", "basic_string" or "vector".
  std::string standardName;

  std::string declare(const std::string& name) const;
  std::string spelling() const { return declare(""); }
  bool isNumber() const { return kind >= Bool && kind <= Enum; }
};

/// What code does with a variable, and with all that its value is copied to.
struct Usage {
  /// Of the variable itself: it is compared with null or zero, or with a negative number.
  bool isTested = false;
  bool isSignTested = false;
  /// Also if that is only after it was given another value.
  bool isEverTested = false;
  // Of what a pointer leads to.
  bool isRead = false;
  bool isWritten = false;
  /// From its start, and before anything is read.
  bool isWrittenFirst = false;
  bool isIndexed = false;
  /// Its end is found by a zero.
  bool isString = false;
  bool isFreed = false;
  /// A number that ends a loop or sizes a copy; one that is a subscript.
  bool isBound = false;
  bool isSubscript = false;
  /// How many elements constants show it to have; for a number, what it stays below.
  uint64_t extent = 0;
  /// Of a `void *`.
  TypeRef castTo;
  /// Keys into Api::usages.
  std::set<std::string> flowsTo;

  void absorb(const Usage& other);
};

/// A parameter or a member.
struct Variable {
  std::string name;
  TypeRef type;
  /// Into Api::usages.
  std::string key;
  bool hasDefault = false;
  /// Of a parameter that is declared as an array.
  uint64_t extent = 0;
  /// Of a bit-field.
  unsigned bits = 0;
};

struct Record {
  /// The members of an anonymous struct are its own. An anonymous union is one without a name.
  std::vector<Variable> members;
  /// All that it can be converted to.
  std::set<std::string> bases;
  bool isUnion = false;
  bool isInHeader = false;
  /// Anyone can set its members.
  bool isAggregate = false;
  bool isTrivial = false;
  bool isAbstract = false;
  bool hasImplicitConstructor = false;
  bool hasPublicDestructor = true;
};

struct Header {
  /// As an `#include` has it, with its quotes or brackets.
  std::string spelling;
  /// Empty for one of the system's.
  std::filesystem::path path;

  bool operator==(const Header&) const = default;
};

/// What a function does besides using its arguments.
struct Effects {
  /// By their keys, as are the members.
  std::set<std::string> callees;
  std::set<std::string> usedMembers;
  std::set<std::string> testedMembers;
  /// Less those that it tests only after it has set them, as to see if an allocation has failed.
  std::set<std::string> membersTestedAsGiven;
  std::set<std::string> globalsRead;
  std::set<std::string> globalsWritten;
  bool readsStandardInput = false;
  /// In elements, of the arrays that it writes to.
  uint64_t largestArray = 0;
};

struct Function {
  enum Role : uint8_t { Free, Method, StaticMethod, Constructor };
  Role role = Free;
  /// With its namespaces and classes, and without.
  std::string name, shortName;
  /// Such as "(const char *, int) const".
  std::string signature;
  std::string key;
  size_t unit = 0;
  bool isCpp = false;
  /// The class of a method or a constructor.
  TypeRef owner;
  TypeRef result;
  std::vector<Variable> parameters;
  bool isConst = false;
  bool isVariadic = false;
  bool isTemplate = false;
  bool isOverloaded = false;
  /// Other files can link to it, or have a copy of their own from its header.
  bool isExternal = false;
  bool isPrivate = false;
  /// Empty unless a header declares it.
  Header header;
  std::string prototype;
  /// The conditions that it asserts at its entry. `$N$` is parameter N, and `$this$` the object.
  std::vector<std::string> preconditions;
  /// The constant that it returns if nothing makes it leave early.
  std::optional<int64_t> success;
  Effects effects;

  bool isPublic() const { return isExternal && !isPrivate; }
};

/// One that a source file makes itself, and that a file without it has to repeat.
struct TypeDeclaration {
  std::vector<std::string> names;
  std::string text;
};

struct Unit {
  std::vector<Header> includes;
  std::vector<TypeDeclaration> types;
  bool hasMain = false;
  /// Why it could not be read, or empty.
  std::string error;
};

struct Api {
  /// In the order of their definitions.
  std::vector<Function> functions;
  /// Only those that are complete in some unit.
  std::map<std::string, Record> records;
  std::map<std::string, Usage> usages;
  std::vector<Unit> units;
  /// Of types and functions, which a variable of the same name would hide.
  std::set<std::string> names;

  Usage usageOf(const Variable& variable) const;
  /// With those of all that it calls. It is among the callees itself.
  Effects effectsOf(const Function& function) const;
  /// Whether code with these effects asks if the member is null.
  bool isTested(const Variable& member, const Effects& effects) const;
  const Record* recordOf(const Type& type) const;
};

Api readApi(const std::vector<SourceUnit>& units, const ParseMonitor& monitor = {});

} // namespace breakpath::frontend::api
