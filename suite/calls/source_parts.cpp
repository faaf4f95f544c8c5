#include "suite/calls/source_parts.h"

#include "suite/encoding/lines.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

std::string blockHelper(const CallPlan& plan, Host host) {
  if (host == Host::Analysis || (!plan.ownsBlocks && host != Host::Test))
    return "static void *arg_block(size_t size) { return calloc(1, size); }\n";
  const bool isExact = host != Host::Harness;
  // One file may have tests of both kinds.
  const bool mayGiveAway = !plan.ownsBlocks;
  return fmt::format(
      R"(static void *arg_blocks[{}];
static size_t arg_block_count;
{}
/* Zeros, in a block of exactly this size.{} */
static void *arg_block(size_t size) {{
{}  return {};
}}

static void arg_free_all(void) {{
  while (arg_block_count > 0) free(arg_blocks[--arg_block_count]);
{}}}
)",
      plan.steps.size() + 1, mayGiveAway ? "static int arg_given_away;\n" : "",
      isExact ? " A sanitizer would let one byte of an empty block pass." : "",
      mayGiveAway ? "  if (arg_given_away) return calloc(1, size);\n" : "",
      isExact ? "(char *)(arg_blocks[arg_block_count++] = calloc(1, size + !size)) + !size"
              : "arg_blocks[arg_block_count++] = calloc(1, size)",
      mayGiveAway ? "  arg_given_away = 0;\n" : "");
}

constexpr const char* copyHelper = R"(static void *arg_copy(const void *bytes, size_t size) {
  return memcpy(arg_block(size), bytes, size);
}
)";

constexpr const char* stringHelper = R"(static char *arg_string(const void *bytes, size_t length) {
  return (char *)memcpy(arg_block(length + 1), bytes, length);
}
)";

constexpr const char* temporaryFile = R"(  FILE *file = tmpfile();
  if (!file || fwrite(bytes, 1, size, file) != size) abort();
  rewind(file);
)";

std::string streamHelper(Host host) {
  const std::string head =
      "static FILE *arg_stream(const char *name, const void *bytes, size_t size) {\n";
  if (host == Host::Test) return head + temporaryFile + "  (void)name;\n  return file;\n}\n";
  if (host != Host::Harness) return head + "  return fopen(name, \"rb\");\n}\n";
  return "/* To breakpath, a file that is missing is input. */\n" + head +
         "  FILE *file = fopen(name, \"rb\");\n"
         "  return file ? file : fmemopen((void *)bytes, size, \"r\");\n}\n";
}

std::string standardInputHelper(const CallPlan& plan, Host host) {
  const std::string head = "static void arg_stdin(const void *bytes, size_t size) {\n";
  if (host != Host::Harness && host != Host::Test)
    return head + fmt::format("  lseek(0, {}, SEEK_SET);\n}}\n", plan.headSize());
  return head + temporaryFile + "  dup2(fileno(file), 0);\n  fclose(file);\n  rewind(stdin);\n}\n";
}

std::string outputHelper(Host host) {
  return fmt::format("static FILE *arg_output(void) {{ return {}; }}\n",
                     host == Host::Test || host == Host::Observer ? "tmpfile()" : "stdout");
}

constexpr const char* writtenHelper = R"(static const char *arg_written(FILE *file) {
  static char text[4096];
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  return text;
}
)";

/// A header, and the names that call for it.
constexpr std::pair<std::string_view, std::string_view> standardHeaders[] = {
    {"<errno.h>", "errno"},
    {"<malloc.h>", "mallopt"},
    {"<math.h>", "NAN INFINITY isnan"},
    {"<stdint.h>", "uint8_t uint16_t uint32_t uint64_t int8_t int16_t int32_t int64_t"},
    {"<stdio.h>", "FILE fprintf dprintf"},
    {"<stdlib.h>", "calloc malloc free exit size_t NULL"},
    {"<string.h>", "memcpy memchr memcmp memset strcmp strlen"},
    {"<sys/wait.h>", "waitpid"},
    {"<unistd.h>", "lseek dup2 fork alarm"},
    {"<sstream>", "istringstream ostringstream"},
    {"<string>", "std"},
    {"<utility>", "std"},
};

} // namespace

bool mentions(std::string_view text, std::string_view name) {
  const auto isInName = [&](size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string_view::npos; ++at)
    if (!isInName(at - 1) && !isInName(at + name.size())) return true;
  return false;
}

std::string helpersFor(const CallPlan& plan, Host host, std::string_view code) {
  // Each comes before those that it calls.
  const std::pair<const char*, std::string> helpers[] = {
      {"arg_written", writtenHelper},        {"arg_output", outputHelper(host)},
      {"arg_stream", streamHelper(host)},    {"arg_stdin", standardInputHelper(plan, host)},
      {"arg_string", stringHelper},          {"arg_copy", copyHelper},
      {"arg_block", blockHelper(plan, host)}};
  std::string text;
  for (const auto& [name, definition] : helpers)
    if (mentions(code, name) || mentions(text, name)) text.insert(0, definition + '\n');
  return text;
}

std::string preludeFor(const CallPlan& plan, const Prelude& prelude, bool isCpp,
                       const SpellInclude& spell, std::string_view code) {
  std::string declarations;
  for (const std::string& each : prelude.declarations) declarations += each + '\n';
  const std::string all = declarations + std::string(code);
  std::string own, standard;
  for (const Prelude::Include& each : prelude.includes) own += "#include " + spell(each) + '\n';
  if (!isCpp && (mentions(all, "bool") || mentions(all, "true") || mentions(all, "false")))
    standard = "#include <stdbool.h>\n";
  for (const auto& [header, names] : standardHeaders)
    if (own.find(header) == std::string::npos && (isCpp || header.ends_with(".h>")) &&
        std::ranges::any_of(fieldsOf(names, ' '), [&](auto name) { return mentions(all, name); }))
      standard += fmt::format("#include {}\n", header);

  if (prelude.hidesMain)
    own = "#pragma GCC diagnostic ignored \"-Wreturn-type\"\n#define main original_main\n" + own +
          "#undef main\n";
  if (!declarations.empty()) own += (own.empty() ? "" : "\n") + declarations;
  if (isCpp && !plan.isCpp) own = "extern \"C\" {\n" + own + "}\n";
  const std::string features =
      mentions(code, "fmemopen") || mentions(code, "fileno") || mentions(code, "dprintf")
          ? "#ifndef _DEFAULT_SOURCE\n#define _DEFAULT_SOURCE\n#endif\n"
          : "";
  // A source may choose features of the C library, and a header may rely on its types.
  const bool comesFirst = prelude.isSource && isCpp == plan.isCpp;
  return features + (comesFirst ? own + '\n' + standard : standard + '\n' + own) + '\n';
}

std::string indented(std::string_view text) {
  std::string result;
  for (const std::string_view line : fieldsOf(text, '\n'))
    if (!line.empty()) result += fmt::format("  {}\n", line);
  return result;
}

std::string commentOf(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    std::string safe = forTerminal(line);
    for (const std::string_view pair : {"*/", "/*", "??"})
      for (size_t at = 0; (at = safe.find(pair)) != std::string::npos;) safe.insert(at + 1, " ");
    text += (text.empty() ? "/* " : safe.empty() ? "\n" : "\n   ") + safe;
  }
  return text + " */\n";
}

} // namespace breakpath::suite
