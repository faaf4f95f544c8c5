#include "tests/engine/harness/annotated_program.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

const std::set<std::string> directiveNames{"run",  "expect", "expect-again",   "link",
                                           "file", "only",   "sanitizers-miss"};

/// Where a `//` comment starts, outside of string and character literals.
size_t commentStart(const std::string& line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (quote && line[i] == '\\')
      ++i;
    else if (quote)
      quote = line[i] == quote ? '\0' : quote;
    else if (line[i] == '"' || line[i] == '\'')
      quote = line[i];
    else if (line.compare(i, 2, "//") == 0)
      return i;
  }
  return line.size();
}

std::string listed(const std::set<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return "[" + text + "]";
}

bool holds(const std::string& wish, const Report& report) {
  if (wish == "complete" || wish == "incomplete") return report.complete == (wish == "complete");
  const size_t sign = wish.find_first_of("<>=");
  if (sign == std::string::npos) throw Mismatch("cannot read the expectation " + wish);
  const std::string name = wish.substr(0, sign);
  const std::string value = wish.substr(wish.find('=') + 1);
  if (name == "reason") return report.reasons.contains(value);
  if (!report.stats.contains(name)) throw Mismatch("report.json has no count of " + name);
  const int64_t excess = report.stats.at(name) - std::stoll(value);
  return wish[sign] == '<' ? excess <= 0 : wish[sign] == '>' ? excess >= 0 : excess == 0;
}

class Trial {
public:
  Trial(const AnnotatedProgram& program, std::string compiler)
      : program_(program), compiler_(std::move(compiler)) {}

  std::string run() const {
    for (const auto& file : program_.files) here_.write(file.name, file.code);
    build(compiler_, "program", {});
    const Report report = analyze({}, program_.words("expect"));
    replayFindings(report);
    if (const Words again = program_.words("expect-again"); !again.empty()) analyze({}, again);
    compareStops(report);
    return fmt::format("{} paths, {} stops", report.stats.at("paths"), report.stats.at("stops"));
  }

private:
  void build(const std::string& compiler, const std::string& name, const Words& flags) const {
    const std::string driver = !program_.isCpp()   ? compiler
                               : compiler == "gcc" ? "g++"
                                                   : "clang++-19";
    const Words command = Words{driver, "-g", "-O0", "-w"} + flags;
    Words link = command + Words{"-o", name, program_.files[0].name};
    for (size_t i = 1; i < program_.files.size(); ++i) {
      const auto& file = program_.files[i];
      if (!file.name.ends_with(".c") && !file.name.ends_with(".cpp")) continue;
      link.push_back(file.name + ".o");
      here_.must(command + file.flags + Words{"-c", file.name, "-o", link.back()});
    }
    here_.must(link + program_.words("link"));
  }

  Report analyze(const Words& mode, const Words& wishes) const {
    Report report = here_.analyze(Words{"--max-time", "30"} + mode + program_.words("run"));
    const auto fail = [&](const std::string& what) {
      std::string how = "run";
      for (const std::string& word : mode) how += " " + word;
      for (const auto& [name, count] : report.stats)
        report.output += fmt::format("{}={} ", name, count);
      throw Mismatch(fmt::format("{}: {}\n{}", how, what, report.output));
    };
    if (report.findings() != program_.findings)
      fail(fmt::format("found {}, not {}", listed(report.findings()), listed(program_.findings)));
    for (const std::string& wish : wishes + Words{"divergences=0"})
      if (!holds(wish, report)) fail("expected " + wish);
    return report;
  }

  void replayFindings(const Report& report) const {
    if (program_.directives.contains("sanitizers-miss") ||
        program_.missedBySanitizers == program_.findings)
      return;
    build("clang-19", "sanitized",
          {"-fsanitize=address,bounds,integer-divide-by-zero" + furtherSanitizers(),
           "-fno-sanitize-recover=all", "-fuse-ld=lld-19"});
    for (const Report::Bug& bug : report.bugs) {
      if (program_.missedBySanitizers.contains(fmt::format("{} {}", bug.line, bug.kind))) continue;
      // Symbolizing a stack takes longer than the analysis.
      const CommandResult result =
          here_.run({"ASAN_OPTIONS=symbolize=0", "UBSAN_OPTIONS=symbolize=0", Workspace::product(),
                     "replay", bug.test, "sanitized"});
      if (result.status != 1 ||
          !(contains(result.output, "sanitizer report") || contains(result.output, "killed by")))
        throw Mismatch(fmt::format("the input for line {} does not fail under sanitizers:\n{}{}",
                                   bug.line, readFile(here_ / bug.test), result.output));
    }
  }

  std::string furtherSanitizers() const {
    std::string names;
    for (const std::string& finding : program_.findings) {
      if (finding.ends_with(" signed-overflow")) names += ",signed-integer-overflow";
      if (finding.ends_with(" shift")) names += ",shift";
    }
    return names;
  }

  /// Working ahead of the process must change nothing but the number of stops.
  void compareStops(const Report& first) const {
    const Words flags = program_.words("run");
    const Words level =
        std::ranges::count(flags, "--coverage") ? Words{} : Words{"--coverage", "path"};
    const Words verdict{first.complete ? "complete" : "incomplete"};
    const Report region = analyze(level + Words{"--stops", "region", "--verify"}, verdict);
    // Where a limit cuts the exploration depends on the effort so far, which stops are part of.
    // When a proof is tried depends on it too, and `--verify` adds to it where paths merge.
    const Report& peer = level.empty() ? first : region;
    const Words samePaths = peer.reasons.contains("limit")
                                ? Words{}
                                : Words{fmt::format("paths={}", peer.stats.at("paths"))};
    analyze(level + Words{"--stops", "every"}, verdict + samePaths);
  }

  const AnnotatedProgram& program_;
  std::string compiler_;
  Workspace here_;
};

} // namespace

AnnotatedProgram::AnnotatedProgram(const std::string& text, const std::string& extension)
    : files{{"program" + extension}} {
  std::istringstream lines(text);
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const size_t start = commentStart(line);
    const std::string comment = line.substr(std::min(start + 2, line.size()));
    const Words words = splitWords(comment);
    files.back().code += line.substr(0, start) + "\n";
    if (words.size() < 2 || !words[0].ends_with(':')) continue;
    const std::string key = words[0].substr(0, words[0].size() - 1);
    if (key == "BUG") {
      for (size_t i = 1; i < words.size() && words[i] != "sanitizers-miss:"; ++i) {
        const std::string finding = fmt::format("{} {}", number, words[i]);
        findings.insert(finding);
        if (contains(comment, "sanitizers-miss:")) missedBySanitizers.insert(finding);
      }
    } else if (start == 0 && directiveNames.contains(key)) {
      directives.emplace(key, comment.substr(comment.find(':') + 1));
      if (key == "file")
        files.push_back({words[1], {words.begin() + 2, words.end()}, std::string(number, '\n')});
    }
  }
  if (!directives.contains("expect")) throw Mismatch("the program has no `// expect:` line");
}

Words AnnotatedProgram::words(const std::string& key) const {
  Words all;
  for (auto [each, end] = directives.equal_range(key); each != end; ++each)
    all = all + splitWords(each->second);
  return all;
}

std::string check(const AnnotatedProgram& program, const std::string& compiler) {
  return Trial(program, compiler).run();
}

} // namespace breakpath::testing
