#include "solver/script.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/solver/formulas.h"
#include "tests/solver/random_terms.h"

#include <doctest/doctest.h>
#include <sstream>

namespace breakpath::solver {
namespace {

/// The responses, and then the error if there is one.
std::string respond(const std::string& script) {
  std::istringstream input(script);
  std::ostringstream output;
  try {
    runScript(input, "test", output, {}, Cancellation());
  } catch (const UserError& error) {
    output << error.what();
  }
  return output.str();
}

std::string z3Responds(z3::context& z3, const std::string& script) {
  return Z3_eval_smtlib2_string(z3, ("(push)" + script + "(pop)").c_str());
}

std::string withBytes(const std::string& script) {
  return "(declare-const x (_ BitVec 8)) (declare-fun y () (_ BitVec 8))\n" + script;
}

} // namespace

TEST_CASE("a script gets models, values and cores, level by level") {
  CHECK(respond(withBytes(R"(
    (set-info :source |two
      lines|) ; a comment with a (
    (define-sort Byte () (_ BitVec 8))
    (define-fun twice ((x Byte)) Byte (bvadd x x))
    (assert (! (= y (twice (_ bv21 8))) :named answer))
    (assert (! (let ((x y) (y x)) (= y (bvnot x))) :named inverse))
    (push 2)
    (declare-const |a b| Bool)
    (assert (! (bvult x y) :named less))
    (assert (! |a b| :named idle))
    (check-sat) (get-unsat-core)
    (pop 1)
    (check-sat) (get-model) (get-value ((twice x) answer ((_ extract 2 0) y)))
    (check-sat-assuming ((not answer)))
    (echo "a ""word""") (exit) (nonsense))")) == R"(unsat
(answer inverse less)
sat
(
  (define-fun x () (_ BitVec 8) #xd5)
  (define-fun y () (_ BitVec 8) #x2a)
)
(((twice x) #xaa)
 (answer true)
 (((_ extract 2 0) y) #b010))
unsat
"a ""word"""
)");
}

TEST_CASE("a function sees the script's names, not its caller's") {
  CHECK(respond(withBytes("(define-fun f ((b Bool)) Bool (= x #x01))"
                          "(assert (let ((x #x02)) (f true))) (check-sat) (get-value (x))")) ==
        "sat\n((x #x01))\n");
}

TEST_CASE("every function means what it does to Z3") {
  z3::context z3;
  std::vector<std::string> terms{"((_ rotate_left 3) x)",
                                 "((_ rotate_right 11) x)",
                                 "((_ repeat 3) x)",
                                 "((_ sign_extend 4) x)",
                                 "((_ zero_extend 0) x)",
                                 "(bvneg x)",
                                 "(=> (= x y) (= x #x00) false)",
                                 "(xor (= x y) true (bvult x y))",
                                 "(distinct x y #x07)",
                                 "(= x y #x07)",
                                 "(bvadd x y x)"};
  std::istringstream names(
      "bvadd bvmul bvand bvor bvxor bvnand bvnor bvxnor bvudiv bvsdiv bvurem bvsrem "
      "bvsmod bvshl bvlshr bvashr bvcomp bvult bvule bvugt bvuge bvslt bvsle bvsgt "
      "bvsge concat");
  for (std::string name; names >> name;) terms.push_back("(" + name + " x y)");
  std::string questions = ")) (check-sat)";
  for (const std::string& term : terms) questions += "(get-value (" + term + "))";
  for (const char* x : {"#x00", "#x07", "#x80", "#xf5"}) {
    for (const char* y : {"#x00", "#x07", "#xfd", "#xff"}) {
      const std::string script =
          withBytes(std::string("(assert (and (= x ") + x + ") (= y " + y + ")" + questions);
      CHECK(respond(script) == z3Responds(z3, script));
    }
  }
}

TEST_CASE("random formulas over arrays get Z3's answer, and a model that Z3 accepts") {
  z3::context z3;
  std::mt19937 random(5);
  const std::function<std::string(bool, int)> term = [&](bool isArray, int depth) -> std::string {
    const unsigned choice = random() % (depth == 0 ? 3 : 7);
    if (choice < 3) {
      const char* arrays[] = {"a", "b", "((as const Table) #b01)"};
      const char* words[] = {"i", "j", random() % 2 == 0 ? "#b10" : "#b00"};
      return (isArray ? arrays : words)[choice];
    }
    const std::string array = term(true, depth - 1);
    const std::string index = term(false, depth - 1);
    if (!isArray) return "(select " + array + " " + index + ")";
    if (choice == 3) return "(ite (= i " + index + ") " + array + " " + term(true, depth - 1) + ")";
    return "(store " + array + " " + index + " " + term(false, depth - 1) + ")";
  };
  const std::string sorts =
      "(define-sort Two () (_ BitVec 2)) (define-sort Table () (Array Two Two))";
  const std::string names =
      "(declare-const a Table) (declare-const b Table) (declare-const i Two) (declare-const j Two)";
  for (int round = 0; round < 40; ++round) {
    std::string question;
    for (int count = 0; count < 4; ++count) {
      question += random() % 2 == 0 ? "(assert (= " : "(assert (distinct ";
      question += term(false, 3) + " ";
      question += term(false, 2) + "))";
    }
    question += "(check-sat)";
    CAPTURE(question);
    const std::string script = std::string(sorts).append(names).append(question);
    const std::string response = respond(script + "(get-model)");
    REQUIRE(response.starts_with(z3Responds(z3, script)));
    if (!response.starts_with("sat")) continue;
    const size_t start = response.find("(define-fun");
    const std::string model = response.substr(start, response.rfind(')') - start);
    CHECK(z3Responds(z3, std::string(sorts).append(model).append(question)) == "sat\n");
  }
}

TEST_CASE("small arrays can be compared as a whole") {
  CHECK(respond(withBytes("(declare-const a (Array (_ BitVec 2) (_ BitVec 8)))"
                          "(assert (= a (store a #b01 x))) (check-sat)"
                          "(assert (distinct x (select a #b01))) (check-sat)")) == "sat\nunsat\n");
}

TEST_CASE("terms may nest deeper than the call stack") {
  std::string script = "(assert ";
  constexpr size_t depth = 50'000;
  for (size_t i = 0; i < depth; ++i) script += "(let ((x (bvadd x #x01))) ";
  script += "(= x #x50)" + std::string(depth, ')') + ") (check-sat) (get-value (x))";
  CHECK(respond(withBytes(script)) == "sat\n((x #x00))\n");
}

TEST_CASE("a script finds what an analysis has stored") {
  const TemporaryFolder folder;
  const SolverOptions options{.stores = {folder / "store"}};
  Formulas f;
  const Expr sum = f.op(Op::Add, f.word("p"), f.word("q"));
  const Expr query = f.op(Op::ULess, sum, f.op(Op::And, f.word("p"), f.word("q")));
  const PathCondition path = f.pathOf({f.op(Op::ULessEqual, f.word("p"), sum)});
  CHECK(std::holds_alternative<Unsat>(
      Solver(f.context, options, f.cancellation).check(path, query, {})));
  std::istringstream script(
      "(declare-const m (_ BitVec 32)) (declare-const n (_ BitVec 32))"
      "(assert (bvugt (bvand n m) (bvadd m n))) (assert (bvuge (bvadd n m) n)) (check-sat)");
  std::ostringstream output;
  CHECK(runScript(script, "test", output, options, f.cancellation).storeHits == 1);
  CHECK(output.str() == "unsat\n");
}

TEST_CASE("an error has its line") {
  const std::pair<const char*, const char*> cases[] = {
      {"(assert\n(= x z))", "3: z is not declared"},
      {"(assert (= x\n#x001))", "3: expected (_ BitVec 8), not (_ BitVec 12)"},
      {"(assert x)", "2: expected Bool, not (_ BitVec 8)"},
      {"(assert (bvult x))", "2: bvult takes 2 arguments, not 1"},
      {"(assert (= x #xg0))", "2: the number #xg0 is malformed"},
      {"(assert (= x 5))", "2: expected a symbol, not 5"},
      {"(assert ((_ extract 8 0) x))", "2: (_ extract 8 0) does not fit (_ BitVec 8)"},
      {"(assert ((_ repeat 17) x))", "2: a bit-vector of 136 bits is not supported, only 1 to 128"},
      {"(assert (forall ((z Bool)) z))", "2: terms that begin with forall are not supported here"},
      {"(assert ())", "2: this list is too short"},
      {"(declare-const x Bool)", "2: x is declared twice"},
      {"(define-fun not ((b Bool)) Bool (not b))", "2: not is declared twice"},
      {"(declare-const n Int)", "2: the sort Int is unknown or unsupported"},
      {"(declare-fun f (Bool) Bool)", "2: uninterpreted functions are not supported"},
      {"(set-logic QF_LIA)", "2: the logic QF_LIA is not supported"},
      {"(get-model)", "2: get-model must follow a check-sat that said sat"},
      {"(push) (pop 2)", "2: more levels are popped than were pushed"},
      {"(assert\n(and true", "2: this parenthesis is never closed"},
      {"\n)", "3: this parenthesis closes nothing"},
      {"(echo \"open", "2: this \" is never closed"},
      {"\x01", "2: the byte 1 cannot stand here"},
      {"(|\x1b|)", "2: the command \\x1b is unknown or unsupported"},
  };
  for (const auto& [script, error] : cases)
    CHECK(respond(withBytes(script)) == std::string("test:") + error);
}

} // namespace breakpath::solver
