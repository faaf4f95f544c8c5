#include "frontend/format.h"

#include <clang/AST/FormatString.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/TargetOptions.h>

namespace breakpath::frontend {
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
  return amount.usesDotPrefix() ? PrintDirective::Amount{0} : PrintDirective::Amount{};
}

template <typename Directive>
struct Collector : format::FormatStringHandler {
  Directive& add(const char* start, unsigned length) {
    directives.push_back({std::string(textStart, start), start[length - 1]});
    textStart = start + length;
    return directives.back();
  }

  std::vector<Directive> directives;
  const char* textStart = nullptr;
};

struct PrintCollector : Collector<PrintDirective> {
  bool HandlePrintfSpecifier(const clang::analyze_printf::PrintfSpecifier& specifier,
                             const char* start, unsigned length,
                             const clang::TargetInfo&) override {
    PrintDirective& directive = add(start, length);
    if (specifier.consumesDataArgument()) directive.argument = specifier.getArgIndex();
    directive.bits = bitsOf(specifier.getLengthModifier());
    directive.isLongDouble =
        specifier.getLengthModifier().getKind() == format::LengthModifier::AsLongDouble;
    directive.width = amountOf(specifier.getFieldWidth());
    directive.precision = amountOf(specifier.getPrecision());
    directive.leftJustified = specifier.isLeftJustified().isSet();
    directive.plusSign = specifier.hasPlusPrefix().isSet();
    directive.spaceSign = specifier.hasSpacePrefix().isSet();
    directive.alternative = specifier.hasAlternativeForm().isSet();
    directive.zeroPadded = specifier.hasLeadingZeros().isSet();
    directive.groupsThousands = specifier.hasThousandsGrouping().isSet();
    return true;
  }
  bool HandleInvalidPrintfConversionSpecifier(const clang::analyze_printf::PrintfSpecifier&,
                                              const char*, unsigned) override {
    return false;
  }
};

/// `list` is what stands between the brackets. A `-` makes a range only between bytes in order.
std::bitset<256> setOf(std::string_view list) {
  const bool isInverted = list.starts_with('^');
  list.remove_prefix(isInverted);
  const auto at = [&](size_t index) { return static_cast<uint8_t>(list[index]); };
  std::bitset<256> set;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '-' && i > 0 && i + 1 < list.size() && at(i - 1) <= at(i + 1))
      for (unsigned byte = at(i - 1); byte < at(i + 1); ++byte) set.set(byte);
    else
      set.set(at(i));
  }
  return isInverted ? ~set : set;
}

struct ScanCollector : Collector<ScanDirective> {
  bool HandleScanfSpecifier(const clang::analyze_scanf::ScanfSpecifier& specifier,
                            const char* start, unsigned length) override {
    const bool isSet =
        specifier.getConversionSpecifier().getKind() == format::ConversionSpecifier::ScanListArg;
    // Clang does not count the closing bracket.
    ScanDirective& directive = add(start, length + isSet);
    if (specifier.consumesDataArgument()) directive.argument = specifier.getArgIndex();
    directive.bits = bitsOf(specifier.getLengthModifier());
    directive.isLongDouble =
        specifier.getLengthModifier().getKind() == format::LengthModifier::AsLongDouble;
    directive.width = amountOf(specifier.getFieldWidth()).constant;
    if (directive.width == 0U) directive.width.reset();
    if (isSet) {
      const std::string_view text(start, length);
      directive.conversion = '[';
      directive.set = setOf(text.substr(text.find('[') + 1));
    }
    return true;
  }
  bool HandleInvalidScanfConversionSpecifier(const clang::analyze_scanf::ScanfSpecifier&,
                                             const char*, unsigned) override {
    return false;
  }
};

template <typename Collector, typename Parser>
auto parse(std::string_view format, Parser parser)
    -> std::optional<decltype(Collector::directives)> {
  clang::IgnoringDiagConsumer silence;
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                       &silence, false);
  auto options = std::make_shared<clang::TargetOptions>();
  options->Triple = "x86_64-pc-linux-gnu";
  const llvm::IntrusiveRefCntPtr<clang::TargetInfo> target =
      clang::TargetInfo::CreateTargetInfo(diagnostics, options);
  const char* end = format.data() + format.size();
  Collector collector;
  collector.textStart = format.data();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the end too.
  if (parser(collector, format.data(), end, clang::LangOptions(), *target)) return std::nullopt;
  collector.directives.push_back({std::string(collector.textStart, end)});
  return std::move(collector.directives);
}

} // namespace

const std::optional<std::vector<ScanDirective>>& FormatParser::scan(const std::string& text) {
  if (!scans_.contains(text)) scans_[text] = parse<ScanCollector>(text, format::ParseScanfString);
  return scans_[text];
}

const std::optional<std::vector<PrintDirective>>& FormatParser::print(const std::string& text) {
  if (!prints_.contains(text))
    prints_[text] = parse<PrintCollector>(
        text, [](auto&&... arguments) { return format::ParsePrintfString(arguments..., false); });
  return prints_[text];
}

} // namespace breakpath::frontend
