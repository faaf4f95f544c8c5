// Structs and classes: from the library's creators, or member by member.
#include "analyzer/arguments/maker.h"

#include "analyzer/arguments/names.h"
#include "support/ranking.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Record;
using api::Type;

constexpr size_t deepestNesting = 6;
constexpr std::string_view backwardLinks = "prev previous parent up back owner pred";

bool pointsTo(const api::Variable& member, const std::string& kind) {
  const Type& type = member.type->kind == Type::Array ? *member.type->inner : *member.type;
  return type.kind == Type::Pointer && type.inner->record == kind;
}

/// So that a list, a tree and a wider tree have a few nodes each.
size_t depthOf(const Record& record, const std::string& kind) {
  size_t links = 0;
  for (const api::Variable& member : record.members)
    if (pointsTo(member, kind) && !hasWord(member.name, backwardLinks))
      links += std::max<size_t>(member.type->count, 1);
  return links <= 1 ? 4 : links == 2 ? 3 : 2;
}

/// Any values of its members are likely to be valid, and a creator would give only a few of them.
bool isPlain(const Record& record, const std::string& kind) {
  return llvm::all_of(record.members, [&](const api::Variable& member) {
    return member.type->isNumber() || pointsTo(member, kind);
  });
}

bool holdsPointer(const Type& type, const api::Api& api) {
  if (type.kind == Type::Array) return holdsPointer(*type.inner, api);
  const Record* record = api.recordOf(type);
  return record ? llvm::any_of(record->members,
                               [&](auto& each) { return holdsPointer(*each.type, api); })
                : !type.isNumber();
}

/// A pointer is valid as a number too, but neither is valid as another pointer.
Argument chooseInUnion(const std::vector<Argument>& members, const Argument& whole,
                       const api::Api& api) {
  const auto isPointing = [&](const Argument& each) { return holdsPointer(*each.type, api); };
  if (llvm::count_if(members, isPointing) > 1)
    throw Unmakeable{
        fmt::format("nothing tells which member of the union in `{}` is set", whole.label)};
  return *std::ranges::max_element(members, {}, [&](const Argument& each) {
    return std::pair(isPointing(each), each.type->size);
  });
}

} // namespace

bool isNode(const Record& record, const std::string& kind) {
  return llvm::any_of(record.members,
                      [&](const api::Variable& each) { return pointsTo(each, kind); });
}

std::string Maker::allocate(const Argument& argument, const std::string& extra) {
  const Record* record = api_.recordOf(*argument.type->inner);
  if (!record || record->isTrivial)
    return bindPointer(argument, fmt::format("arg_block(sizeof *{}{})", argument.variable, extra));
  builder_.plan.leaks = true;
  return bindPointer(argument, fmt::format("new {}()", argument.type->inner->spelling()), false);
}

bool Maker::isVisible(const Record& record) const {
  return record.isAggregate && (record.isInHeader || target_.header.spelling.empty());
}

Value Maker::objectItself(const Argument& argument, const api::TypeRef& record) {
  Argument address = argument;
  address.type = pointerTo(record);
  if (argument.type->kind == Type::Record) address.usage.isRead = true;
  const Value value = object(address, !builder_.isConditional());
  llvm::StringRef shown = value.shown;
  const bool isPlace = shown.consume_front("&") || shown.consume_front("new ");
  return {value.code.starts_with('&') ? value.code.substr(1) : '*' + value.code,
          (isPlace ? "" : "*") + shown.str()};
}

