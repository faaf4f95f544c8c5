#include "analyzer/arguments/creators.h"

#include "analyzer/arguments/names.h"
#include "support/ranking.h"

#include <llvm/ADT/STLExtras.h>

namespace breakpath::analyzer {
namespace {

using namespace frontend::api;

constexpr std::string_view initializing = "init initialize initialise setup construct";
constexpr std::string_view creating = "create new make open alloc allocate build";
constexpr std::string_view reading = "parse load from decode compile read";

bool takes(const Function& function, const std::string& kind) {
  return (function.role == Function::Method && function.owner->record == kind) ||
         llvm::any_of(function.parameters,
                      [&](const Variable& each) { return kindOf(*each.type) == kind; });
}

std::optional<Creator> asCreator(const Function& function, const std::string& kind,
                                 const Api& api) {
  const auto isOfKind = [&](const Type& type) {
    const Record* record = api.recordOf(type.inner ? *type.inner : type);
    return kindOf(type) == kind || (record && record->bases.contains(kind));
  };
  const bool isNamedSo = hasWord(function.shortName, initializing) ||
                         hasWord(function.shortName, creating) ||
                         hasWord(function.shortName, reading);
  if (isInitializer(function, api) && kindOf(*function.parameters[0].type) == kind)
    return Creator{&function, Creator::Initializes, 0, true};
  if (takes(function, kind)) return std::nullopt;
  if (function.role == Function::Constructor) {
    const Record* record = api.recordOf(*function.owner);
    if (!record || record->isAbstract || !isOfKind(*function.owner)) return std::nullopt;
    return Creator{&function, Creator::Constructs, 0, true};
  }
  const Type& result = *function.result;
  if (result.kind == Type::Pointer && isOfKind(result))
    return Creator{&function, Creator::ReturnsPointer, 0, isNamedSo};
  if (result.standardName == "unique_ptr" && isOfKind(*result.arguments.at(0)))
    return Creator{&function, Creator::ReturnsUniquePointer, 0, isNamedSo};
  if (result.kind == Type::Record && result.record == kind)
    return Creator{&function, Creator::ReturnsValue, 0, isNamedSo};
  for (const auto& [index, each] : llvm::enumerate(function.parameters))
    if (isNamedSo && each.type->kind == Type::Pointer && each.type->inner->kind == Type::Pointer &&
        kindOf(*each.type->inner) == kind)
      return Creator{&function, Creator::StoresPointer, index, true};
  return std::nullopt;
}

size_t indirectionsOf(const Function& function) {
  return (function.role == Function::Method) +
         llvm::count_if(function.parameters, [](const Variable& each) {
           const Type& type = each.type->inner ? *each.type->inner : *each.type;
           return type.kind == Type::Function || !type.record.empty() ||
                  type.standardName == "FILE";
         });
}

bool isUsable(const Function& function) {
  return !function.isPrivate && !function.isTemplate && !function.isVariadic;
}

} // namespace

std::string kindOf(const Type& type) {
  if (!type.inner || type.kind == Type::Function) return type.record;
  const bool isHandle = type.inner->kind == Type::Void && !type.spelling().ends_with('*');
  return isHandle ? type.spelling() : type.inner->record;
}

bool isInitializer(const Function& function, const Api& api) {
  if (function.role != Function::Free || function.parameters.empty()) return false;
  const Variable& first = function.parameters[0];
  return first.type->kind == Type::Pointer && !first.type->inner->isConst &&
         api.recordOf(*first.type->inner) && api.usageOf(first).isWritten &&
         (hasWord(function.shortName, initializing) ||
          (hasWord(function.shortName, "create new open") &&
           function.result->kind != Type::Pointer && !api.usageOf(first).isRead));
}

std::vector<Creator> creatorsOf(const std::string& kind, const Api& api, const std::string& wish) {
  std::vector<Creator> creators;
  for (const Function& function : api.functions)
    if (const auto creator = isUsable(function) ? asCreator(function, kind, api) : std::nullopt)
      creators.push_back(*creator);
  sortStably(creators, [&](const Creator& creator) {
    const Function& function = *creator.function;
    const bool constructs = creator.way == Creator::Constructs;
    const auto words = wordsOf(function.shortName);
    const auto parameters = std::ssize(function.parameters);
    // A constructor with more arguments gives more states. Among functions, they mark special
    // cases.
    return std::tuple(
        !creator.isNamedSo, !function.isExternal, !constructs,
        constructs && function.owner->record != kind, indirectionsOf(function),
        hasWord(function.shortName, reading),
        llvm::count_if(words, [&](const std::string& word) { return !hasWord(wish, word); }),
        constructs ? -parameters : parameters);
  });
  return creators;
}

std::vector<const Function*> settersOf(const std::string& kind, const Api& api,
                                       const Effects& needs, const Effects& has) {
  std::vector<const Function*> setters;
  const auto record = api.records.find(kind);
  if (record == api.records.end()) return setters;
  for (const Variable& member : record->second.members) {
    if (member.type->kind != Type::Pointer || member.type->inner->kind != Type::Function ||
        !needs.usedMembers.contains(member.key) || has.usedMembers.contains(member.key) ||
        needs.testedMembers.contains(member.key))
      continue;
    for (const Function& function : api.functions)
      if (isUsable(function) && function.isExternal && hasWord(function.shortName, "set") &&
          !function.parameters.empty() && kindOf(*function.parameters[0].type) == kind &&
          function.effects.usedMembers.contains(member.key))
        setters.push_back(&function);
  }
  if (llvm::any_of(setters,
                   [&](const Function* each) { return needs.callees.contains(each->key); }))
    return {};
  sortStably(setters, [](const Function* each) { return indirectionsOf(*each); });
  return setters;
}

const Function* destroyerOfResult(const Function& function, const Api& api) {
  const std::string kind = kindOf(*function.result);
  const bool mayBorrow = llvm::any_of(function.parameters, [](const Variable& each) {
    return each.type->inner && !each.type->inner->isConst && !kindOf(*each.type).empty();
  });
  if (kind.empty() || function.result->kind != Type::Pointer || function.result->inner->isConst ||
      function.role != Function::Free || mayBorrow ||
      !(hasWord(function.shortName, creating) || hasWord(function.shortName, reading)))
    return nullptr;
  const Function* found = nullptr;
  for (const Function& each : api.functions)
    if (each.isPublic() && each.role == Function::Free && each.parameters.size() == 1 &&
        kindOf(*each.parameters[0].type) == kind &&
        hasWord(each.shortName, "free delete destroy close") && std::exchange(found, &each))
      return nullptr;
  return found;
}

const Function* setupFor(const Function& function, const Api& api) {
  const Effects needs = api.effectsOf(function);
  for (const Function& each : api.functions)
    if (isUsable(each) && each.role == Function::Free && each.parameters.empty() &&
        (each.isExternal || !function.isExternal) && hasWord(each.shortName, initializing) &&
        !needs.callees.contains(each.key) &&
        llvm::any_of(api.effectsOf(each).globalsWritten,
                     [&](const std::string& name) { return needs.globalsRead.contains(name); }))
      return &each;
  return nullptr;
}

} // namespace breakpath::analyzer
