#include "tests/engine/harness/workspace.h"

#include <llvm/Support/JSON.h>

#include <iomanip>
#include <sstream>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

namespace json = llvm::json;

template <typename Maybe>
auto need(const Maybe& maybe, std::string_view key) {
  if (!maybe) throw Mismatch(fmt::format("report.json lacks `{}`", key));
  return *maybe;
}

std::string text(const json::Value& item, llvm::StringRef key) {
  return need(need(item.getAsObject(), "an object").getString(key), key).str();
}

void readReport(const std::string& contents, const std::string& out, Report& report) {
  llvm::Expected<json::Value> value = json::parse(contents);
  if (!value) throw Mismatch("report.json is malformed: " + llvm::toString(value.takeError()));
  const json::Object object = need(value->getAsObject(), "an object");
  const auto list = [&](llvm::StringRef key) { return need(object.getArray(key), key); };

  report.complete = need(object.getBoolean("complete"), "complete");
  for (const json::Value& gap : list("incomplete_because"))
    report.reasons.insert(text(gap, "reason"));
  for (const json::Value& bug : list("bugs"))
    report.bugs.push_back({text(bug, "kind"), text(bug, "file"),
                           need(bug.getAsObject()->getInteger("line"), "line"),
                           out + "/" + text(bug, "test")});
  for (const auto& [name, count] : need(object.getObject("stats"), "stats"))
    if (const auto number = count.getAsInteger()) report.stats[name.str()] = *number;
  report.stats["unchecked"] = static_cast<int64_t>(list("unchecked").size());
  for (const json::Value& test : list("tests"))
    report.tests.push_back(out + "/" + need(test.getAsString(), "tests").str());
}

} // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words splitWords(const std::string& text) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

std::set<std::string> Report::findings() const {
  std::set<std::string> all;
  for (const Bug& bug : bugs) all.insert(fmt::format("{} {}", bug.line, bug.kind));
  return all;
}

void Workspace::write(const std::filesystem::path& name, std::string_view text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  writeFile(folder_ / name, text);
}

CommandResult Workspace::run(const Words& command) const {
  return runCommand(Words{"env", "BREAKPATH_STORE=" + (folder_ / "store").string(),
                          "XDG_CACHE_HOME=" + (folder_ / "cache").string()} +
                        command,
                    folder_.path());
}

std::string Workspace::must(const Words& command) const {
  CommandResult result = run(command);
  if (result.status != 0)
    throw Mismatch(fmt::format("{} exits with {}:\n{}", command[0], result.status, result.output));
  return std::move(result.output);
}

void Workspace::build(const std::string& compiler, std::string_view source,
                      const Words& flags) const {
  write("program.c", source);
  must(Words{compiler, "-g", "-O0", "-w", "program.c", "-o", "program"} + flags);
}

CommandResult Workspace::breakpath(const Words& arguments) const {
  // A hang of ours is a failure of one test, not of the whole suite.
  return run(Words{"timeout", "--kill-after=5", "150", product()} + arguments);
}

Report Workspace::analyze(const Words& flags, const std::string& out) const {
  const std::filesystem::path file = folder_ / out / "report.json";
  std::filesystem::remove_all(folder_ / out);
  CommandResult result = breakpath(Words{"run", "program", "--out", out} + flags);
  if (!std::filesystem::exists(file))
    throw Mismatch(fmt::format("no report, and exit status {}:\n{}", result.status, result.output));
  Report report{result.status, std::move(result.output)};
  readReport(readFile(file), out, report);
  const int status = !report.bugs.empty() ? 1 : report.complete ? 0 : 3;
  if (report.status != status)
    throw Mismatch(
        fmt::format("exit status {}, not {}:\n{}", report.status, status, report.output));
  return report;
}

std::string Workspace::product() { return BREAKPATH_PROGRAM; }

} // namespace breakpath::testing
