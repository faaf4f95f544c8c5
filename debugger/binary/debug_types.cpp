#include "debugger/binary/debug_types.h"

#include "debugger/binary/dwarf.h"
#include "debugger/binary/elf_file.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;
/// By plain name, and by the name with its namespaces.
using Index = std::unordered_map<std::string, std::vector<DWARFDie>>;

const char* keywordOf(Tag tag) {
  return tag == DW_TAG_union_type         ? "union"
         : tag == DW_TAG_enumeration_type ? "enum"
         : tag == DW_TAG_structure_type   ? "struct"
         : tag == DW_TAG_class_type       ? "class"
                                          : nullptr;
}

void addToIndex(Index& index, const DWARFDie& scope, const std::string& prefix,
                unsigned depth = 0) {
  constexpr unsigned deepest = 64;
  if (depth > deepest) return;
  for (const DWARFDie& die : scope.children()) {
    const Tag tag = die.getTag();
    const char* keyword = keywordOf(tag);
    if (!keyword && tag != DW_TAG_typedef && tag != DW_TAG_variable &&
        tag != DW_TAG_formal_parameter && tag != DW_TAG_enumerator && tag != DW_TAG_namespace &&
        tag != DW_TAG_lexical_block)
      continue;
    const std::string name = nameOf(die);
    // The library's own names are many, and nobody asks for them.
    if (tag == DW_TAG_namespace && (name == "std" || name.starts_with("__"))) continue;
    if (keyword || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block)
      addToIndex(index, die, name.empty() ? prefix : prefix + name + "::", depth + 1);
    if (name.empty() || (keyword && die.find(DW_AT_declaration))) continue;
    index[name].push_back(die);
    if (!prefix.empty()) index[prefix + name].push_back(die);
  }
}

/// The debug info of one module.
struct Unit {
  explicit Unit(const std::filesystem::path& path)
      : file(path), separate(debugger::findDebugFile(file)),
        dwarf((separate ? *separate : file).contents()) {}

  ElfFile file;
  std::unique_ptr<ElfFile> separate;
  Dwarf dwarf;
};

} // namespace

struct DebugTypes::Reader {
  /// The one that holds `code`, which is then made an address of its file.
  llvm::DWARFContext* contextOf(Address& code) {
    const Module* holder = &modules.front();
    for (const Module& module : modules)
      if (module.bias <= code.value && module.bias > holder->bias) holder = &module;
    code.value -= holder->bias;
    return files.try_emplace(holder->path, holder->path).first->second.dwarf.context.get();
  }

  DWARFDie functionAt(Address code) {
    llvm::DWARFContext* context = contextOf(code);
    if (!context) return {};
    DWARFDie function = context->getDIEsForAddress(code.value, /*CheckDWO=*/true).FunctionDIE;
    while (function && function.getTag() != DW_TAG_subprogram) function = function.getParent();
    return function;
  }

  const Index& indexOf(const DWARFDie& scope) {
    const auto [entry, isNew] = indices.try_emplace(scope.getDebugInfoEntry());
    if (isNew) addToIndex(entry->second, scope, "");
    return entry->second;
  }

  template <typename Fits>
  DWARFDie findIn(const DWARFDie& scope, const std::string& name, Fits fits) {
    if (!scope) return {};
    const Index& index = indexOf(scope);
    const auto found = index.find(name);
    if (found == index.end()) return {};
    const auto die = std::ranges::find_if(found->second, fits);
    return die == found->second.end() ? DWARFDie() : *die;
  }

  template <typename Fits>
  DWARFDie findAnywhere(llvm::DWARFContext* context, const std::string& name, Fits fits) {
    if (!context) return {};
    for (const auto& unit : context->compile_units())
      if (const DWARFDie die = findIn(unit->getNonSkeletonUnitDIE(false), name, fits)) return die;
    return {};
  }

  template <typename Fits>
  DWARFDie find(Address code, const std::string& name, Fits fits) {
    if (const DWARFDie function = functionAt(code))
      for (const DWARFDie& scope : {function, function.getDwarfUnit()->getUnitDIE(false)})
        if (const DWARFDie die = findIn(scope, name, fits)) return die;
    return findAnywhere(contextOf(code), name, fits);
  }

