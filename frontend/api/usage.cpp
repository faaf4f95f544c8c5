#include "frontend/api/usage.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMap.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>

#include <fmt/core.h>

namespace breakpath::frontend::api {
namespace {

using namespace clang;

bool matches(const llvm::Regex& pattern, const NamedDecl* declaration) {
  return declaration && declaration->getIdentifier() && pattern.match(declaration->getName());
}

struct Patterns {
  llvm::Regex frees{"free|dealloc|^fclose$", llvm::Regex::IgnoreCase};
  llvm::Regex takesStrings{"^(str([^n].*)?|wcs[^n].*|ato[ifl]+|f?puts|.*printf|sscanf|fopen)$"};
  llvm::Regex takesBlocks{"^(w?mem.*|strn.*|wcsn.*|bcopy|bzero|v?snprintf|f?read|f?write|fgets|"
                          "qsort|bsearch)$"};
  llvm::Regex readsFile{"^(f?getc|fgets|fread|v?fscanf|getline|getdelim|ungetc|feof)(_unlocked)?$"};
  llvm::Regex readsInput{"^(stdin|cin|getchar(_unlocked)?|v?scanf|gets)$"};
};

const Patterns& patterns() {
  static const Patterns all;
  return all;
}

class UsageReader {
public:
  UsageReader(const FunctionDecl& function, const Assertions& assertions, TypeReader& types,
              Api& api)
      : assertions_(assertions), types_(types), api_(api), parents_(function.getBody()) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer* each : constructor->inits()) {
        parents_.addStmt(each->getInit());
        if (each->getMember()) initialized_[each->getInit()] = each->getMember();
        visit(each->getInit());
      }
    visit(function.getBody());
    // In `first = p->value; for (; p; p = p->next)` the test is not one of the argument.
    for (const auto& [key, history] : histories_)
      if (history.isAssigned && history.isUsedBeforeTest) api.usages[key].isTested = false;
  }

  Effects effects;

private:
  struct History {
    bool isAssigned = false;
    bool isUsedBeforeTest = false;
  };

  void visit(const Stmt* node) {
    if (!node || isa<UnaryExprOrTypeTraitExpr>(node)) return;
    if (const auto* name = dyn_cast<DeclRefExpr>(node)) visitName(*name, *name->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(node))
      visitName(*member, *member->getMemberDecl());
    if (const auto* construction = dyn_cast<CXXConstructExpr>(node))
      effects.callees.insert(types_.keyOf(*construction->getConstructor()));
    if (const auto* call = dyn_cast<CallExpr>(node);
        call && call->getDirectCallee() && call->getDirectCallee()->getNameAsString() == "read" &&
        call->getNumArgs() == 3 && constantOf(*call->getArg(0)) == 0)
      effects.readsStandardInput = true;
    if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
      return visit(binary->getRHS()), visit(binary->getLHS());
    for (const Stmt* child : node->children()) visit(child);
  }

  void visitName(const Expr& use, const ValueDecl& declaration) {
    const SourceManager& sources = types_.context.getSourceManager();
    if (matches(patterns().readsInput, &declaration) &&
        sources.isInSystemHeader(declaration.getLocation()))
      effects.readsStandardInput = true;
    if (const auto* callee = dyn_cast<FunctionDecl>(&declaration))
      effects.callees.insert(types_.keyOf(*callee));
    const auto* member = dyn_cast<FieldDecl>(&declaration);
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (!member && !variable) return;
    key_ = member ? types_.keyOf(*member) : types_.keyOf(*variable);
    isMember_ = member != nullptr;
    if (isMember_) effects.usedMembers.insert(key_);
    Usage& usage = api_.usages[key_];
    const QualType type = declaration.getType();
    if (type->isReferenceType())
      followPlace(use, usage);
    else
      followValue(use, usage);

    Usage own;
    followPlace(use, own);
    const bool mayChange = own.isWritten || !own.flowsTo.empty();
    if (const ConstantArrayType* array = types_.context.getAsConstantArrayType(type);
        array && mayChange)
      effects.largestArray = std::max(effects.largestArray, array->getZExtSize());
    if (!variable || !variable->hasGlobalStorage() || type.isConstant(types_.context) ||
        sources.isInSystemHeader(variable->getLocation()))
      return;
    if (own.isRead || !own.isWritten) effects.globalsRead.insert(variable->getNameAsString());
    if (mayChange) effects.globalsWritten.insert(variable->getNameAsString());
  }

