#include "analyzer/parallel/messages.h"

#include "suite/files/progress.h"
#include "suite/files/records.h"
#include "suite/files/report.h"

#include <stdexcept>

// A message is a series of parts, each with its size before it. The parts are the files that a
// suite would have, so there is one format to keep up.

namespace breakpath::analyzer {
namespace {

constexpr const char* origin = "a worker's message";

void append(std::string& bytes, std::string_view part) {
  const uint64_t size = part.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
}

std::string_view takePart(std::string_view& bytes) {
  uint64_t size = 0;
  bytes.copy(reinterpret_cast<char*>(&size), sizeof size);
  const std::string_view part = bytes.substr(sizeof size, size);
  bytes.remove_prefix(sizeof size + part.size());
  return part;
}

void appendSuite(std::string& bytes, const suite::Suite& suite) {
  append(bytes, suite::formatReport({suite.results}, {}));
  append(bytes, suite::formatProgress(suite.progress));
  for (const suite::RecordFile& file : suite::recordFiles) append(bytes, file.format(suite));
  for (const auto& [name, test] : suite.tests) {
    append(bytes, name);
    append(bytes, formatTest(test));
  }
}

suite::Suite takeSuite(std::string_view bytes) {
  suite::Suite suite{suite::parseReport(takePart(bytes), origin).results};
  suite.progress = suite::parseProgress(takePart(bytes), origin);
  for (const suite::RecordFile& file : suite::recordFiles)
    file.parse(takePart(bytes), origin, suite,
               [](const std::string& damage) { throw std::runtime_error(damage); });
  while (!bytes.empty()) {
    const std::string name(takePart(bytes));
    suite.tests[name] = suite::parseTest(takePart(bytes), origin);
  }
  for (suite::Finding& bug : suite.results.bugs) bug.input = suite.tests.at(bug.test).input;
  return suite;
}

} // namespace

void Line::send(const Message& message) const {
  std::string body(1, message.kind);
  append(body, suite::formatProgress({.open = message.subtrees}));
  append(body, message.cause);
  append(body, message.remedy);
  appendSuite(body, message.found);
  socket.send(body);
}

std::optional<Message> Line::receive() const {
  const std::optional<std::string> body = socket.receive();
  if (!body) return std::nullopt;
  Message message{static_cast<Message::Kind>(body->at(0))};
  std::string_view bytes = std::string_view(*body).substr(1);
  message.subtrees = suite::parseProgress(takePart(bytes), origin).open;
  message.cause = takePart(bytes);
  message.remedy = takePart(bytes);
  message.found = takeSuite(bytes);
  return message;
}

} // namespace breakpath::analyzer
