#include "support/command.h"
#include "support/text.h"

#include <doctest/doctest.h>

using namespace breakpath;

TEST_CASE("every byte survives escaping") {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += {static_cast<char>(byte), 'a'};
  CHECK(unescapeBytes(escapeBytes(bytes)) == bytes);
}

TEST_CASE("malformed escapes are refused") {
  for (const char* text : {"\\", "\\q", "\\x", "\\x4", "\\x4g"}) CHECK_FALSE(unescapeBytes(text));
}

TEST_CASE("a terminal gets accents but no control characters") {
  CHECK(forTerminal("caf\xc3\xa9") == "caf\xc3\xa9");
  CHECK(forTerminal("\x1b[2J\xc2\x9b\xe9") == "\\x1b[2J\\xc2\\x9b\\xe9");
}

TEST_CASE("a shell reads a quoted word back as it was") {
  for (const std::string word : {"plain", "", "it's $HOME", "a\nb'\\\x1b"})
    CHECK(runCommand({"bash", "-c", "printf %s " + shellWord(word)}).output == word);
}
