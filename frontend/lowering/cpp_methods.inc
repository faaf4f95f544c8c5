// The methods of FunctionLowering that only C++ needs, by file. This is part of that class.
//
// A reference is a pointer, and so is `this`. An object of a class is always made where it will
// live. Both compilers follow the Itanium C++ ABI, which fixes layouts, tables and hidden
// parameters.

// functions.cpp
Body lowerCpp();
void cppParameters();
ir::LocalId addHiddenParameter(const std::string& name);
Register loadLocal(ir::LocalId local);
/// As the source means it, which in a lambda is the captured one.
Register thisPointer();
void cppBody();
void forwardTo(ir::FunctionId target, Register self, const clang::ReturnAdjustment& adjustment);
void forwardLambda(const clang::CXXMethodDecl* invoker);
void forwardThunk();
void staticLifetime(const clang::VarDecl* variable);
/// Is the variable made where the function's result goes?
bool isResult(const clang::VarDecl* variable) const;
void cppReturn(const Expr* result);

// statements.cpp
void inImplicitStatement(llvm::function_ref<void()> body);
void cppVariable(const clang::VarDecl* declaration);
void staticLocal(const clang::VarDecl* declaration);
/// For an array of objects whose room was just made.
void constructVariableArray(const clang::VarDecl* declaration, Register block);
void declaringLoop(const clang::Stmt* loop, const clang::Stmt* declaration, const Expr* test,
                   const clang::Stmt* body, const Expr* increment);
void rangeLoop(const clang::CXXForRangeStmt* loop);

// cleanups.cpp
void runCleanup(size_t index);
/// Runs and forgets those above `remaining`, for a normal exit and for an exception.
void popCleanups(size_t remaining);
/// Goes on with an exception that the cleanups from `pending` on have dealt with.
void continueUnwinding(size_t pending);
std::optional<Label> landingBelow(size_t pending);
/// As emitCall, for a function that may throw.
Register invoke(ir::Call call, Use use);
void fullExpression(const clang::ExprWithCleanups* whole, llvm::function_ref<void()> body);
void findConditionalTemporaries(const clang::Stmt* code, bool isConditional);
/// Has the local that `made` has just initialised destroyed at the end of the full expression.
void destroyTemporary(const Expr* made, ir::LocalId local, QualType type);
Register materialize(const clang::MaterializeTemporaryExpr* expression);

// exceptions.cpp
void tryStatement(const clang::CXXTryStmt* attempt, llvm::function_ref<void()> body);
void handler(const clang::CXXCatchStmt* code, bool rethrows);
void catchVariable(const clang::VarDecl* variable);
ir::GlobalId caughtType(const clang::CXXCatchStmt* code);
void throwExpression(const clang::CXXThrowExpr* expression);

// calls.cpp
Register cppCall(const clang::CallExpr* expression, const CallOptions& options);
std::optional<Register> cppBuiltin(const clang::CallExpr* expression, Use use);
std::optional<Register> trivialMemberCall(const clang::CallExpr* expression);
Register receiverOf(const clang::MemberExpr* member);
ir::Argument cppArgument(const Expr* expression);
std::vector<ir::Argument> cppArguments(llvm::ArrayRef<const Expr*> expressions, bool isReversed);
/// Adds the hidden parameter for a result of this type, if it has one, and makes the call.
Register finishCall(ir::Call call, QualType result, const CallOptions& options, bool mayThrow);
Register virtualFunction(Register object, clang::GlobalDecl method);
Register callRuntime(const std::string& name, const std::vector<Register>& arguments,
                     ir::Type result = {}, bool mayThrow = false);
static bool mayThrow(const clang::FunctionDecl* function);
/// Folding such a call away would lose count of what the binary runs.
bool callsCountedFunction(const clang::Stmt* code) const;

// classes.cpp
void construct(Register address, const clang::CXXConstructExpr* expression, Part part);
void callConstructor(Register address, const clang::CXXConstructorDecl* constructor,
                     std::vector<ir::Argument> arguments, Part part);