  std::optional<int64_t> constantOf(const Expr& expr) const {
    if (expr.isValueDependent()) return std::nullopt;
    if (expr.isNullPointerConstant(types_.context, Expr::NPC_NeverValueDependent) ||
        isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expr.IgnoreParenCasts()))
      return 0;
    Expr::EvalResult result;
    if (!expr.getType()->isIntegralOrEnumerationType() ||
        !expr.IgnoreParenCasts()->EvaluateAsInt(result, types_.context))
      return std::nullopt;
    return result.Val.getInt().extOrTrunc(64).getSExtValue();
  }

  /// Also of the counter of a loop with a constant end.
  std::optional<int64_t> greatestOf(const Expr& index) const {
    const auto* name = dyn_cast<DeclRefExpr>(index.IgnoreParenImpCasts());
    const auto* counter = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!counter || isa<ParmVarDecl>(counter) || constantOf(index)) return constantOf(index);
    const Usage& usage = api_.usages[types_.keyOf(*counter)];
    return usage.extent > 0 && !usage.isBound ? std::optional<int64_t>(usage.extent - 1)
                                              : std::nullopt;
  }

  /// Whether `parent` asks if `child` is zero.
  bool asksForZero(const Stmt& parent, const Expr& child) const {
    if (const auto* cast = dyn_cast<CastExpr>(&parent))
      return cast->getCastKind() == CK_PointerToBoolean ||
             cast->getCastKind() == CK_IntegralToBoolean;
    if (const auto* unary = dyn_cast<UnaryOperator>(&parent)) return unary->getOpcode() == UO_LNot;
    if (const auto* binary = dyn_cast<BinaryOperator>(&parent))
      return binary->isLogicalOp() ||
             (binary->isEqualityOp() && constantOf(otherOperand(*binary, child)) == 0);
    const auto isConditionOf = [&](const auto* choice) {
      return choice && choice->getCond() == &child;
    };
    return isConditionOf(dyn_cast<IfStmt>(&parent)) || isConditionOf(dyn_cast<ForStmt>(&parent)) ||
           isConditionOf(dyn_cast<WhileStmt>(&parent)) ||
           isConditionOf(dyn_cast<DoStmt>(&parent)) ||
           isConditionOf(dyn_cast<AbstractConditionalOperator>(&parent));
  }

  static const Expr& otherOperand(const BinaryOperator& binary, const Expr& one) {
    return *(binary.getLHS() == &one ? binary.getRHS() : binary.getLHS());
  }

  /// `isOwn` says that `value` is the variable's own, and not computed from it.
  void followValue(const Expr& value, Usage& usage, bool isOwn = true) {
    const Stmt* parent = parents_.getParent(&value);
    if (const auto member = initialized_.find(&value); member != initialized_.end())
      usage.flowsTo.insert(types_.keyOf(*member->second));
    if (!parent) return;
    if (asksForZero(*parent, value)) {
      if (!isOwn || assertions_.holds(value.getExprLoc())) return;
      const bool isAsGiven = !histories_[key_].isAssigned;
      usage.isTested |= isAsGiven;
      usage.isEverTested = true;
      if (isMember_ && isAsGiven) effects.membersTestedAsGiven.insert(key_);
      if (isMember_) effects.testedMembers.insert(key_);
    } else if (const auto* cast = dyn_cast<CastExpr>(parent)) {
      const QualType to = cast->getType();
      if (value.getType()->isVoidPointerType() && to->isPointerType() && !to->isVoidPointerType() &&
          !usage.castTo)
        usage.castTo = types_.read(to);
      followValue(*cast, usage, isOwn);
    } else if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, AbstractConditionalOperator>(
                   parent)) {
      followValue(*llvm::cast<Expr>(parent), usage, isOwn);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(parent)) {
      if (unary->getOpcode() == UO_Deref) return dereference(*unary, usage);
      if (!unary->isIncrementDecrementOp()) return;
      usage.isIndexed = true;
      usage.isBound |= unary->isDecrementOp();
      followValue(*unary, usage, false);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(parent)) {
      followOperand(*binary, value, usage, isOwn);
    } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(parent)) {
      if (subscript->getIdx() == &value) return void(usage.isSubscript = true);
      const std::optional<int64_t> index = greatestOf(*subscript->getIdx());
      usage.isIndexed |= !index;
      usage.extent = std::max<int64_t>(usage.extent, index.value_or(0) + 1);
      dereference(*subscript, usage);
    } else if (const auto* member = dyn_cast<MemberExpr>(parent)) {
      if (member->isArrow()) dereference(*member, usage);
    } else {
      handOn(value, *parent, usage);
    }
  }

  void followOperand(const BinaryOperator& binary, const Expr& value, Usage& usage, bool isOwn) {
    const bool isLeft = binary.getLHS() == &value;
    const bool isPointer = value.getType()->isPointerType();
    const std::optional<int64_t> other = constantOf(otherOperand(binary, value));
    if (binary.getOpcode() == BO_Assign) {
      if (isLeft) histories_[key_].isAssigned = true;
      const Expr* target = binary.getLHS()->IgnoreParens();
      if (const auto* name = dyn_cast<DeclRefExpr>(target); name && !isLeft)
        flowTo(*name->getDecl(), usage);
      if (const auto* member = dyn_cast<MemberExpr>(target); member && !isLeft)
        flowTo(*member->getMemberDecl(), usage);
      followValue(binary, usage, false);
    } else if (binary.isComparisonOp() && !isPointer) {
      usage.isBound |= !other && binary.isRelationalOp();
      if (isOwn && isLeft && other > 0 && binary.getOpcode() == BO_LT)
        usage.extent = std::max<uint64_t>(usage.extent, *other);
      if (isOwn && other && !assertions_.holds(value.getExprLoc()))
        usage.isSignTested |=
            *other < 0 || (*other == 0 && binary.getOpcode() == (isLeft ? BO_LT : BO_GT));
    } else if (binary.getType()->isPointerType()) {
      (isPointer ? usage.isIndexed : usage.isSubscript) = true;
      if (isPointer) followValue(binary, usage, false);
    } else if (!isPointer && (binary.isAdditiveOp() || binary.isMultiplicativeOp())) {
      followValue(binary, usage, false);
    }
  }

  void dereference(const Expr& place, Usage& usage) {
    histories_[key_].isUsedBeforeTest |= !usage.isTested;
    followPlace(place, usage);
  }

  /// `place` is what the variable leads to, or a part of that.
  void followPlace(const Expr& place, Usage& usage) {
    const Stmt* parent = parents_.getParent(&place);
    if (const auto* member = dyn_cast<MemberExpr>(&place))
      if (const auto* method = dyn_cast<CXXMethodDecl>(member->getMemberDecl())) {
        usage.isRead = true;
        usage.isWritten |= !method->isConst();
        return;
      }
    if (!parent) return;
    const auto* cast = dyn_cast<CastExpr>(parent);
    const auto* unary = dyn_cast<UnaryOperator>(parent);
    const auto* binary = dyn_cast<BinaryOperator>(parent);
    if (cast && cast->getCastKind() == CK_LValueToRValue) {
      usage.isRead = true;
      usage.isString |= place.getType()->isAnyCharacterType() && isComparedWithZero(*cast);
    } else if (cast && cast->getCastKind() == CK_ArrayToPointerDecay) {
      Usage part;
      followValue(*cast, part, false);
      usage.isRead |= part.isRead || !part.flowsTo.empty();
      usage.isWritten |= part.isWritten || !part.flowsTo.empty();
    } else if (cast || isa<ParenExpr, MemberExpr>(parent)) {
      followPlace(*llvm::cast<Expr>(parent), usage);
    } else if (unary && unary->getOpcode() == UO_AddrOf) {
      followValue(*unary, usage, false);
    } else if (unary || (binary && binary->isAssignmentOp() && binary->getLHS() == &place)) {
      usage.isRead |= unary || binary->isCompoundAssignmentOp();
      noteWrite(usage);
    } else {
      handOn(place, *parent, usage);
    }
  }

  static void noteWrite(Usage& usage) {
    usage.isWrittenFirst |=
        !usage.isRead && !usage.isIndexed && usage.extent <= 1 && usage.flowsTo.empty();
    usage.isWritten = true;
  }

  bool isComparedWithZero(const Expr& value) const {
    const Stmt* parent = parents_.getParent(&value);
    if (!parent) return false;
    const auto* assignment = dyn_cast<BinaryOperator>(parent);
    return asksForZero(*parent, value) ||
           ((isa<ParenExpr, CastExpr>(parent) || (assignment && assignment->isAssignmentOp())) &&
            isComparedWithZero(*cast<Expr>(parent)));
  }

  void flowTo(const ValueDecl& target, Usage& usage) const {
    if (const auto* member = dyn_cast<FieldDecl>(&target))
      usage.flowsTo.insert(types_.keyOf(*member));
    if (const auto* variable = dyn_cast<VarDecl>(&target))
      usage.flowsTo.insert(types_.keyOf(*variable));
  }

  void handOn(const Expr& value, const Stmt& parent, Usage& usage) {
    if (const auto* declarations = dyn_cast<DeclStmt>(&parent))
      for (const Decl* each : declarations->decls())
        if (const auto* local = dyn_cast<VarDecl>(each); local && local->getInit() == &value)
          flowTo(*local, usage);
    usage.isFreed |= isa<CXXDeleteExpr>(parent);
    if (isa<InitListExpr>(parent)) usage.isRead = true;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&parent))
      for (unsigned index = 0; index < construction->getNumArgs(); ++index)
        if (construction->getArg(index) == &value)
          pass(value, *construction->getConstructor(), index, usage);
    const auto* call = dyn_cast<CallExpr>(&parent);
    for (unsigned index = 0; call && index < call->getNumArgs(); ++index) {
      if (call->getArg(index) != &value) continue;
      const FunctionDecl* callee = call->getDirectCallee();
      const bool hasObject =
          isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee);
      if (callee && (!hasObject || index > 0))
        return pass(value, *callee, index - hasObject, usage);
      usage.isRead = true;
      usage.isFreed |=
          matches(patterns().frees, dyn_cast_or_null<NamedDecl>(call->getCalleeDecl()));
    }
  }

  void pass(const Expr& value, const FunctionDecl& callee, unsigned index, Usage& usage) const {
    const bool isNamed = index < callee.getNumParams();
    if (isNamed &&
        !types_.context.getSourceManager().isInSystemHeader(
            callee.getMostRecentDecl()->getLocation()) &&
        callee.getBuiltinID() == 0)
      return void(usage.flowsTo.insert(fmt::format("{}#{}", types_.keyOf(callee), index)));
    const bool takesBlocks = matches(patterns().takesBlocks, &callee);
    const QualType type = isNamed ? callee.getParamDecl(index)->getType() : value.getType();
    if (!type->isPointerType() && !type->isReferenceType())
      return void(usage.isBound |= takesBlocks);
    if (matches(patterns().frees, &callee) || callee.getNameAsString() == "realloc")
      return void(usage.isFreed = true);
    const QualType pointee = type->getPointeeType();
    const bool reads = pointee.isConstQualified() || !isNamed ||
                       (pointee->isRecordType() && matches(patterns().readsFile, &callee));
    usage.isRead |= reads;
    if (!reads) noteWrite(usage);
    const bool takesStrings = matches(patterns().takesStrings, &callee);
    usage.isString |= reads && takesStrings && pointee->isAnyCharacterType();
    if (const std::optional<uint64_t> count = takesBlocks ? constantCountOf(value) : std::nullopt)
      usage.extent = std::max(usage.extent, *count > 1 ? *count : 0);
    else
      usage.isIndexed |= takesBlocks || pointee->isAnyCharacterType();
  }

  /// In elements, as of `memcpy(&word, bytes, 4)`.
  std::optional<uint64_t> constantCountOf(const Expr& argument) const {
    const auto* call = dyn_cast_or_null<CallExpr>(parents_.getParent(&argument));
    const Expr* pointer = argument.IgnoreParenCasts();
    if (!call || call->getNumArgs() != 3 || !pointer->getType()->isPointerType() ||
        isa<BinaryOperator>(pointer))
      return std::nullopt;
    const uint64_t size = std::max<uint64_t>(types_.read(pointer->getType())->inner->size, 1);
    const std::optional<int64_t> bytes = constantOf(*call->getArg(2));
    return bytes ? std::optional((*bytes + size - 1) / size) : std::nullopt;
  }

  const Assertions& assertions_;
  TypeReader& types_;
  Api& api_;
  ParentMap parents_;
  std::map<const Expr*, const FieldDecl*> initialized_;
  std::map<std::string, History> histories_;
  /// Of the name that is being followed.
  std::string key_;
  bool isMember_ = false;
};

} // namespace

Effects readUsages(const FunctionDecl& function, const Assertions& assertions, TypeReader& types,
                   Api& api) {
  return function.getBody() ? UsageReader(function, assertions, types, api).effects : Effects{};
}

} // namespace breakpath::frontend::api
