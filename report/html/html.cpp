// One page that needs nothing else. The user's text is in it only as JSON, which the scripts put
// into text nodes, and its policy lets no other script run and nothing be fetched.
#include "report/formats.h"
#include "report/html/page_data.h"
#include "report_page.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

std::string hashOf(std::string_view text) {
  return llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)));
}

/// These characters occur only within strings, where the escapes mean the same.
std::string withoutMarkup(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char c : json)
    if (c == '<' || c == '>' || c == '&')
      text += fmt::format("\\u{:04x}", c + 0);
    else
      text += c;
  return text;
}

} // namespace

std::string escapeMarkup(std::string_view text) {
  std::string escaped;
  for (const char c : forTerminal(text)) switch (c) {
    case '<': escaped += "&lt;"; break;
    case '>': escaped += "&gt;"; break;
    case '&': escaped += "&amp;"; break;
    case '"': escaped += "&quot;"; break;
    default: escaped += c;
    }
  return escaped;
}

std::string formatHtml(const LoadedSuite& loaded) {
  const PageData data = pageDataOf(loaded);
  const std::string text = formatText(loaded, nullptr);
  std::string fallback;
  for (const std::string_view line : suite::fieldsOf(text, '\n'))
    fallback += escapeMarkup(line) + '\n';
  return fmt::format("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'sha256-{}'; script-src 'sha256-{}'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>breakpath report</title>\n<style>{}</style>\n</head>\n<body>\n"
                     "<noscript><pre>{}</pre></noscript>\n"
                     "<script type=\"application/json\" id=\"report-data\">{}</script>\n"
                     "<script type=\"application/json\" id=\"tree-data\">{}</script>\n"
                     "<script>{}</script>\n</body>\n</html>\n",
                     hashOf(pageStyle), hashOf(pageScript), pageStyle, fallback,
                     withoutMarkup(data.report), withoutMarkup(data.tree), pageScript);
}

} // namespace breakpath::report
