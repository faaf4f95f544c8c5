#include "interp/models/contracts/contracts.h"

#include "interp/models/contracts/table.h"
#include "interp/models/stdio/format_checks.h"
#include "interp/models/stdio/printing.h"
#include "interp/models/text/text.h"
#include "interp/models/text/write_checks.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/pointers.h"
#include "support/size.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <ctime>
#include <sys/uio.h>

namespace breakpath::interp {
namespace {

bool isPointer(const ir::Passing& passing) { return passing.type.kind == ir::Type::Pointer; }

bool hasBounds(const Value& pointer) {
  const ObjectId::Kind kind = pointer.object.kind();
  return kind != ObjectId::None && kind != ObjectId::Null && kind != ObjectId::Function &&
         kind != ObjectId::Arguments;
}

class Checker {
public:
  Checker(LibraryCall& call, const Trial& overwrites)
      : call_(call), path_(call.path), overwrites_(overwrites) {}

  void check(const std::vector<std::string>& clauses) {
    for (size_t at = 0; at < call_.size(); ++at) {
      const std::string_view clause = at < clauses.size() ? std::string_view(clauses[at]) : "-";
      const ir::Passing& passing = path_.frame().call().arguments[at].passing;
      if (clause == "C") return checkScan(at);
      if (clause == "F" || clause == "V" || clause == "W") return checkPrint(at, clause[0]);
      if (passing.aggregateSize) {
        if (clause == "-" && holdsPointer(call_[at], passing.aggregateSize)) leaveUnchecked();
      } else if (isPointer(passing) && clause != "o") {
        if (const Value pointer = withObject(path_, call_[at]); hasBounds(pointer))
          checkPointer(pointer, clause);
      }
    }
  }

private:
  void leaveUnchecked() const {
    path_.markIncomplete(Incompleteness::Unchecked,
                         fmt::format("what `{}` does with the program's memory was not checked",
                                     call_.function.name));
  }

  bool holdsPointer(const Value& aggregate, uint64_t size) const {
    const uint64_t address = extentOf(path_, aggregate.object).address + path_.evaluate(aggregate);
    return std::ranges::any_of(path_.state.memory.shadows(address, size), &Shadow::isWholePointer);
  }

  bool isProgramsOwn(ObjectId object) const {
    if (object.kind() == ObjectId::Global)
      return path_.program.globals[object.global()].unit != ir::none;
    return object.kind() != ObjectId::Literal && object.kind() != ObjectId::LibraryHeap;
  }

  /// Nothing if it is empty.
  std::optional<Term> productOf(llvm::StringRef factors) const {
    if (factors.empty()) return std::nullopt;
    Term product = path_.constant(1, 64);
    for (llvm::StringRef factor : llvm::split(factors, '*')) {
      const bool isArgument = factor.consume_front("#");
      const uint64_t number = std::stoul(factor.str());
      if (!isArgument)
        product = bytesOf(product, number);
      else if (number < call_.size())
        product = product * call_.integer(number, 64);
    }
    return product;
  }

  void checkPointer(const Value& pointer, std::string_view clause) {
    const std::optional<Term> size = productOf(clause.substr(1));
    switch (clause[0]) {
    case 's': return void(stringLength(path_, pointer));
    case 'S': return void(stringLength(path_, pointer, wide));
    case 'r': return void(checkedRegion(path_, pointer, *size, Access::Read));
    case 'w': return void(checkedRegion(path_, pointer, *size, Access::Write));
    case 'b': return checkWrite(pointer, size, narrow, false);
    case 't': return checkWrite(pointer, size, narrow, true);
    case 'T': return checkWrite(pointer, size, wide, true);
    case 'e':
      if (isOnStack(path_.state, pointer.object)) leaveUnchecked();
      return;
    case 'p':
      checkedRegion(path_, pointer, path_.constant(sizeof(tm), 64), Access::Write);
      // We cannot tell which stay unset.
      if (path_.isPossible(isUnsetBehind(path_, pointer, offsetof(tm, tm_isdst) + sizeof(int))))
        leaveUnchecked();
      return;
    case 'd': return checkDate(pointer);
    case 'i': return checkVectors(pointer, *size, Access::Read);
    case 'I': return checkVectors(pointer, *size, Access::Write);
    case 'a': {
      const Value length = load(path_, call_[size->least()], {ir::Type::Integer, 32});
      return checkWrite(pointer, path_.term(length, 32).resize(64), narrow, false);
    }
    default:
      Region(path_, pointer, Access::Read).check({0});
      if (pointer.object.kind() == ObjectId::LibraryHeap) checkKeptMemory(pointer);
      if (clause == "-" && isProgramsOwn(pointer.object)) leaveUnchecked();
    }
  }

  void checkDate(const Value& date) {
    checkedRegion(path_, date, path_.constant(sizeof(tm), 64), Access::Write);
    for (const uint64_t field :
         {offsetof(tm, tm_sec), offsetof(tm, tm_min), offsetof(tm, tm_hour), offsetof(tm, tm_mday),
          offsetof(tm, tm_mon), offsetof(tm, tm_year), offsetof(tm, tm_isdst)})
      reportUnset(path_, isUnsetBehind(path_, advance(path_, date, {field}), 1), date.object);
  }