Value Maker::object(const Argument& argument, bool mayBeLocal) {
  const Type& type = *argument.type->inner;
  const Record* record = api_.recordOf(type);
  if (llvm::is_contained(progress.creating, type.record) ||
      progress.owners.size() >= deepestNesting)
    throw Unmakeable{fmt::format("`{}` is nested too deeply", argument.label)};
  const bool isOpen = record && isVisible(*record);
  const bool isInitialized =
      isOwn(argument) && isInitializer(target_, api_) && argument.key == target_.parameters[0].key;
  if (isInitialized || (isOpen && isOwn(argument) && argument.isOutput())) {
    builder_.plan.leaks |= !isPlain(*record, "");
    assume(argument, "is an output, and holds zeros");
    return {allocate(argument), '&' + argument.label};
  }
  const bool isBeingFilled =
      llvm::any_of(progress.owners, [&](auto& each) { return each.kind == type.record; });
  if (!isBeingFilled && !(isOpen && isPlain(*record, type.record)))
    if (const std::optional<Value> value = created(argument, !isOpen, mayBeLocal)) return *value;
  if (record && record->isAggregate) return byMembers(argument, *record);
  if (!record || record->isAbstract || !record->hasImplicitConstructor)
    throw Unmakeable{
        fmt::format("no constructor or create function that can be called gives a `{}` for `{}`",
                    type.spelling(), argument.label)};
  assume(argument, "is as its default constructor leaves it");
  return {allocate(argument), fmt::format("new {}()", type.spelling())};
}

std::optional<Value> Maker::created(const Argument& argument, bool takesAny, bool mayBeLocal) {
  constexpr size_t mostTried = 8, deepest = 3;
  const std::string kind = kindOf(*argument.type);
  if (progress.creating.size() >= deepest || llvm::is_contained(progress.creating, kind))
    return std::nullopt;
  std::vector<Creator> creators = creatorsOf(kind, api_, target_.shortName + '_' + argument.name);
  std::erase_if(creators, [&](const Creator& each) {
    return each.function == &target_ || !(takesAny || each.isNamedSo) ||
           (!each.function->isExternal &&
            (target_.isExternal || each.function->unit != target_.unit));
  });
  // What a method takes mostly has to belong to its object, as a node does to its document.
  sortStably(creators, [&](const Creator& each) {
    return !each.isNamedSo || !isOfTargetsObject(*each.function);
  });
  const bool isOutermost = progress.creating.empty();
  for (const Creator& creator : creators | std::views::take(mostTried)) {
    Value value;
    if (attempt([&] {
          progress.creating.push_back(kind);
          value = create(argument, creator, mayBeLocal);
          for (const api::Function* setter :
               settersOf(kind, api_, effects_, api_.effectsOf(*creator.function)))
            if (!attempt([&] {
                  const Value setting = call(*setter, {{0, {value.code, '&' + argument.label}}});
                  builder_.step(setting.code + ';');
                  progress.shownBefore += setting.shown + "; ";
                }))
              break;
          progress.creating.pop_back();
        }))
      continue;
    if (isOutermost)
      assume(argument, fmt::format("is as `{}` makes it, with arguments that are input too",
                                   creator.function->name));
    return value;
  }
  return std::nullopt;
}

Value Maker::create(const Argument& argument, const Creator& creator, bool mayBeLocal) {
  const api::Function& function = *creator.function;
  const std::string& name = argument.variable;
  const std::string shownAddress = '&' + (argument.label == "*this" ? "self" : argument.label);
  if (creator.way == Creator::Initializes || creator.way == Creator::StoresPointer) {
    builder_.plan.leaks = true;
    const bool stores = creator.way == Creator::StoresPointer;
    stores ? bindPointer(argument, "NULL", false) : allocate(argument);
    const Value made =
        call(function, {{creator.parameter, {(stores ? "&" : "") + name, shownAddress}}});
    if (function.success)
      builder_.step(fmt::format("(long){} == {}", made.code, *function.success),
                    suite::Step::Check);
    else if (function.result->kind == Type::Bool)
      builder_.step(made.code, suite::Step::Check);
    else
      builder_.step(made.code + ';');
    if (stores) builder_.step(name, suite::Step::Check);
    progress.shownBefore += made.shown + "; ";
    return {name, stores ? shownAddress.substr(1) : shownAddress};
  }
  const Value made = call(function);
  const Record* record =
      api_.recordOf(function.owner && creator.way == Creator::Constructs ? *function.owner
                                                                         : *argument.type->inner);
  if (creator.way == Creator::Constructs && mayBeLocal && record->hasPublicDestructor) {
    const std::string type = function.owner->spelling();
    const std::string list = made.code.substr(type.size());
    builder_.step(fmt::format("{} {}{};", type, name, list == "()" ? "" : list));
    // Its type may be a derived one, which hides members.
    return {function.owner->record == argument.type->inner->record
                ? '&' + name
                : fmt::format("static_cast<{}>(&{})", argument.type->spelling(), name),
            '&' + made.shown};
  }
  builder_.plan.leaks = true;
  if (creator.way == Creator::Constructs)
    return {bindPointer(argument, "new " + made.code, false), "new " + made.shown};
  if (creator.way == Creator::ReturnsValue) {
    if (record && !record->isTrivial)
      bindPointer(argument, fmt::format("new {}({})", function.result->spelling(), made.code),
                  false);
    else
      builder_.step(fmt::format("*{} = {};", allocate(argument), made.code));
    return {name, '&' + made.shown};
  }
  const char* release = creator.way == Creator::ReturnsUniquePointer ? ".release()" : "";
  bindPointer(argument, made.code + release,
              function.result->inner && function.result->inner->isConst);
  builder_.step(name, suite::Step::Check);
  return {name, made.shown + release};
}

