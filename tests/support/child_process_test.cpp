#include "support/child_process.h"
#include "support/error.h"
#include "support/files.h"

#include <csignal>
#include <list>

#include <doctest/doctest.h>

namespace breakpath {
namespace {

using namespace std::chrono_literals;

TEST_CASE("messages of any length arrive whole, and then the child's end shows") {
  ChildProcess child(ChildProcess::OurGroup, [](const MessageSocket& parent) {
    for (int i = 0; i < 2; ++i) parent.send(parent.receive().value());
  });
  for (const std::string& message : {std::string(), std::string(1 << 20, 'x')}) {
    CHECK(!child.socket().hasNews());
    child.socket().send(message);
    CHECK(child.socket().receive() == message);
  }
  CHECK(!child.socket().receive());
  CHECK(child.wait().status == 0);
  child.socket().send("lost, and no SIGPIPE");
}

TEST_CASE("a message that is cut short is no message") {
  const ChildProcess child(ChildProcess::OurGroup, [](const MessageSocket& parent) {
    parent.writeAll(std::string_view("\5\0\0\0\0\0\0\0abc", 11));
  });
  CHECK(!child.socket().receive());
}

TEST_CASE("killing a child in its own group ends what it started") {
  std::list<ChildProcess> children;
  ChildProcess& child = children.emplace_back(ChildProcess::OwnGroup, [](const auto& parent) {
    if (fork() == 0) parent.send("started");
    pause();
  });
  awaitNews(children, 30s);
  CHECK(child.socket().receive() == "started");
  CHECK(WTERMSIG(child.kill().status) == SIGKILL);
  // Both held the other end.
  CHECK(child.socket().becomesReadable(30s));
}

TEST_CASE("a file is refused past its limit, also if its size is not known") {
  const TemporaryFolder folder;
  writeFile(folder / "file", "12345");
  CHECK(readFile(folder / "file") == "12345");
  CHECK(readFile(folder / "file", 5) == "12345");
  CHECK_THROWS_AS(readFile(folder / "file", 4), UserError);
  CHECK_THROWS_AS(readFile("/dev/zero", 100'000), UserError);
  CHECK_THROWS_AS(readFile(folder.path()), UserError);
  CHECK_THROWS_AS(writeFile("/dev/full", "1"), UserError);
}

} // namespace
} // namespace breakpath
