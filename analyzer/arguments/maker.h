// Makes valid arguments from their types, and from what the function does with them.
// docs/drivers.md has the rules. Each file beside this one has those for one kind of type.
#pragma once

#include "analyzer/arguments/creators.h"
#include "analyzer/arguments/observations.h"
#include "analyzer/arguments/plan_builder.h"
#include "analyzer/arguments/relations.h"

namespace breakpath::analyzer {

/// An expression for the driver, and the same as a finding shows it. The code is empty for a member
/// that needs no assignment.
struct Value {
  std::string code;
  std::string shown;
};

/// All members throw Unmakeable.
class Maker {
public:
  Maker(const api::Api& api, const api::Function& target);

  /// Adds the steps that make the arguments and hold them to the preconditions, and gives the call.
  /// Some parameters may be `given`, by their numbers.
  Value call(const api::Function& function, const std::map<size_t, Value>& given = {});

  /// All that an attempt may change.
  struct Progress {
    PlanBuilder builder;
    /// The functions that the plan calls.
    std::vector<const api::Function*> called;
    /// Statements that are shown before the call.
    std::string shownBefore;
    Blocks blocks;
    /// The object whose method is the target, once it has been made.
    std::optional<Value> self;

    /// The objects that are being filled, from the outermost.
    struct Owner {
      std::string kind;
      std::string pointer;
      /// Run for each node of a list that it holds, with `$` for the node.
      std::string nodeKind, forEachNode;
    };
    std::vector<Owner> owners;
    /// The kinds of object whose creators are being called.
    std::vector<std::string> creating;
  };
  Progress progress;

private:
  using Values = std::vector<std::optional<Value>>;
  /// The Count of each argument that is a length.
  using Counts = std::map<size_t, size_t>;

  // maker.cpp
  std::vector<Argument> parametersOf(const api::Function& function);
  void makeParameters(const std::vector<Argument>& parameters, Values& values);
  void makeAll(const std::vector<Argument>& arguments, Values& values);
  Value make(const Argument& argument);
  Value number(const Argument& argument);
  void assign(const Argument& argument, const Value& value);
  Value pass(const Argument& parameter, Value value, const api::Function& function);
  /// Leaves out the input that breaks a precondition. `names` and `self` are the arguments as
  /// passed.
  void require(const api::Function& function, const std::vector<Argument>& parameters,
               const std::vector<std::string>& names, const std::string& self);
  /// A member, an element or a pointee of `whole`.
  Argument partOf(const Argument& whole, api::TypeRef type, const std::string& suffix,
                  const std::string& place);
  /// Takes all back if it fails, and gives why.
  std::optional<Unmakeable> attempt(const std::function<void()>& work);
  /// For an argument of the target itself, which a test looks at afterwards.
  bool isOwn(const Argument& argument) const;
  void assume(const Argument& argument, const std::string& text);

  // pointers.cpp
  Value pointer(const Argument& argument);
  Value orNull(const Argument& argument, const std::function<Value()>& work);
  Value single(const Argument& argument);
  Value stream(const Argument& argument);
  Value stub(const Argument& argument, const api::Type& function);
  /// Gives the argument's variable this value.
  std::string bindPointer(const Argument& argument, const std::string& value,
                          bool needsCast = true);

  // blocks.cpp
  uint64_t mostElements(const api::Type& element) const;
  void offerAsRest(const Argument& argument, size_t elements, unsigned priority);
  Value string(const Argument& argument);
  Value loneBlock(const Argument& argument);
  void block(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
             Values& values, Counts& counts);
  void positions(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
                 Values& values, Counts& counts);
  void pointersInto(const std::vector<Argument>& arguments, size_t index, const Extent& extent,
                    size_t length, Values& values);
  Value length(const Argument& argument, size_t count);
  /// There are as many as the product of the `lengths`, or else `fixed`.
  Value elements(const Argument& argument, const std::vector<uint64_t>& lengths, uint64_t fixed);
  Value array(const Argument& argument, bool hasLength);
  /// Calls `put` with each of up to a few elements, and gives them as they are shown.
  std::string forEachElement(std::optional<size_t> count, uint64_t fixed,
                             const std::function<std::string(uint64_t)>& put);

  // objects.cpp
  /// `argument` is a pointer to it.
  Value object(const Argument& argument, bool mayBeLocal = false);
  /// The same as an lvalue, for an argument that is a record or a reference to one.
  Value objectItself(const Argument& argument, const api::TypeRef& record);
  bool isVisible(const api::Record& record) const;
  /// Whether it is a method that the object of the target has too.
  bool isOfTargetsObject(const api::Function& function) const;
  std::optional<Value> created(const Argument& argument, bool takesAny, bool mayBeLocal);
  Value create(const Argument& argument, const Creator& creator, bool mayBeLocal);
  Value byMembers(const Argument& argument, const api::Record& record);
  std::string fill(const Argument& whole, const api::Record& record, const std::string& prefix,
                   std::optional<size_t> flexibleCount);
  /// Whether it points to the kind of an object that it lies within.
  bool isLink(const Argument& member) const;
  Value link(const Argument& member);
  void noteList(const std::vector<Argument>& members, Values& values);
  std::string allocate(const Argument& argument, const std::string& extra = "");

  // standard_types.cpp
  Value standard(const Argument& argument, const api::Type& type);
  Value sequence(const Argument& argument, const api::Type& type);
  Value container(const Argument& argument, const api::Type& type);
  Value standardStream(const Argument& argument, const api::Type& type);

  const api::Api& api_;
  const api::Function& target_;
  const api::Effects effects_;
  PlanBuilder& builder_ = progress.builder;
};

/// The type of a pointer to it.
api::TypeRef pointerTo(const api::TypeRef& type);
/// Whether it points to others of its own `kind`.
bool isNode(const api::Record& record, const std::string& kind);
/// Whether a row of them can hold any bytes.
bool isPlainNumber(const api::Type& type);

} // namespace breakpath::analyzer
