#include "debugger/compile/recompiler.h"

#include "debugger/binary/producer.h"
#include "debugger/compile/safe_flags.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Threading.h>

#include <algorithm>
#include <future>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words commandOf(const CompileJob& job) {
  // Only a unit's first header can be a precompiled one, which may be older than its source.
  Words words{job.compiler.driver, "-w", "-pipe", "-include", "/dev/null"};
  if (job.compiler.family == frontend::Compiler::Clang)
    words.insert(words.end(), {"-Wno-everything", "-fno-crash-diagnostics"});
  else if (!job.isCpp && majorOf(job.compiler.version) >= 14)
    words.emplace_back("-fpermissive");
  std::ranges::move(safeFlags(job.flags, job.directory, job.isCpp), std::back_inserter(words));
  std::ranges::copy(job.ownFlags, std::back_inserter(words));
  const std::string source = job.source;
  const bool looksLikeFlag = source.starts_with('-') || source.starts_with('@');
  words.insert(words.end(),
               {"-x", job.isCpp ? "c++" : "c", looksLikeFlag ? "./" + source : source});
  return words;
}

/// All that the result depends on, but for the contents of headers.
Words identityOf(const CompileJob& job) {
  Words parts = commandOf(job);
  parts.insert(parts.end(), {frontend::stampOf(job.compiler.driver), job.directory});
  std::ranges::move(frontend::compilersVariables(), std::back_inserter(parts));
  return parts;
}

/// The prerequisites of the rule that `-M` writes, in Make's quoting.
std::vector<fs::path> prerequisitesIn(std::string_view rule) {
  rule.remove_prefix(std::min(rule.size(), rule.find(':') + 1));
  Words words(1);
  for (size_t at = 0; at < rule.size(); ++at) {
    const std::string_view two = rule.substr(at, 2);
    if (two == "\\ " || two == "\\#" || two == "$$")
      words.back() += rule[++at];
    else if (two == "\\\n" || llvm::isSpace(rule[at]))
      words.emplace_back();
    else
      words.back() += rule[at];
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "/dev/null"; });
  return {words.begin(), words.end()};
}

bool rejects(llvm::StringRef output, const std::string& flag) {
  return llvm::any_of(llvm::split(output, '\n'), [&](llvm::StringRef line) {
    return line.contains("error: un") && line.contains("'" + flag + "'");
  });
}

} // namespace

CompileJob jobFor(const frontend::SourceUnit& unit, Toolchain compiler) {
  return {std::move(compiler), unit.file, unit.directory, frontend::unwrappedFlags(unit),
          unit.isCpp};
}

void addLinkInput(Words& words, const fs::path& file) {
  const fs::path path = fs::absolute(file);
  words.insert(words.end(), {path, "-Xlinker", "-rpath=" + path.parent_path().string()});
}

std::string firstErrorIn(std::string_view output) {
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    for (const char* sign : {"undefined reference", "multiple definition", "relocation "})
      if (line.contains(sign)) return line.substr(line.find(sign)).str();
    if (line.contains("rror: ")) return line.split("rror: ").second.str();
  }
  return std::string(output.substr(0, output.find('\n')));
}

Recompiler::Recompiler(Options options) : options_(std::move(options)), cache_(options_.cache) {
  if (options_.jobs == 0) options_.jobs = llvm::hardware_concurrency().compute_thread_count();
}

CommandResult Recompiler::run(const Words& words, const fs::path& directory) const {
  if (isStopped()) return {1, "error: there was no time left"};
  try {
    CommandResult result =
        runCommand(words, directory,
                   {{"LC_ALL=C", "TMPDIR=" + scratch_.path().string()}, options_.shouldStop});
    if (result.status != 0 && isStopped()) result.output = "error: there was no time left";
    return result;
  } catch (const UserError& error) {
    return {1, std::string("error: ") + error.what()};
  }
}

CommandResult Recompiler::runCompiler(const CompileJob& job, const Words& action) const {
  Words words = commandOf(job);
  words.insert(words.end(), action.begin(), action.end());
  for (;;) {
    CommandResult result = run(words, job.directory);
    const auto isRejected = [&](const std::string& word) {
      return word.starts_with('-') && rejects(result.output, word);
    };
    if (result.status == 0 || std::erase_if(words, isRejected) == 0) return result;
  }
}

Compiled Recompiler::compile(const CompileJob& job) {
  const ObjectCache::Key key{identityOf(job), job.directory, job.source,
                             includeFolders(job.flags, job.directory)};
  if (std::optional<Compiled> cached = cache_.find(key)) return std::move(*cached);

  const std::string stem = scratch_ / std::to_string(compilations_++);
  const auto start = fs::file_time_type::clock::now();
  const CommandResult result =
      runCompiler(job, {"-g", "-c", "-o", stem + ".o", "-MD", "-MT", "o", "-MF", stem + ".d"});
  if (result.status != 0)
    return {.errors = result.output.empty() ? "error: the compiler failed" : result.output};
  Compiled compiled{readFile(stem + ".o"), prerequisitesIn(readFile(stem + ".d"))};
  fs::remove(stem + ".o");
  fs::remove(stem + ".d");
  cache_.store(key, compiled, start);
  return compiled;
}

std::vector<fs::path> Recompiler::filesReadBy(const CompileJob& job) {
  // An `#error` fails the run, and then the compilers remove a file that they were to write.
  const std::string output = runCompiler(job, {"-M", "-MG", "-MT", "breakpath-rule"}).output;
  const size_t rule = output.find("breakpath-rule:");
  if (rule == std::string::npos) return {job.directory / job.source};
  size_t end = rule;
  while ((end = output.find('\n', end + 1)) != std::string::npos && output[end - 1] == '\\')
    continue;
  std::vector<fs::path> files = prerequisitesIn(output.substr(rule, end - rule));
  for (fs::path& file : files)
    if (isPresent(job.directory / file)) file = job.directory / file;
  return files;
}

void Recompiler::forEach(const std::string& activity, size_t count,
                         const std::function<void(size_t)>& work) const {
  std::mutex showing;
  size_t done = 0;
  std::atomic<size_t> next = 0;
  const auto takeWork = [&] {
    for (size_t index = next++; index < count; index = next++) {
      work(index);
      const std::lock_guard lock(showing);
      if (options_.showProgress)
        options_.showProgress(++done < count ? fmt::format("{}: {} of {}", activity, done, count)
                                             : "");
    }
  };
  if (options_.showProgress && count > 0)
    options_.showProgress(fmt::format("{}: 0 of {}", activity, count));
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<size_t>(count, options_.jobs))
    others.push_back(std::async(std::launch::async, takeWork));
  takeWork();
  for (std::future<void>& other : others) other.get();
}

} // namespace breakpath::debugger
