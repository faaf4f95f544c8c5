// What a coordinator and its workers say to each other, over a pair of sockets.
#pragma once

#include "suite/suite.h"

#include <utility>

namespace breakpath::analyzer {

struct Message {
  enum Kind : char {
    /// To a worker that is idle: explore `subtrees`. `found` has the answers that are new to it.
    Work = 'w',
    /// Give up some work with the next report.
    Share = 's',
    /// Report and end.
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

/// Owns one end.
class Line {
public:
  static std::pair<Line, Line> makePair();
  Line(Line&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}
  Line& operator=(Line&& other) noexcept {
    std::swap(socket_, other.socket_);
    return *this;
  }
  ~Line();

  /// A message to an end that is gone is lost. receive() tells of that.
  void send(const Message& message) const;
  /// Waits for a whole message. Nothing if the other end is gone.
  std::optional<Message> receive() const;
  bool hasNews() const;
  int socket() const { return socket_; }

private:
  explicit Line(int socket) : socket_(socket) {}

  std::optional<std::string> receivePart() const;

  int socket_;
};

} // namespace breakpath::analyzer
