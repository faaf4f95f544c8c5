// The input is any one file of a suite but a test. Records get good checksums, or the fuzzer would
// never get past those.
#include "suite/files/progress.h"
#include "suite/files/records.h"
#include "suite/files/report.h"
#include "tests/fuzz/fuzzer.h"

using namespace breakpath::suite;
using namespace breakpath::testing;

namespace {

std::string withGoodChecksums(std::string_view text) {
  std::string mended;
  for (const std::string_view line : fieldsOf(text, '\n')) {
    const std::string record(line.substr(0, line.rfind(' ')));
    mended += mended.empty() ? std::string(line) : record + ' ' + shortHash(record).substr(0, 8);
    mended += '\n';
  }
  return mended;
}

void readRecords(const RecordFile& file, std::string_view text) {
  auto suite = unlessRefused([&] {
    Suite read;
    file.parse(withGoodChecksums(text), "records", read, [](const std::string&) {});
    return read;
  });
  if (!suite) return;
  const std::string written = file.format(*suite);
  Suite again;
  file.parse(written, "records", again, [](const std::string&) { require(false); });
  require(file.format(again) == written);
  suite->absorb(std::move(again));
  suite->reportData.coverage.reach();
  for (const auto& [test, order] : suite->reportData.orders)
    suite->reportData.nondetCallsOf(test, {});
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = textOf(data, size);
  if (const auto report = unlessRefused([&] { return parseReport(text, "report"); }))
    parseReport(formatReport(*report, report->options), "report");
  if (const auto progress = unlessRefused([&] { return parseProgress(text, "progress"); }))
    parseProgress(formatProgress(*progress), "progress");
  for (const RecordFile& file : recordFiles)
    if (text.starts_with("breakpath " + std::string(file.name))) readRecords(file, text);
  return 0;
}