Value Maker::byMembers(const Argument& argument, const Record& record) {
  const Type& type = *argument.type->inner;
  std::optional<size_t> count;
  std::string extra;
  if (!record.members.empty())
    if (const api::Variable& last = record.members.back();
        last.type->kind == Type::Array && last.type->count == 0) {
      count = builder_.count(argument.variable + '_' + last.name + "_length",
                             mostElements(*last.type->inner));
      extra =
          fmt::format(" + ({}) * sizeof *{}->{}", valueOf(*count), argument.variable, last.name);
    }
  const std::string name = allocate(argument, extra);
  for (const Progress::Owner& owner : progress.owners)
    if (std::string statements = owner.forEachNode;
        owner.nodeKind == type.record && !statements.empty()) {
      if (const size_t at = statements.find('$'); at != std::string::npos)
        statements.replace(at, 1, name);
      builder_.step(statements);
    }
  if (isOwn(argument)) assume(argument, "leads to a valid object, whose members are input");
  progress.owners.push_back({type.record, name});
  const std::string shown = fill(argument, record, name + "->", count);
  progress.owners.pop_back();
  return {name, fmt::format("&({}){}", type.spelling(), shown)};
}

bool Maker::isLink(const Argument& member) const {
  return member.type->kind == Type::Pointer && !member.type->inner->record.empty() &&
         std::ranges::count(progress.owners, member.type->inner->record, &Progress::Owner::kind) >
             0;
}

Value Maker::link(const Argument& member) {
  const std::string& kind = member.type->inner->record;
  std::vector<std::string> outer;
  for (const Progress::Owner& owner : progress.owners)
    if (owner.kind == kind) outer.push_back(owner.pointer);
  Value null{"", "NULL"};
  const std::string key =
      member.key.ends_with('*') ? member.key.substr(0, member.key.size() - 1) : member.key;
  if (!effects_.usedMembers.contains(key)) return null;
  const bool isOwnKind = progress.owners.back().kind == kind;
  if (!isOwnKind || hasWord(member.name, backwardLinks)) {
    assume(member, "leads back to the object that holds this one");
    if (isOwnKind && outer.size() == 1 && member.mayBeNull) return null;
    const std::string& target = outer[outer.size() - (isOwnKind && outer.size() > 1 ? 2 : 1)];
    return Value{target, target};
  }
  const size_t depth = depthOf(api_.records.at(kind), kind);
  assume(member, fmt::format("leads on to a depth of {}, {}", depth,
                             member.mayBeNull ? "or is null" : "and then back to the first"));
  if (outer.size() < depth && progress.owners.size() < deepestNesting)
    return orNull(member, [&] { return byMembers(member, api_.records.at(kind)); });
  return member.mayBeNull ? null : Value{outer[0], outer[0]};
}