void destroy(Register address, QualType type);
void destroyElements(Register first, QualType element, Register count);
void callDestructor(Register address, const clang::CXXDestructorDecl* destructor, Part part);
void constructorPrologue(const clang::CXXConstructorDecl* constructor);
void initializeMember(const clang::CXXCtorInitializer* initializer);
void destructorPrologue(const clang::CXXDestructorDecl* destructor);
void deletingDestructor(const clang::CXXDestructorDecl* destructor);
/// Is it the constructor or destructor of a whole object, virtual bases included?
bool isCompleteVariant() const;
const clang::CXXRecordDecl* ownClass() const;
Register ownBase(const clang::CXXRecordDecl* base, bool isVirtual);

// vtables.cpp
void setVtablePointers();
void setVtablePointer(clang::BaseSubobject subobject, const clang::CXXRecordDecl* virtualBase,
                      clang::CharUnits fromVirtualBase);
Register vtablesFor(Part part);
Register offsetBy(Register pointer, int64_t bytes);
Register offsetBy(Register pointer, Register bytes);
/// Adds the offset that lies `slot` bytes from where the object's vtable pointer leads.
Register offsetByVtable(Register object, int64_t slot);
Register toVirtualBase(Register object, const clang::CXXRecordDecl* derived,
                       const clang::CXXRecordDecl* base);
Register unlessNull(Register pointer, llvm::function_ref<Register()> adjust);
Register classCast(const clang::CastExpr* expression);
Register dynamicCast(const clang::CXXDynamicCastExpr* expression);
Register typeOf(const clang::CXXTypeidExpr* expression);

// initializers.cpp
/// False if it is done as in C.
bool cppInitialize(const Object& target, const Expr* initializer, bool isZeroed);
bool initializeObject(const Object& target, const Expr* initializer, bool isZeroed);
void initializeFromList(const Object& target, llvm::ArrayRef<Expr*> parts, const Expr* filler,
                        const clang::FieldDecl* unionMember, bool isZeroed);
void initializeElements(Register first, QualType element, llvm::ArrayRef<Expr*> parts,
                        const Expr* filler, Register count);
void initializeList(Register address, const clang::CXXStdInitializerListExpr* expression);
void choose(const clang::AbstractConditionalOperator* expression,
            llvm::function_ref<void(const Expr*)> arm);
/// `body` gets each index from `first` up to `end`.
void repeat(Register first, Register end, llvm::function_ref<void(Register)> body);
uint64_t elementCount(QualType type) const;

// expressions.cpp
/// These two give nothing if it is done as in C.
std::optional<Register> cppValue(const Expr* expression, Use use);
std::optional<Object> cppObject(const Expr* expression);
std::optional<Register> cppConversion(const clang::CastExpr* expression);
std::optional<Object> castObject(const clang::CastExpr* expression);
std::optional<Object> namedObject(const clang::ValueDecl* declaration, const Expr* expression,
                                  bool isOnlyRead);
std::optional<Object> operatorObject(const clang::BinaryOperator* expression);
Object throughReference(const Object& object, QualType type);
void compareThreeWays(Register result, const clang::BinaryOperator* expression);
Register referenceTo(const Expr* expression);
/// What stands in its place, if it is only a wrapper.
static const Expr* unwrapped(const Expr* expression);
/// Must live while what the wrapper holds is lowered.
llvm::SaveAndRestore<const Expr*> inWrapper(const Expr* wrapper);

// member_pointers.cpp
Register memberPointer(const clang::ValueDecl* member, QualType type);
Register convertMemberPointer(const clang::CastExpr* expression);
Register isMemberPointerSet(const Expr* expression, bool negated);
Register compareMemberPointers(const clang::BinaryOperator* expression);
/// The function to call, and its `this`.
std::pair<Register, Register> boundMember(const clang::BinaryOperator* expression);

// allocation.cpp
Register newExpression(const clang::CXXNewExpr* expression);
Register arraySize(Register count, uint64_t element, uint64_t cookie);
void initializeNew(const clang::CXXNewExpr* expression, Register address, Register count);
void deleteExpression(const clang::CXXDeleteExpr* expression);
void callDelete(const clang::FunctionDecl* function, Register address, Register size,
                QualType type);
uint64_t cookieSize(QualType element, bool deleteWantsSize) const;

// cpp/preconditions.cpp
bool isNeedlessAssertion(const clang::Stmt* code) const;
void checkPrecondition();
Register checkedElement(Register element);
Register checkedText(Register result);