  const Type& typeOf(const DWARFDie& owner) { return read(typeDieOf(owner)); }

  const Type& read(const DWARFDie& die) {
    if (!die) return *types.builtIn("void");
    const auto [entry, isNew] = known.try_emplace(die.getDebugInfoEntry(), types.builtIn("void"));
    // Only damaged debug info comes back to a type that is being read.
    if (isNew) entry->second = &readNew(die);
    return *entry->second;
  }

  const Type& readBase(const DWARFDie& die) {
    const uint64_t size = numberOf(die, DW_AT_byte_size), encoding = numberOf(die, DW_AT_encoding);
    Type type{Type::Integer, nameOf(die), size,
              encoding == DW_ATE_signed || encoding == DW_ATE_signed_char};
    if (encoding == DW_ATE_boolean) type.kind = Type::Boolean;
    if (encoding == DW_ATE_float) type.kind = Type::Float;
    if (encoding == DW_ATE_complex_float)
      return types.arrayOf(types.floating(size > 16 ? 80 : size * 4), 2);
    if (!std::has_single_bit(size) || size > 16 || (type.kind == Type::Float && size < 4))
      type.kind = Type::Void;
    return types.add(std::move(type));
  }

  const Type& readArray(const DWARFDie& die) {
    std::vector<uint64_t> counts;
    for (const DWARFDie& dimension : die.children()) {
      const auto last = toUnsigned(dimension.find(DW_AT_upper_bound));
      counts.push_back(toUnsigned(dimension.find(DW_AT_count), last ? *last + 1 : 0));
    }
    const Type* type = &typeOf(die);
    for (; !counts.empty(); counts.pop_back()) type = &types.arrayOf(*type, counts.back());
    return *type;
  }

  const Type& readEnumeration(const DWARFDie& die) {
    Type type{Type::Enumeration, "enum " + nameOf(die), numberOf(die, DW_AT_byte_size),
              typeOf(die).isSigned};
    if (!std::has_single_bit(type.size) || type.size > 8) type.size = 4;
    for (const DWARFDie& each : die.children())
      type.enumerators.emplace_back(nameOf(each), numberOf(each, DW_AT_const_value));
    return types.add(std::move(type));
  }

  const std::vector<Type::Member>& membersOf(const DWARFDie& record) {
    const auto [entry, isNew] = members.try_emplace(record.getDebugInfoEntry());
    if (!isNew) return entry->second;
    for (const DWARFDie& die : record.children()) {
      const auto place = die.find(DW_AT_data_member_location);
      // A virtual base has no fixed place, and a static member none at all.
      if ((die.getTag() != DW_TAG_member && die.getTag() != DW_TAG_inheritance) ||
          die.find(DW_AT_declaration) || die.find(DW_AT_artificial) ||
          (place && place->getAsBlock()))
        continue;
      Type::Member member{nameOf(die), &typeOf(die),
                          toUnsigned(place, 0) * 8 + numberOf(die, DW_AT_data_bit_offset),
                          static_cast<unsigned>(numberOf(die, DW_AT_bit_size))};
      // Before DWARF 5, it is counted from the top of its unit.
      if (die.find(DW_AT_bit_offset))
        member.bitOffset +=
            numberOf(die, DW_AT_byte_size) * 8 - numberOf(die, DW_AT_bit_offset) - member.bitSize;
      entry->second.push_back(std::move(member));
    }
    return entry->second;
  }

  std::vector<const Type*> argumentsOf(const DWARFDie& record) {
    std::vector<const Type*> arguments;
    for (const DWARFDie& die : record.children())
      if (die.getTag() == DW_TAG_template_type_parameter) arguments.push_back(&typeOf(die));
    return arguments;
  }

  const Type& readRecord(const DWARFDie& die) {
    const std::string tag = nameOf(die);
    const auto isRecord = [](const DWARFDie& each) { return keywordOf(each.getTag()) != nullptr; };
    if (die.find(DW_AT_declaration))
      if (const DWARFDie whole = findAnywhere(&die.getDwarfUnit()->getContext(), tag, isRecord))
        return read(whole);
    return types.add(
        {.kind = Type::Record,
         .name = fmt::format("{} {}", keywordOf(die.getTag()), tag.empty() ? "{...}" : tag),
         .size = numberOf(die, DW_AT_byte_size),
         .members = [this, die]() -> auto& { return membersOf(die); },
         .tag = tag,
         .arguments = [this, die] { return argumentsOf(die); }});
  }

