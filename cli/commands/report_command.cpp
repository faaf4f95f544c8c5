#include "cli/commands/commands.h"
#include "report/formats.h"
#include "suite/files/layout.h"
#include "support/error.h"
#include "support/files.h"
#include "support/size.h"
#include "support/text.h"

#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::cli {
namespace {

namespace fs = std::filesystem;

void refuseToOverwriteSuite(const report::ReportOptions& options) {
  std::error_code ignored;
  const fs::path within = fs::weakly_canonical(fs::absolute(options.out), ignored)
                              .lexically_relative(fs::weakly_canonical(options.suite, ignored));
  if (within.empty()) return;
  using namespace suite::layout;
  constexpr std::array ownNames{reportName, testsName, recordsName, driverName, functionListName};
  if (std::ranges::count(ownNames, within.begin()->string()) > 0)
    throw UserError(fmt::format("{} is part of the suite", options.out.string()),
                    "name another place with --out");
}

std::string formatDocument(const report::LoadedSuite& loaded, const report::ReportOptions& options,
                           std::FILE* stream) {
  switch (options.format) {
  case report::ReportFormat::C:
  case report::ReportFormat::GoogleTest: return report::formatTestSource(loaded, options);
  case report::ReportFormat::Html: return report::formatHtml(loaded);
  case report::ReportFormat::Sarif: return report::formatSarif(loaded);
  case report::ReportFormat::Lcov: {
    // Tracefiles add up when they are joined.
    std::string text = loaded.parts.empty() ? report::formatLcov(loaded) : "";
    for (const auto& [folder, part] : loaded.parts) text += report::formatLcov(part);
    return text;
  }
  default: return report::formatText(loaded, stream);
  }
}

void writeDocument(const report::ReportOptions& options) {
  const bool isPrinted = options.out.empty() || options.out == "-";
  const bool isPage = options.format == report::ReportFormat::Html;
  if (isPrinted && isPage && isatty(STDOUT_FILENO))
    throw UserError("a page is not for the terminal", "name a file, as in --out report.html");
  const bool isSource = options.format >= report::ReportFormat::C;
  const report::LoadedSuite loaded(options, isPage || isSource ? suite::Extent::AllTests
                                                               : suite::Extent::TestsOfBugs);
  const std::string text = formatDocument(loaded, options, isPrinted ? stdout : nullptr);
  if (!isSource) loaded.warnOfLostSources();
  if (!isPrinted) return replaceFile(options.out, text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw UserError(fmt::format("cannot write the report: {}", std::strerror(errno)), "");
}

void writeFolder(const report::LoadedSuite& loaded, const report::ReportOptions& options,
                 const fs::path& folder) {
  // The input of each function has a form of its own.
  if (!loaded.parts.empty() && !loaded.isOneBug) {
    for (const auto& [name, part] : loaded.parts) writeFolder(part, options, folder / name);
    return;
  }
  makeOutFolder(folder);
  std::error_code ignored;
  std::set<std::string> others;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    others.insert(entry.path().filename());
  const auto exportTests = options.format == report::ReportFormat::Ktest ? report::exportKtests
                           : options.format == report::ReportFormat::Raw ? report::exportRaw
                                                                         : report::exportTestComp;
  const size_t count = exportTests(loaded, [&](const std::string& name, const std::string& bytes) {
    replaceFile(folder / name, bytes);
    others.erase(name);
  });
  fmt::print("{} in {}{}\n", counted(count, "test"), forTerminal(folder.string()),
             others.empty()
                 ? ""
                 : fmt::format(", beside {} from before", counted(others.size(), "other file")));
}

} // namespace

void makeOutFolder(const fs::path& folder) {
  if (std::error_code error; fs::create_directories(folder, error), error)
    throw UserError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()),
                    "name another with --out");
}

int reportCommand(const report::ReportOptions& options) {
  if (!options.out.empty()) refuseToOverwriteSuite(options);
  if (options.format >= report::ReportFormat::Ktest)
    writeFolder({options, suite::Extent::AllTests}, options,
                options.out.empty()
                    ? options.suite / report::reportFormats[static_cast<size_t>(options.format)]
                    : options.out);
  else
    writeDocument(options);
  return clean;
}

} // namespace breakpath::cli
