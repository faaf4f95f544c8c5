#include "debugger/binary/loaded_modules.h"

#include "support/error.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

AddressRange rangeOf(const Symbol& symbol, const Module& module) {
  const Address base =
      symbol.kind == Symbol::ThreadLocal ? module.threadLocals : Address{module.bias};
  return {base + symbol.address, base + symbol.address + symbol.size};
}

std::unique_ptr<ElfFile> openIfReadable(const std::filesystem::path& path) {
  try {
    return std::make_unique<ElfFile>(path);
  } catch (const UserError&) {
    return nullptr;
  }
}

} // namespace

LoadedModules::LoadedModules(const ElfFile& program, std::vector<Module> modules,
                             std::shared_ptr<const Checkpoint> loaded)
    : program_(program), modules_(std::move(modules)), loaded_(std::move(loaded)) {
  for (const ElfFile::Part& part : program.parts()) {
    const auto module = std::ranges::find_if(modules_, [&](const Module& each) {
      std::error_code ignored;
      return std::filesystem::equivalent(each.path, part.file->path(), ignored);
    });
    if (module == modules_.end())
      throw UserError("the program did not load " + part.file->path().string(),
                      "check that `ldd` lists the libraries that it runs with");
    partModules_.push_back(*module);
  }
}

uint64_t LoadedModules::biasAt(uint64_t address, bool isThreadLocal) const {
  const ElfFile::Part* part = program_.partAt(address);
  const Module& module = part ? partModules_[part - program_.parts().data()] : program();
  return (isThreadLocal ? module.threadLocals.value : module.bias) - (part ? part->shift : 0);
}

uint64_t LoadedModules::inProgram(Address address) const {
  for (size_t index = 0; index < partModules_.size(); ++index) {
    const ElfFile::Part& part = program_.parts()[index];
    if (const uint64_t offset = address.value - partModules_[index].bias;
        offset < part.file->extent().second)
      return offset + part.shift;
  }
  const uint64_t offset = address.value - program().bias;
  return offset < program_.extent().second ? offset : 0;
}

const ElfFile* LoadedModules::fileOf(size_t module) const {
  if (module == 0) return &program_;
  const auto [entry, isNew] = libraries_.try_emplace(module);
  if (isNew) entry->second = openIfReadable(modules_[module].path);
  return entry->second.get();
}

std::optional<size_t> LoadedModules::moduleAt(Address address) const {
  for (size_t module = 0; module < modules_.size(); ++module) {
    if (address.value < modules_[module].bias) continue;
    const uint64_t offset = address.value - modules_[module].bias;
    const ElfFile* file = fileOf(module);
    if (file && file->extent().first <= offset && offset < file->extent().second) return module;
  }
  return std::nullopt;
}

std::pair<const Symbol*, const Module*> LoadedModules::exported(std::string_view name) const {
  for (size_t module = 1; module < modules_.size(); ++module) {
    const ElfFile* file = fileOf(module);
    const Symbol* symbol = file ? file->symbol(name) : nullptr;
    if (symbol && symbol->isExported) return {symbol, &modules_[module]};
  }
  return {};
}

std::optional<Address> LoadedModules::loadedWord(uint64_t addressInProgram) const {
  if (addressInProgram == 0 || !loaded_) return std::nullopt;
  Address word;
  for (unsigned byte = 0; byte < sizeof word.value; ++byte) {
    const uint64_t address = biasAt(addressInProgram) + addressInProgram + byte;
    const uint64_t offset = address % Checkpoint::pageSize;
    const uint8_t* page = loaded_->page({address - offset});
    if (!page) return std::nullopt;
    word.value |= uint64_t{page[offset]} << (8 * byte);
  }
  return word;
}

std::optional<Address> LoadedModules::importedFunction(std::string_view name) const {
  if (const Import* import = program_.import(name)) {
    if (import->canonicalAddress) return Address{program().bias + import->canonicalAddress};
    if (const auto pointer = loadedWord(import->pointerSlot)) return pointer;
    // Until it is bound, the slot leads back into the program's PLT.
    const auto bound = loadedWord(import->jumpSlot);
    if (bound && bound->value - program().bias >= program_.extent().second) return bound;
  }
  const auto [symbol, module] = exported(name);
  if (!symbol || symbol->kind != Symbol::Code) return std::nullopt;
  return rangeOf(*symbol, *module).begin;
}

std::optional<AddressRange> LoadedModules::variable(std::string_view name) const {
  // The program has its own copy of most library variables that it uses.
  const Symbol* own = program_.symbol(name);
  if (own && !(own->isLocal && program_.import(name))) {
    const Address begin{own->address + biasAt(own->address, own->kind == Symbol::ThreadLocal)};
    return AddressRange{begin, begin + own->size};
  }
  const auto [symbol, module] = exported(name);
  if (!symbol || (symbol->kind == Symbol::ThreadLocal && module->threadLocals == Address{}))
    return std::nullopt;
  return rangeOf(*symbol, *module);
}

std::string LoadedModules::symbolAt(Address address) const {
  const auto module = moduleAt(address);
  if (!module) return {};
  const Symbol* symbol = fileOf(*module)->symbolAt(address.value - modules_[*module].bias);
  return symbol ? std::string(symbol->name) : std::string();
}

bool LoadedModules::isSystemCode(Address pc) const {
  const auto module = moduleAt(pc);
  if (!module) {
    // The vDSO is the only code that comes without a file.
    constexpr uint64_t largestVdso = 4 * Checkpoint::pageSize;
    return std::ranges::any_of(modules_, [&](const Module& candidate) {
      return candidate.path.string().find("vdso") != std::string::npos &&
             pc.value - candidate.bias < largestVdso;
    });
  }
  if (*module == 0) return false;
  const std::filesystem::path path = modules_[*module].path.lexically_normal();
  const std::array<std::string_view, 4> folders{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
  return path.filename() == "libbreakpath-runtime.so" ||
         std::ranges::any_of(folders,
                             [&](auto folder) { return path.string().starts_with(folder); });
}

} // namespace breakpath::debugger
