// The preconditions of the C++ library. Its headers are parsed with their assertions on, and with
// vectors telling their sizes, whatever the build had: library code is only interpreted, so it need
// not be the binary's. This file adds what those two leave out.
#include "frontend/lowering/function.h"

#include <clang/AST/DeclTemplate.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

struct LibraryMethod {
  std::string owner;
  std::string name;
  /// The size of its class, which tells an allocator with state, and `vector<bool>`.
  uint64_t words = 0;

  bool isAny(std::initializer_list<StringRef> names) const {
    return llvm::is_contained(names, name);
  }
};

LibraryMethod libraryMethodOf(const FunctionDecl* function) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(function);
  if (!method || !method->isInstance() || !method->getParent()->isInStdNamespace()) return {};
  const ASTContext& context = method->getASTContext();
  return {method->getParent()->getNameAsString(), method->getNameAsString(),
          context.getTypeSize(context.getRecordType(method->getParent())) / 64};
}

} // namespace

/// Where only the use of the result is a bug, and has a kind of its own.
bool FunctionLowering::isNeedlessAssertion(const Stmt* code) const {
  if (!isa<DoStmt>(code) || !code->getBeginLoc().isMacroID() || unit_.isBuiltWithAssertions())
    return false;
  const LibraryMethod method = libraryMethodOf(definition_);
  if (method.owner == "basic_string") return method.isAny({"operator[]", "back"});
  return llvm::is_contained(
             {"vector", "basic_string_view", "array", "unique_ptr", "__shared_ptr_access"},
             method.owner) &&
         method.isAny({"operator[]", "front", "back", "operator*", "operator->"});
}

void FunctionLowering::checkPrecondition() {
  const LibraryMethod method = libraryMethodOf(definition_);
  const auto word = [&](ir::Type type, uint64_t index) {
    return builder_.load(type, builder_.member(loadLocal(thisLocal_), index * sizeof(void*)));
  };
  const auto require = [&](const char* breach, llvm::function_ref<Register()> holds) {
    inStatement([&] {
      const Register condition = builder_.convert(holds(), intType);
      callRuntime("__breakpath_require",
                  {condition, builder_.addressOf(unit_.literal(std::string(breach) + '\0'))});
    });
  };
  if (StringRef(method.owner).starts_with("_Rb_tree_") && method.isAny({"operator*", "operator->"}))
    inStatement([&] { callRuntime("__breakpath_tree_element", {word(pointerType, 0)}); });
  if (method.owner == "list" && method.words == 3 &&
      method.isAny({"front", "back", "pop_front", "pop_back"}))
    require("the list is empty",
            [&] { return builder_.binary(Op::NotEqual, word(sizeType, 2), builder_.size(0)); });
  if (method.owner == "bitset" && method.name == "operator[]")
    require("the index is past the size of the `bitset`", [&] {
      const auto* bitset = cast<ClassTemplateSpecializationDecl>(definition_->getDeclContext());
      const uint64_t size = bitset->getTemplateArgs()[0].getAsIntegral().getZExtValue();
      return builder_.binary(Op::Less, load(variableObject(definition_->getParamDecl(0))),
                             builder_.size(size));
    });
  if (method.owner == "vector" && method.words == 5 && method.name == "operator[]")
    require("the index is past the size of the `vector<bool>`", [&] {
      const Register first = word(pointerType, 0);
      const Register bytes = builder_.value({.op = Op::PointerDifference,
                                             .type = offsetType,
                                             .a = word(pointerType, 2),
                                             .b = first,
                                             .scale = 1});
      const Register whole =
          builder_.binary(Op::Multiply, builder_.convert(bytes, sizeType), builder_.size(8));
      const Register size =
          builder_.binary(Op::Add, whole, builder_.convert(word(intType, 3), sizeType));
      return builder_.binary(Op::Less, load(variableObject(definition_->getParamDecl(0))), size);
    });
}

/// What a vector or a string gives for a subscript may lie in its spare capacity, or be a
/// terminator. Each begins with the address of its elements, and then has their end or their
/// number. A view has the number first.
Register FunctionLowering::checkedElement(Register element) {
  const LibraryMethod method = libraryMethodOf(definition_);
  const bool isVector = method.owner == "vector" && method.words == 3;
  const bool isView = method.owner == "basic_string_view" && method.words == 2;
  const bool isString = method.owner == "basic_string" && method.words == 4;
  if (!(isVector || isView || isString) || !method.isAny({"operator[]", "front"})) return element;

  const QualType unit = definition_->getReturnType().getNonReferenceType();
  const Register first = loadLocal(thisLocal_);
  const Register second = builder_.member(first, sizeof(void*));
  const Register begin = builder_.load(pointerType, isView ? second : first);
  const Register end =
      isVector ? builder_.load(pointerType, second)
               : advance(begin, unit, builder_.load(sizeType, isView ? first : second), false);
  const bool admitsEnd = isString && unit.isConstQualified();
  Register isPresent = builder_.binary(admitsEnd ? Op::LessEqual : Op::Less, element, end);
  // A short string lies within its own object, which has more before it.
  if (!isVector)
    isPresent = builder_.binary(Op::And, builder_.binary(Op::LessEqual, begin, element), isPresent);
  const Register result = builder_.newRegister(pointerType);
  const Label isMissing = builder_.newLabel();
  const Label done = builder_.newLabel();
  builder_.copy(result, element);
  builder_.branch(isPresent, done, isMissing, Builder::Origin::Implicit);
  builder_.bind(isMissing);
  builder_.copy(result, callRuntime("__breakpath_missing_element",
                                    {element, isString ? end : builder_.null()}, pointerType));
  builder_.bind(done);
  return result;
}

/// `c_str` gives the text and its terminator, and not the spare capacity.
Register FunctionLowering::checkedText(Register result) {
  const LibraryMethod method = libraryMethodOf(definition_);
  if (method.owner != "basic_string" || method.words != 4 || method.name != "c_str") return result;
  const Register length =
      builder_.load(sizeType, builder_.member(loadLocal(thisLocal_), sizeof(void*)));
  const Register units = builder_.binary(Op::Add, length, builder_.size(1));
  return confineToBytes(
      result, "_M_text",
      builder_.binary(Op::Multiply, units, sizeOf(definition_->getReturnType()->getPointeeType())));
}

} // namespace breakpath::frontend
