#include "cli/step/line_editor.h"

#include "support/text.h"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <histedit.h>

namespace breakpath::cli {
namespace {

constexpr int linesRemembered = 1000;
constexpr size_t mostChoicesShown = 100, lineWidth = 80;

/// Empty if the user has no home.
std::filesystem::path historyFile() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state && *state) return std::filesystem::path(state) / "breakpath/history";
  return home && *home ? std::filesystem::path(home) / ".local/state/breakpath/history" : "";
}

/// libedit needs the user's character set. The rest of breakpath must not depend on it.
class UsersCharacters {
public:
  UsersCharacters() : own_(newlocale(LC_CTYPE_MASK, "", nullptr)), former_(uselocale(own_)) {}
  ~UsersCharacters() {
    uselocale(former_);
    if (own_) freelocale(own_);
  }

private:
  locale_t own_;
  locale_t former_;
};

void printChoices(const std::vector<std::string>& choices) {
  std::string text = "\n";
  size_t lineStart = text.size();
  for (size_t i = 0; i < std::min(choices.size(), mostChoicesShown); ++i) {
    if (text.size() - lineStart + choices[i].size() > lineWidth) lineStart = (text += '\n').size();
    text += choices[i] + "  ";
  }
  std::puts((text + (choices.size() > mostChoicesShown ? "..." : "")).c_str());
}

} // namespace

struct LineEditor::Editing {
  static Editing& of(EditLine* line) {
    void* self = nullptr;
    el_get(line, EL_CLIENTDATA, &self);
    return *static_cast<Editing*>(self);
  }
  static char* promptOf(EditLine* line) { return of(line).prompt.data(); }

  static unsigned char complete(EditLine* line, int) {
    const LineInfo& info = *el_line(line);
    const std::string typed(info.buffer, info.cursor);
    auto [start, choices] = of(line).completer(typed);
    std::erase_if(choices, [](const std::string& choice) { return forTerminal(choice) != choice; });
    if (choices.empty()) return CC_ERROR;
    // They are sorted, so the first and the last differ soonest.
    std::string common(choices.front().begin(),
                       std::ranges::mismatch(choices.front(), choices.back()).in1);
    if (choices.size() == 1 && start == 0) common += ' ';
    if (common.size() > typed.size() - start) {
      el_insertstr(line, common.c_str() + (typed.size() - start));
      return CC_REFRESH;
    }
    if (choices.size() > 1) printChoices(choices);
    return CC_REDISPLAY;
  }

  std::string prompt;
  Completer completer;
  std::filesystem::path file = historyFile();
  EditLine* line = nullptr;
  History* past = nullptr;
  HistEvent event{};
};

LineEditor::LineEditor(std::string prompt, Completer completer)
    : editing_(std::make_unique<Editing>(std::move(prompt), std::move(completer))) {
  const UsersCharacters characters;
  Editing& self = *editing_;
  self.past = history_init();
  history(self.past, &self.event, H_SETSIZE, linesRemembered);
  history(self.past, &self.event, H_SETUNIQUE, 1);
  history(self.past, &self.event, H_LOAD, self.file.c_str());
  self.line = el_init("breakpath", stdin, stdout, stderr);
  el_set(self.line, EL_CLIENTDATA, &self);
  el_set(self.line, EL_PROMPT, &Editing::promptOf);
  el_set(self.line, EL_EDITOR, "emacs");
  el_set(self.line, EL_SIGNAL, 1);
  el_set(self.line, EL_HIST, history, self.past);
  el_set(self.line, EL_ADDFN, "complete", "Complete a command or a name", &Editing::complete);
  el_set(self.line, EL_BIND, "^I", "complete", nullptr);
  el_set(self.line, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(self.line, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(self.line, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(self.line, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editing_->line);
  history_end(editing_->past);
}

std::optional<std::string> LineEditor::read() {
  const UsersCharacters characters;
  Editing& self = *editing_;
  int count = 0;
  const char* typed = nullptr;
  while (!(typed = el_gets(self.line, &count))) {
    const bool wasInterrupted = count < 0 && errno == EINTR;
    std::puts(wasInterrupted ? "^C" : "quit");
    if (!wasInterrupted) return std::nullopt;
    el_reset(self.line);
  }
  std::string line = typed;
  if (line.ends_with('\n')) line.pop_back();
  if (line.find_first_not_of(" \t") == line.npos) return line;
  history(self.past, &self.event, H_ENTER, line.c_str());
  // A history that cannot be kept is no reason to stop.
  std::error_code ignored;
  std::filesystem::create_directories(self.file.parent_path(), ignored);
  history(self.past, &self.event, H_SAVE, self.file.c_str());
  return line;
}

} // namespace breakpath::cli
