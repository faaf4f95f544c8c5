#include "taint/format.h"

#include <clang/AST/FormatString.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/TargetOptions.h>

namespace breakpath::taint {
namespace {

namespace format = clang::analyze_format_string;

unsigned bitsOf(const format::LengthModifier& modifier) {
  switch (modifier.getKind()) {
  case format::LengthModifier::None: return 32;
  case format::LengthModifier::AsChar: return 8;
  case format::LengthModifier::AsShort: return 16;
  default: return 64;
  }
}

PrintDirective::Amount amountOf(const format::OptionalAmount& amount) {
  if (amount.getHowSpecified() == format::OptionalAmount::Constant)
    return {amount.getConstantAmount()};
  if (amount.hasDataArgument()) return {std::nullopt, amount.getArgIndex()};
  return {};
}

class PrintCollector : public format::FormatStringHandler {
public:
  explicit PrintCollector(const char* start) : textStart(start) {}

  bool HandlePrintfSpecifier(const clang::analyze_printf::PrintfSpecifier& specifier,
                             const char* start, unsigned length,
                             const clang::TargetInfo&) override {
    PrintDirective& directive = directives.emplace_back();
    directive.textBefore.assign(textStart, start);
    directive.conversion = start[length - 1];
    if (specifier.consumesDataArgument()) directive.argument = specifier.getArgIndex();
    directive.bits = bitsOf(specifier.getLengthModifier());
    directive.width = amountOf(specifier.getFieldWidth());
    directive.precision = amountOf(specifier.getPrecision());
    directive.leftJustified = specifier.isLeftJustified().isSet();
    directive.plusSign = specifier.hasPlusPrefix().isSet();
    directive.spaceSign = specifier.hasSpacePrefix().isSet();
    directive.alternative = specifier.hasAlternativeForm().isSet();
    directive.zeroPadded = specifier.hasLeadingZeros().isSet();
    directive.groupsThousands = specifier.hasThousandsGrouping().isSet();
    textStart = start + length;
    return true;
  }
  bool HandleInvalidPrintfConversionSpecifier(const clang::analyze_printf::PrintfSpecifier&,
                                              const char*, unsigned) override {
    return false;
  }

  std::vector<PrintDirective> directives;
  const char* textStart;
};

} // namespace

std::optional<std::vector<PrintDirective>> parsePrintFormat(std::string_view format) {
  clang::IgnoringDiagConsumer silence;
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                       &silence, false);
  auto options = std::make_shared<clang::TargetOptions>();
  options->Triple = "x86_64-pc-linux-gnu";
  const llvm::IntrusiveRefCntPtr<clang::TargetInfo> target =
      clang::TargetInfo::CreateTargetInfo(diagnostics, options);
  const char* end = format.data() + format.size();
  PrintCollector collector(format.data());
  if (format::ParsePrintfString(collector, format.data(), end, {}, *target, false))
    return std::nullopt;
  collector.directives.push_back({std::string(collector.textStart, end)});
  return std::move(collector.directives);
}

} // namespace breakpath::taint
