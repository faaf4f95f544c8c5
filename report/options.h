// `breakpath report`: a suite in the forms that people and other tools read. Nothing is run.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::report {

enum class ReportFormat : uint8_t { Text, Html, Sarif, Lcov, C, GoogleTest, Ktest, TestComp, Raw };
inline constexpr std::array<std::string_view, 9> reportFormats{
    "text", "html", "sarif", "lcov", "c", "gtest", "ktest", "testcomp", "raw"};

struct ReportOptions {
  std::filesystem::path suite;
  ReportFormat format = ReportFormat::Text;
  std::filesystem::path out;
  /// From 1: only this finding, and its test.
  uint64_t bug = 0;
  std::filesystem::path sourceRoot = ".";
  std::vector<std::pair<std::string, std::string>> sourceMap;
};

} // namespace breakpath::report
