// What a coordinator and its workers say to each other, over a pair of sockets.
#pragma once

#include "suite/suite.h"
#include "support/child_process.h"

namespace breakpath::analyzer {

struct Message {
  enum Kind : char {
    /// To a worker that is idle: explore `subtrees`. `found` has the answers that are new to it.
    Work = 'w',
    /// Give up some work with the next report.
    Share = 's',
    /// Report and end. From a worker: a limit, which `cause` names, came before it could start.
    Stop = 'x',
    /// From a worker: all it found since its last report, and as open subtrees all it still has.
    /// It has given up `subtrees`.
    Report = 'r',
    /// It cannot work, for a reason that would stop any other too.
    Failure = 'f',
  };

  Kind kind = Stop;
  std::vector<suite::Subtree> subtrees;
  suite::Suite found;
  std::string cause;
  std::string remedy;
};

/// A MessageSocket that carries Messages.
struct Line {
  void send(const Message& message) const;
  std::optional<Message> receive() const;
  bool hasNews() const { return socket.hasNews(); }

  const MessageSocket& socket;
};

} // namespace breakpath::analyzer
