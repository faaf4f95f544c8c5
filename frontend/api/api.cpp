#include "frontend/api/api.h"

#include <algorithm>

namespace breakpath::frontend::api {

std::string Type::declare(const std::string& name) const {
  std::string text = before;
  while (name.empty() && text.ends_with(' ')) text.pop_back();
  return text + name + after;
}

void Usage::absorb(const Usage& other) {
  for (const auto flag : {&Usage::isRead, &Usage::isWritten, &Usage::isIndexed, &Usage::isString,
                          &Usage::isFreed, &Usage::isBound, &Usage::isSubscript})
    this->*flag |= other.*flag;
  extent = std::max(extent, other.extent);
  if (!castTo) castTo = other.castTo;
}

Usage Api::usageOf(const Variable& variable) const {
  const auto own = usages.find(variable.key);
  if (own == usages.end()) return {};
  Usage usage = own->second;
  std::set<std::string> seen{variable.key};
  for (std::vector<const Usage*> open{&own->second}; !open.empty();) {
    const Usage& next = *open.back();
    open.pop_back();
    // A wrapper only hands its output on.
    usage.isWrittenFirst |=
        next.isWrittenFirst && !usage.isRead && !usage.isWritten && open.empty();
    usage.absorb(next);
    for (const std::string& key : next.flowsTo)
      if (const auto found = usages.find(key); found != usages.end() && seen.insert(key).second)
        open.push_back(&found->second);
  }
  // What it reads of a number, a pointer or a string is then its own.
  if (const Type* pointee = variable.type->inner.get();
      usage.isWrittenFirst && pointee && variable.key.find('#') != std::string::npos &&
      (pointee->isCharacter ? usage.isString
                            : (pointee->isNumber() || pointee->kind == Type::Pointer) &&
                                  !usage.isIndexed && usage.extent <= 1))
    usage.isRead = usage.isString = false;
  return usage;
}

Effects Api::effectsOf(const Function& function) const {
  std::map<std::string_view, const Function*> unseen;
  for (const Function& each : functions) unseen.emplace(each.key, &each);
  Effects all{.callees = {function.key}};
  for (std::vector<const Function*> open{&function}; !open.empty();) {
    const Effects& next = open.back()->effects;
    open.pop_back();
    for (const auto set : {&Effects::callees, &Effects::usedMembers, &Effects::testedMembers,
                           &Effects::globalsRead, &Effects::globalsWritten})
      (all.*set).insert((next.*set).begin(), (next.*set).end());
    all.readsStandardInput |= next.readsStandardInput;
    all.largestArray = std::max(all.largestArray, next.largestArray);
    for (const std::string& callee : next.callees)
      if (const auto found = unseen.extract(callee)) open.push_back(found.mapped());
  }
  return all;
}

bool Api::isTested(const Variable& member, const Effects& effects) const {
  if (effects.testedMembers.contains(member.key)) return true;
  std::set<std::string> seen;
  for (std::vector<std::string> open{member.key}; !open.empty();) {
    const auto usage = usages.find(open.back());
    open.pop_back();
    if (usage == usages.end()) continue;
    if (usage->first != member.key && usage->second.isEverTested) return true;
    for (const std::string& key : usage->second.flowsTo)
      if (effects.callees.contains(key.substr(0, key.rfind('#'))) && seen.insert(key).second)
        open.push_back(key);
  }
  return false;
}

const Record* Api::recordOf(const Type& type) const {
  const auto found = records.find(type.record);
  return found == records.end() ? nullptr : &found->second;
}

} // namespace breakpath::frontend::api
