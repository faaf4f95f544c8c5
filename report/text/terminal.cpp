#include "report/text/terminal.h"

#include "support/text.h"

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::report {
namespace {

/// Keeps the line breaks of a compiler's message.
std::string safeLines(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  std::string shown;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    shown += forTerminal(text.substr(0, end)) + "\n  ";
  return shown + forTerminal(text);
}

} // namespace

bool isTerminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return stream && isatty(fileno(stream)) && !(kind && std::string_view(kind) == "dumb");
}

std::string styled(std::FILE* stream, Style style, std::string_view text) {
  // In the order of Style.
  constexpr std::array codes{"1", "1;31", "1;35", "1;32", "2"};
  const char* noColour = std::getenv("NO_COLOR");
  if (!isTerminal(stream) || (noColour && *noColour)) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<size_t>(style)), text);
}

void write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

void printError(std::string_view cause, std::string_view remedy) {
  write(stderr, fmt::format("breakpath: {} {}\n", styled(stderr, Style::Error, "error:"),
                            safeLines(cause)));
  if (!remedy.empty())
    write(stderr, fmt::format("breakpath: {} {}\n", styled(stderr, Style::Bold, "remedy:"),
                              safeLines(remedy)));
}

std::function<void(const std::string&)> progressPrinter() {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const bool rewrites = isTerminal(stderr);
  const Clock::time_point first = Clock::now() + (rewrites ? 500ms : 2s);
  return [rewrites, next = first, isShown = false](const std::string& text) mutable {
    if (text.empty() && std::exchange(isShown, false)) write(stderr, "\r\x1b[K");
    if (text.empty() || Clock::now() < next) return;
    write(stderr, fmt::format(fmt::runtime(rewrites ? "\r{}\x1b[K" : "breakpath: {}\n"),
                              forTerminal(text)));
    isShown = rewrites;
    if (!rewrites) next = Clock::now() + 5s;
  };
}

void printWarning(const std::string& message) {
  write(stderr, fmt::format("{}breakpath: {} {}\n", isTerminal(stderr) ? "\r\x1b[K" : "",
                            styled(stderr, Style::Warning, "warning:"), safeLines(message)));
}

std::string shownPath(const std::string& path) {
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored) / "";
  return forTerminal(here.size() > 1 && path.starts_with(here) ? path.substr(here.size()) : path);
}

std::string shownLocation(const suite::Location& location) {
  return fmt::format("{}:{}:{}", shownPath(location.file), location.caret.line,
                     location.caret.column);
}

} // namespace breakpath::report
