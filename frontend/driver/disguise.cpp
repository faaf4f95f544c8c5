#include "frontend/driver/disguise.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace breakpath::frontend {
namespace {

class Disguise : public clang::PPCallbacks {
public:
  Disguise(clang::Preprocessor& preprocessor, CompilerProfile::Macros macros)
      : preprocessor_(preprocessor), macros_(std::move(macros)) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID) override {
    if (hidden_.empty()) {
      // Clang's own macros come first.
      if (!preprocessor_.isMacroDefined("__STDC_HOSTED__")) return;
      for (const auto& [name, text] : macros_)
        hidden_.emplace_back(preprocessor_.getIdentifierInfo(name), macroOf(text));
    }
    if (isWorn_ != clang::SrcMgr::isSystem(kind)) return;
    isWorn_ = !isWorn_;
    for (auto& [name, macro] : hidden_) {
      clang::MacroInfo* shown = std::exchange(macro, preprocessor_.getMacroInfo(name));
      if (shown) {
        preprocessor_.appendDefMacroDirective(name, shown);
      } else {
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     clang::UndefMacroDirective(location));
      }
    }
  }

private:
  /// `word` is a number, a string or a name.
  clang::Token tokenOf(llvm::StringRef word) {
    clang::Token token;
    token.startToken();
    token.setKind(llvm::isDigit(word.front()) ? clang::tok::numeric_constant
                  : word.front() == '"'       ? clang::tok::string_literal
                                              : clang::tok::raw_identifier);
    preprocessor_.CreateString(word, token);
    if (token.is(clang::tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
    return token;
  }

  clang::MacroInfo* macroOf(llvm::StringRef text) {
    if (text.empty()) return nullptr;
    llvm::SmallVector<clang::Token, 2> tokens;
    for (const llvm::StringRef word : llvm::split(text, ' ')) tokens.push_back(tokenOf(word));
    clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(tokens.front().getLocation());
    macro->setTokens(tokens, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(tokens.back().getLocation());
    return macro;
  }

  clang::Preprocessor& preprocessor_;
  CompilerProfile::Macros macros_;
  /// The definitions that are not in force, or null for none.
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> hidden_;
  bool isWorn_ = false;
};

} // namespace

void disguise(clang::Preprocessor& preprocessor, const CompilerProfile::Macros& macros) {
  if (!macros.empty())
    preprocessor.addPPCallbacks(std::make_unique<Disguise>(preprocessor, macros));
}

} // namespace breakpath::frontend