/// The count and the tail beside the head of a list must agree with it.
void Maker::noteList(const std::vector<Argument>& members, Values& values) {
  const auto isHead = [&](const Argument& each) {
    const Record* node =
        each.type->kind == Type::Pointer ? api_.recordOf(*each.type->inner) : nullptr;
    return node && !each.usage.isIndexed && !hasWord(each.name, "tail last") &&
           isNode(*node, kindOf(*each.type));
  };
  if (progress.owners.empty() || llvm::count_if(members, isHead) != 1) return;
  const Argument& head = *llvm::find_if(members, isHead);
  Progress::Owner& owner = progress.owners.back();
  if (owner.kind == head.type->inner->record) return;
  owner.nodeKind = head.type->inner->record;
  for (const auto& [index, each] : llvm::enumerate(members)) {
    const Measure measure = measureOf(each.name);
    const bool counts =
        each.type->kind == Type::Integer && isSize(measure) && measure != Measure::Capacity;
    const bool isTail = pointsTo(each, owner.nodeKind) && hasWord(each.name, "tail last") &&
                        owner.forEachNode.find('$') == std::string::npos;
    if (!counts && !isTail) continue;
    owner.forEachNode +=
        (owner.forEachNode.empty() ? "" : " ") + each.place + (counts ? "++;" : " = $;");
    values[index] = Value{};
    assume(each,
           fmt::format("{} of `{}`", counts ? "counts the nodes" : "is the last node", head.label));
  }
}

std::string Maker::fill(const Argument& whole, const Record& record, const std::string& prefix,
                        std::optional<size_t> flexibleCount) {
  std::vector<Argument> members;
  for (const api::Variable& each : record.members) {
    Argument& member = members.emplace_back(Argument{each, api_.usageOf(each)});
    member.variable = builder_.variable(whole.variable + '_' + each.name);
    member.place = prefix + each.name;
    const char* access = whole.name.empty() && !whole.place.empty() ? ""
                         : prefix.ends_with('>')                    ? "->"
                                                                    : ".";
    member.label = (whole.label == "*this" ? "this->" : whole.label + access) + each.name;
    if (each.type->kind == Type::Pointer) {
      // Where a list ends is asked by whichever function walks it.
      const Record* node = api_.recordOf(*each.type->inner);
      const api::Effects own{.callees = {target_.key},
                             .testedMembers = target_.effects.membersTestedAsGiven};
      member.mayBeNull =
          api_.isTested(each, node && isNode(*node, kindOf(*each.type)) ? effects_ : own);
    }
    if (member.usage.isFreed) builder_.plan.ownsBlocks = false, builder_.plan.leaks = true;
  }
  if (flexibleCount) members.back().count = flexibleCount;
  if (record.isUnion && !members.empty()) {
    members = {chooseInUnion(members, whole, api_)};
    assume(members[0], "is the member of its union that is set");
  }
  for (size_t index = 1;
       index < members.size() && whole.place.empty() && !whole.isTemporary &&
       !whole.usage.isFreed && !builder_.isConditional() && progress.creating.empty();
       ++index)
    if (const Argument &array = members[index - 1], &next = members[index];
        array.type->kind == Type::Array && effects_.usedMembers.contains(array.key) &&
        next.bits == 0 && !next.type->isConst && isPlainNumber(*next.type) &&
        !effects_.usedMembers.contains(next.key))
      builder_.plan.neighbours.push_back(next.place);
  Values values(members.size());
  noteList(members, values);
  // The next node is made when this one is done.
  std::vector<size_t> links;
  for (const auto& [index, each] : llvm::enumerate(members))
    if (!values[index] && !each.usage.isIndexed && isLink(each))
      links.push_back(index), values[index] = Value{};
  makeAll(members, values);
  for (const auto& [each, value] : llvm::zip(members, values)) assign(each, *value);
  sortStably(links, [&](size_t index) { return !hasWord(members[index].name, backwardLinks); });
  for (const size_t index : links) assign(members[index], *(values[index] = link(members[index])));
  std::vector<std::string> shown;
  for (const auto& [each, value] : llvm::zip(members, values))
    if (!value->shown.empty())
      shown.push_back(each.name.empty() ? value->shown.substr(1, value->shown.size() - 2)
                                        : fmt::format(".{} = {}", each.name, value->shown));
  return '{' + llvm::join(shown, ", ") + '}';
}

} // namespace breakpath::analyzer
