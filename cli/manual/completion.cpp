#include "cli/manual/manual.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

/// What a shell can offer for a value. It is read from the value's name, as `--help` shows it.
struct Offer {
  enum Kind : uint8_t { Nothing, Files, Folders, Words };

  Kind kind = Nothing;
  /// With blanks between them.
  std::string words;
};

Offer offerFor(const Flag& flag) {
  std::string name = flag.isOperand() ? flag.name : flag.valueName;
  const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (std::ranges::none_of(name, [](unsigned char c) { return std::isupper(c); })) {
    std::ranges::replace(name, '|', ' ');
    return {Offer::Words, name};
  }
  if (std::ranges::any_of(std::array{"PATH", "FILE", "TEST"}, mentions)) return {Offer::Files};
  if (std::ranges::any_of(std::array{"DIR", "SUITE", "JOBS"}, mentions)) return {Offer::Folders};
  return {flag.isOperand() ? Offer::Files : Offer::Nothing};
}

std::string withEscaped(std::string_view text, std::string_view specials) {
  std::string result;
  for (const char c : text) {
    if (specials.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string bashReply(const Offer& offer) {
  if (offer.kind == Offer::Words) return "words=" + shellWord(offer.words);
  return offer.kind == Offer::Files     ? "compopt -o default"
         : offer.kind == Offer::Folders ? "compopt -o dirnames"
                                        : ":";
}

std::string zshAction(const Offer& offer) {
  if (offer.kind == Offer::Words) return "(" + offer.words + ")";
  return offer.kind == Offer::Files ? "_files" : offer.kind == Offer::Folders ? "_files -/" : " ";
}

std::string fishWord(std::string_view text) { return "'" + withEscaped(text, "\\'") + "'"; }

std::string fishAction(const Offer& offer) {
  if (offer.kind == Offer::Words) return " -f -a " + fishWord(offer.words);
  return offer.kind == Offer::Nothing ? " -f" : " -F";
}

} // namespace

std::string formatBashCompletion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + " ";
    std::string flags;
    Offer operands;
    for (const Flag& flag : command.flags) {
      if (flag.isOperand()) {
        if (operands.kind != Offer::Files) operands = offerFor(flag);
        continue;
      }
      flags += flag.name + " ";
      if (!flag.isSwitch() && !flag.isValue)
        cases += fmt::format("    '{} {} '*) {} ;;\n", command.name, flag.name,
                             bashReply(offerFor(flag)));
    }
    cases += fmt::format("    '{0} '*' -') words='{1}--help' ;;\n    '{0} '*) {2} ;;\n",
                         command.name, flags, bashReply(operands));
  }
  return fmt::format(R"sh(_breakpath() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  # Bash splits --flag=value into three words.
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
    compopt -o default
  else
    case "${{COMP_WORDS[1]}} $previous ${{current:0:1}}" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _breakpath breakpath
)sh",
                     names, cases);
}

std::string formatZshCompletion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("\n    {}", shellWord(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments -S --help", command.name);
    for (const Flag& flag : command.flags) {
      const std::string help = withEscaped(flag.help, "\\[]:");
      const std::string action = zshAction(offerFor(flag));
      std::string rule;
      if (flag.isOperand())
        rule = fmt::format("{}:{}:{}", flag.takesMany ? "*" : "", flag.name, action);
      else if (flag.isSwitch())
        rule = fmt::format("{}[{}]", flag.name, help);
      else
        rule = fmt::format("*{}=[{}]{}{}:{}", flag.name, help, flag.isValue ? "::" : ":",
                           withEscaped(flag.valueName, ":"), action);
      cases += " \\\n    " + shellWord(rule);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef breakpath
if ((CURRENT == 2)); then
  local -a names=({})
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string formatFishCompletion(const Commands& commands) {
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format("complete -c breakpath -n __fish_use_subcommand -f -a {} -d {}\n",
                        command.name, fishWord(command.summary));
    for (const Flag& flag : command.flags) {
      text +=
          fmt::format("complete -c breakpath -n '__fish_seen_subcommand_from {}'", command.name);
      if (!flag.isOperand())
        text += flag.name.starts_with("--") ? " -l " + flag.name.substr(2)
                                            : " -s " + flag.name.substr(1);
      if (!flag.isOperand() && !flag.isSwitch() && !flag.isValue) text += " -r";
      if (!flag.isSwitch()) text += fishAction(offerFor(flag));
      text += fmt::format(" -d {}\n", fishWord(flag.help));
    }
  }
  return text;
}

} // namespace breakpath::cli
