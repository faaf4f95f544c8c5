#include "analyzer/arguments/planner.h"

#include "analyzer/arguments/maker.h"
#include "analyzer/arguments/observations.h"
#include "suite/calls/source_parts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Function;
using api::Type;
using suite::Prelude;

/// Those of the unit's own that `text` needs, in their order.
std::vector<std::string> typesFor(std::string text, const api::Unit& unit) {
  std::vector<bool> isNeeded(unit.types.size());
  for (size_t known = 0; known != text.size();) {
    known = text.size();
    for (const auto& [index, type] : llvm::enumerate(unit.types))
      if (!isNeeded[index] && llvm::any_of(type.names, [&](const std::string& name) {
            return suite::mentions(text, name);
          })) {
        isNeeded[index] = true;
        text += '\n' + type.text;
      }
  }
  std::vector<std::string> declarations;
  for (const auto& [index, type] : llvm::enumerate(unit.types))
    if (isNeeded[index]) declarations.push_back(type.text);
  return declarations;
}

std::optional<Prelude> declarationsOf(const std::vector<const Function*>& called,
                                      const api::Api& api, const Function& target,
                                      const suite::CallPlan& plan) {
  Prelude prelude;
  const auto include = [&](const api::Header& header) {
    if (llvm::none_of(prelude.includes,
                      [&](auto& each) { return each.spelling == header.spelling; }))
      prelude.includes.push_back({header.spelling, header.path});
  };
  std::vector<std::string> prototypes;
  for (const Function* function : called) {
    if (!function->isExternal) return std::nullopt;
    if (!function->header.spelling.empty()) continue;
    if (function->prototype.empty()) return std::nullopt;
    if (!llvm::is_contained(prototypes, function->prototype))
      prototypes.push_back(function->prototype);
  }
  if (!prototypes.empty()) {
    const api::Unit& unit = api.units[target.unit];
    for (const api::Header& header : unit.includes)
      if (header.path.empty() || header.path.extension().native().starts_with(".h"))
        include(header);
    std::string text = llvm::join(prototypes, "\n") + plan.stubs;
    for (const suite::Step& step : plan.steps) text += step.text + '\n';
    prelude.declarations = typesFor(text, unit);
    llvm::append_range(prelude.declarations, prototypes);
  }
  for (const Function* function : called)
    if (!function->header.spelling.empty()) include(function->header);
  return prelude;
}

void addStandardInput(PlanBuilder& builder, std::string& shownBefore) {
  constexpr uint64_t size = 64;
  const size_t count = builder.count("stdin_size", size);
  const size_t bytes = builder.elements("stdin_bytes", {.kind = Type::Void}, {count});
  builder.offerAsRest(bytes, 5);
  builder.step(fmt::format("arg_stdin({});", bytesOf(bytes)));
  builder.assume("stdin", fmt::format("standard input has 0..{} bytes", valueOf(count)));
  shownBefore += fmt::format("stdin = fmemopen({}, \"r\"); ", bytesOf(bytes));
}

void addGlobals(Maker& maker, const api::Api& api, const Function& function,
                const api::Effects& effects) {
  PlanBuilder& builder = maker.progress.builder;
  const Function* setup = effects.globalsRead.empty() ? nullptr : setupFor(function, api);
  if (setup && !setup->isExternal && setup->unit != function.unit) setup = nullptr;
  if (setup) {
    const Value call = maker.call(*setup);
    builder.step(call.code + ';');
    maker.progress.shownBefore += call.shown + "; ";
    builder.plan.leaks = true;
  }
  if (!effects.globalsRead.empty())
    builder.assume("globals",
                   setup ? fmt::format("global variables are as `{}` leaves them", setup->name)
                         : "global variables have their initial values");
  builder.plan.keepsState = !effects.globalsWritten.empty() || effects.readsStandardInput;
  if (!effects.globalsWritten.empty()) builder.plan.ownsBlocks = false, builder.plan.leaks = true;
}

} // namespace

PlannedCall planCall(const api::Api& api, const Function& function) {
  if (const api::Record* owner = function.owner ? api.recordOf(*function.owner) : nullptr;
      function.role == Function::Constructor && owner && owner->isAbstract)
    throw Unmakeable{"its class is abstract"};
  Maker maker(api, function);
  PlanBuilder& builder = maker.progress.builder;
  suite::CallPlan& plan = builder.plan;
  const api::Effects effects = api.effectsOf(function);
  addGlobals(maker, api, function, effects);
  if (effects.readsStandardInput) addStandardInput(builder, maker.progress.shownBefore);
  const Value call = maker.call(function);
  plan.isCpp = function.isCpp;
  plan.call = call.code;
  plan.shown = maker.progress.shownBefore + call.shown;
  const Type& result = *function.result;
  if (function.role == Function::Constructor) {
    plan.result = pointerTo(function.owner)->declare("result");
    plan.call = "new " + plan.call;
    plan.cleanup = "delete result;";
  } else if (result.kind != Type::Void) {
    plan.result = result.declare("result");
    plan.leaks |= result.kind == Type::Pointer || (result.kind == Type::Record && !function.isCpp);
    observeResult(api, function, maker.progress.blocks, plan);
  }
  if (const Function* destroyer = destroyerOfResult(function, api)) {
    maker.progress.called.push_back(destroyer);
    plan.cleanup = fmt::format("if (result) {}(result);", destroyer->name);
    builder.assume("result", fmt::format("the result is given to `{}`", destroyer->name));
  }
  plan.leaks |= !plan.ownsBlocks;
  std::optional<Prelude> declared = declarationsOf(maker.progress.called, api, function, plan);
  return {builder.finish(), std::move(declared)};
}

} // namespace breakpath::analyzer
