#include "debugger/binary/link_info.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>

namespace breakpath::debugger {
namespace {

namespace elf = llvm::ELF;
using Object = llvm::object::ELF64LEObjectFile;
using Elf = llvm::object::ELF64LEFile;

class LinkReader {
public:
  LinkReader(const ElfFile& file, LinkInfo& info)
      : file_(file), info_(info), object_(take(Object::create({file.contents(), "module"}))),
        elf_(object_.getELFFile()) {}

  void read() {
    info_.isPositionIndependent = elf_.getHeader().e_type == elf::ET_DYN;
    for (const auto& header : take(elf_.program_headers())) readSegment(header);
    for (const auto& header : take(elf_.sections())) {
      if (header.sh_type == elf::SHT_DYNAMIC) readDynamic(header);
      if (header.sh_type == elf::SHT_RELR) readPackedRelocations(header);
      if (header.sh_type == elf::SHT_RELA && (header.sh_flags & elf::SHF_ALLOC))
        readRelocations(header);
    }
    readExports();
  }

private:
  template <typename Value>
  Value take(llvm::Expected<Value> value) const {
    if (value) return std::move(*value);
    throw UserError(file_.path().string() + " is damaged: " + toString(value.takeError()),
                    "build it again");
  }

  void readSegment(const Elf::Elf_Phdr& header) {
    const bool isExecutable = (header.p_flags & elf::PF_X) != 0;
    if (header.p_type == elf::PT_GNU_STACK) info_.hasExecutableStack = isExecutable;
    if (header.p_type != elf::PT_LOAD && header.p_type != elf::PT_TLS) return;
    (header.p_type == elf::PT_TLS ? info_.threadLocals : info_.segments.emplace_back()) = {
        header.p_vaddr,
        header.p_memsz,
        llvm::toStringRef(take(elf_.getSegmentContents(header))),
        std::max<uint64_t>(header.p_align, 1),
        (header.p_flags & elf::PF_W) != 0,
        isExecutable};
  }

  void readDynamic(const Elf::Elf_Shdr& header) {
    const llvm::StringRef names = take(elf_.getStringTable(*take(elf_.getSection(header.sh_link))));
    for (const auto& entry : take(elf_.getSectionContentsAsArray<Elf::Elf_Dyn>(header))) {
      const llvm::StringRef text = names.substr(entry.getVal()).split('\0').first;
      if (entry.d_tag == elf::DT_NEEDED) info_.needed.push_back(text.str());
      if (entry.d_tag == elf::DT_RPATH || entry.d_tag == elf::DT_RUNPATH) readSearchPath(text);
      info_.isSymbolic |= entry.d_tag == elf::DT_SYMBOLIC ||
                          (entry.d_tag == elf::DT_FLAGS && (entry.getVal() & elf::DF_SYMBOLIC));
    }
  }

  void readSearchPath(llvm::StringRef path) {
    const std::string origin = std::filesystem::canonical(file_.path()).parent_path();
    for (llvm::StringRef folder : llvm::split(path, ':')) {
      const bool isRelative = folder.consume_front("$ORIGIN") || folder.consume_front("${ORIGIN}");
      if (isRelative || !folder.empty())
        info_.searchPath.push_back((isRelative ? origin : "") + folder.str());
    }
  }

  static LinkInfo::Relocation::Kind kindOf(uint32_t type) {
    switch (type) {
    case elf::R_X86_64_COPY: return LinkInfo::Relocation::Copy;
    case elf::R_X86_64_IRELATIVE: return LinkInfo::Relocation::Resolved;
    case elf::R_X86_64_DTPMOD64:
    case elf::R_X86_64_DTPOFF64:
    case elf::R_X86_64_TPOFF64:
    case elf::R_X86_64_TLSDESC: return LinkInfo::Relocation::ThreadLocal;
    default: return LinkInfo::Relocation::Pointer;
    }
  }

  void readRelocations(const Elf::Elf_Shdr& header) {
    const Elf::Elf_Shdr* table = take(elf_.getSection(header.sh_link));
    if (table->sh_type != elf::SHT_DYNSYM) return;
    const llvm::StringRef names = take(elf_.getStringTableForSymtab(*table));
    for (const auto& each : take(elf_.relas(header))) {
      if (each.getType(false) == elf::R_X86_64_NONE) continue;
      const auto* symbol = take(elf_.getRelocationSymbol(each, table));
      info_.relocations[each.r_offset] = {
          kindOf(each.getType(false)), symbol ? take(symbol->getName(names)) : "", each.r_addend};
    }
  }

  void readPackedRelocations(const Elf::Elf_Shdr& header) {
    for (const auto& each : elf_.decode_relrs(take(elf_.relrs(header))))
      if (const auto word = file_.bytesAt(each.r_offset); word.size() >= sizeof(uint64_t))
        info_.relocations[each.r_offset].addend = llvm::support::endian::read64le(word.data());
  }

  void readExports() {
    const std::vector<llvm::object::VersionEntry> versions = take(object_.readDynsymVersions());
    size_t next = 0;
    for (const auto& symbol : object_.getDynamicSymbolIterators()) {
      const size_t index = next++;
      const uint32_t flags = take(symbol.getFlags());
      if (flags & (llvm::object::SymbolRef::SF_Undefined | llvm::object::SymbolRef::SF_Absolute))
        continue;
      const bool hasVersion = index < versions.size() && versions[index].IsVerDef;
      info_.exports[hasVersion ? versions[index].Name : ""].push_back(take(symbol.getName()));
    }
  }

  const ElfFile& file_;
  LinkInfo& info_;
  Object object_;
  const Elf& elf_;
};

} // namespace

LinkInfo::LinkInfo(const ElfFile& file) { LinkReader(file, *this).read(); }

} // namespace breakpath::debugger
