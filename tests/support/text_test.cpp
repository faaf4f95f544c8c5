#include "support/command.h"
#include "support/files.h"
#include "support/text.h"

#include <doctest/doctest.h>

using namespace breakpath;

TEST_CASE("every byte survives escaping") {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += {static_cast<char>(byte), 'a'};
  CHECK(unescapeBytes(escapeBytes(bytes)) == bytes);
}

TEST_CASE("a compiler reads escaped bytes back as they were") {
  CHECK(escapeBytes("\304aaa\304z??\?=?") == R"(\304aaa\xc4z??\?=?)");
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) {
    const auto c = static_cast<char>(byte);
    bytes += {'\xc4', c, '\0', c, '?', '?', c, '\\', c};
  }
  CHECK(unescapeBytes(escapeBytes(bytes)) == bytes);
  const TemporaryFolder folder;
  writeFile(folder / "print.c",
            "#include <stdio.h>\nconst char s[] = \"" + escapeBytes(bytes) +
                "\";\nint main(void) { fwrite(s, 1, sizeof s - 1, stdout); }\n");
  REQUIRE(runCommand({"gcc", "-std=c99", "-Wall", "-Werror", "print.c"}, folder.path()).output ==
          "");
  CHECK(runCommand({folder / "a.out"}).output == bytes);
}

TEST_CASE("a hexadecimal escape in a stored file has two digits, whatever follows") {
  CHECK(unescapeBytes(R"(\xc4aaa\x000)") == std::string("\304aaa\0000", 6));
}

TEST_CASE("malformed escapes are refused") {
  for (const char* text : {"\\", "\\q", "\\x", "\\x4", "\\x4g", "\\12", "\\128", "\\400"})
    CHECK_FALSE(unescapeBytes(text));
}

TEST_CASE("a terminal gets accents but no control characters") {
  CHECK(forTerminal("caf\xc3\xa9") == "caf\xc3\xa9");
  CHECK(forTerminal("\x1b[2J\xc2\x9b\xe9") == "\\x1b[2J\\xc2\\x9b\\xe9");
}

TEST_CASE("a shell reads a quoted word back as it was") {
  for (const std::string word : {"plain", "", "it's $HOME", "a\nb'\\\x1b", "\304a?\?="})
    CHECK(runCommand({"bash", "-c", "printf %s " + shellWord(word)}).output == word);
}