  void checkVectors(const Value& vectors, Term count, Access access) {
    for (uint64_t at = 0, end = path_.concretize(count.resize(32), "a number of buffers"); at < end;
         ++at) {
      const Value entry = advance(path_, vectors, {at}, sizeof(iovec));
      const Value size =
          load(path_, advance(path_, entry, {offsetof(iovec, iov_len)}), {ir::Type::Integer, 64});
      checkedRegion(path_, load(path_, entry, pointerType), path_.term(size, 64), access);
    }
  }

  /// A stream goes on using a buffer that it was given, until it is closed.
  void checkKeptMemory(const Value& handle) {
    const std::vector<ObjectId>& kept = path_.state.objects->escaped;
    if (kept.empty()) return;
    checkKeptBuffers(call_);
    if (call_.function.linkName != "fclose" ||
        extentOf(path_, handle.object).capacity < sizeof(FILE))
      return;
    const Value buffer =
        loadPlain(path_, handle.object, offsetof(FILE, _IO_buf_base), sizeof(char*));
    std::erase(path_.state.objects.edit().escaped, withObject(path_, buffer).object);
  }

  /// How much is written rests on the world, so where the limit is no help, the call is tried.
  void checkWrite(const Value& pointer, std::optional<Term> limit, unsigned unit, bool isText) {
    if (limit && touchesNothing(path_, pointer, *limit)) return;
    Region target(path_, pointer, Access::Write);
    const Term mayOverflow = limit ? !target.holds(bytesOf(*limit, unit)) : path_.boolean(true);
    if (path_.evaluate(mayOverflow)) {
      const std::optional<bool> overflows = tryCall(target, unit, isText);
      if (overflows == true) reportOverflow(target, mayOverflow);
      if (!overflows && !limit) leaveUnchecked();
    }
    if (limit) checkLimit(call_, pointer, *limit, unit);
  }

  /// A text has overflowed if there is no terminator in the last place.
  std::optional<bool> tryCall(const Region& target, unsigned unit, bool isText) const {
    constexpr uint8_t unlikelyByte = 0xa5;
    const Value& pointer = target.pointer();
    if (pointer.expr || extentOf(path_, pointer.object).size.expr) return std::nullopt;
    const uint64_t room = target.room() / unit * unit;
    if (isText && room > 0) return overwrites_({pointer.bits + room - unit, {}, pointer.object}, 0);
    return overwrites_({pointer.bits + room, {}, pointer.object}, unlikelyByte);
  }

  void reportOverflow(const Region& target, Term happens) {
    path_.check(
        {BugKind::OutOfBoundsWrite, happens, [&](ExecutionContext& witness, Finding& finding) {
           const ObjectId object = target.pointer().object;
           finding.object = describe(witness, object);
           finding.cwe = cweOfOverrun(witness.state, object, Access::Write, false);
           finding.message = fmt::format("`{}` writes past the end of {}, which has room for {}",
                                         call_.function.name, finding.object->name,
                                         counted(target.room(), "byte"));
           return Touch{target.pointer(), 1};
         }});
  }

  void checkPrint(size_t format, char clause) {
    if (!isNull(path_, call_[format]) &&
        !printedText(call_, format, clause == 'V' ? Passed::InList : Passed::Directly,
                     clause == 'W' ? wide : narrow, Needs::Checks))
      leaveUnchecked();
  }

  void checkScan(size_t format) {
    const std::optional<std::string> source = constantString(path_, call_[format]);
    if (!source || !path_.image().formats.scan(*source)) return leaveUnchecked();
    for (const frontend::ScanDirective& each : *path_.image().formats.scan(*source)) {
      if (!each.argument) continue;
      const size_t at = format + 1 + *each.argument;
      if (at >= call_.size()) reportMissingArguments(call_, format);
      const Value pointer = withObject(path_, call_[at]);
      const bool isText = each.conversion == 's' || each.conversion == '[';
      if (!hasBounds(pointer)) continue;
      if (!isText && each.conversion != 'c') {
        const unsigned bits = each.isLongDouble ? 80 : each.conversion == 'p' ? 64 : each.bits;
        checkedRegion(path_, pointer, path_.constant(bits / 8, 64), Access::Write);
      } else if (each.bits != 32) {
        leaveUnchecked();
      } else if (!isText) {
        checkedRegion(path_, pointer, path_.constant(each.width.value_or(1), 64), Access::Write);
      } else {
        checkWrite(pointer,
                   each.width ? std::optional(path_.constant(*each.width + 1, 64)) : std::nullopt,
                   narrow, true);
      }
    }
  }

  LibraryCall& call_;
  ExecutionContext& path_;
  const Trial& overwrites_;
};

} // namespace

bool hasContract(std::string_view symbol) {
  return !symbol.starts_with("_Z") && clausesOf(symbol, 0);
}

void checkContract(LibraryCall& call, const Trial& overwrites) {
  Checker(call, overwrites)
      .check(clausesOf(call.function.linkName, call.size()).value_or(std::vector<std::string>{}));
}

} // namespace breakpath::interp