  const Type& readNew(const DWARFDie& die) {
    switch (die.getTag()) {
    case DW_TAG_base_type: return readBase(die);
    case DW_TAG_pointer_type:
    case DW_TAG_unspecified_type: return types.pointerTo(typeOf(die));
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return types.add(
          {Type::Reference, typeOf(die).name + " &", sizeof(void*), false, &typeOf(die)});
    case DW_TAG_array_type: return readArray(die);
    case DW_TAG_enumeration_type: return readEnumeration(die);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return readRecord(die);
    case DW_TAG_subroutine_type: return types.add({Type::Function, typeOf(die).name + " ()"});
    case DW_TAG_ptr_to_member_type: return types.add({Type::Void, "pointer to member"});
    case DW_TAG_typedef: {
      Type& alias = types.add(typeOf(die));
      alias.name = nameOf(die);
      return alias;
    }
    default: return typeOf(die);
    }
  }

  const Type* ofVariable(const DWARFDie& die) { return die ? &typeOf(die) : nullptr; }

  const std::vector<Module>& modules;
  Types& types;
  std::map<std::filesystem::path, Unit> files;
  std::map<const void*, Index> indices;
  std::map<const void*, const Type*> known;
  std::map<const void*, std::vector<Type::Member>> members;
};

DebugTypes::DebugTypes(const std::vector<Module>& modules, Types& types)
    : reader_(std::make_unique<Reader>(modules, types)) {}

DebugTypes::~DebugTypes() = default;

namespace {

bool isVariable(const DWARFDie& die) {
  return die.getTag() == DW_TAG_variable || die.getTag() == DW_TAG_formal_parameter;
}

/// Clang records no column.
auto isDeclaredAt(ir::Position place) {
  return [place](const DWARFDie& die) {
    const uint64_t column = numberOf(die, DW_AT_decl_column);
    return isVariable(die) && numberOf(die, DW_AT_decl_line) == place.line &&
           (column == 0 || column == place.column);
  };
}

} // namespace

const Type* DebugTypes::ofLocal(Address code, const std::string& name, ir::Position declared) {
  const DWARFDie function = reader_->functionAt(code);
  const DWARFDie exact = reader_->findIn(function, name, isDeclaredAt(declared));
  return reader_->ofVariable(exact ? exact : reader_->findIn(function, name, isVariable));
}

const Type* DebugTypes::ofGlobal(Address code, const std::string& name, ir::Position declared) {
  const DWARFDie exact = reader_->find(code, name, isDeclaredAt(declared));
  return reader_->ofVariable(exact ? exact : reader_->find(code, name, isVariable));
}

const Type* DebugTypes::resultOf(Address code) {
  return reader_->ofVariable(reader_->functionAt(code));
}

const Type* DebugTypes::named(Address code, const std::string& name) {
  const size_t blank = name.find(' ');
  const auto fits = [&](const DWARFDie& die) {
    return keywordOf(die.getTag()) || (blank == name.npos && die.getTag() == DW_TAG_typedef);
  };
  const DWARFDie die = reader_->find(code, name.substr(blank + 1), fits);
  return die ? &reader_->read(die) : nullptr;
}

DebugTypes::Constant DebugTypes::constant(Address code, const std::string& name) {
  const DWARFDie die = reader_->find(code, name, [](const DWARFDie& each) {
    const auto value = each.findRecursively(DW_AT_const_value);
    return value && !value->getAsBlock();
  });
  if (!die) return {};
  const Type& type =
      die.getTag() == DW_TAG_enumerator ? reader_->read(die.getParent()) : reader_->typeOf(die);
  if (!type.isInteger() || type.size > sizeof(uint64_t)) return {};
  return {&type, numberOf(die, DW_AT_const_value)};
}

} // namespace breakpath::debugger
