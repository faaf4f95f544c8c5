// Reads lines from the terminal, with editing, history and completion. The only user of libedit.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::cli {

class LineEditor {
public:
  /// Gives where the last word of a line starts, and what it may become.
  using Completer = std::function<std::pair<size_t, std::vector<std::string>>(std::string_view)>;

  LineEditor(std::string prompt, Completer completer);
  ~LineEditor();

  /// Nothing at the end of input. Ctrl-C drops what was typed and asks again.
  std::optional<std::string> read();

private:
  struct Editing;
  std::unique_ptr<Editing> editing_;
};

} // namespace breakpath::cli
