#include "tests/solver/redis_server.h"

#include "support/command.h"

#include <csignal>
#include <netinet/in.h>
#include <stdexcept>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace breakpath::solver {

LoopbackSocket::LoopbackSocket() : descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (bind(descriptor, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw std::runtime_error("no loopback port is free");
  port = std::to_string(ntohs(address.sin_port));
}

LoopbackSocket::~LoopbackSocket() { close(descriptor); }

RedisServer::RedisServer(const std::vector<std::string>& arguments) {
  // Another process may take the port before the server does.
  for (int attempt = 0; attempt < 3; ++attempt)
    if (start(arguments)) return;
  throw std::runtime_error("redis-server does not start; is it installed?");
}

bool RedisServer::start(const std::vector<std::string>& arguments) {
  port_ = LoopbackSocket().port;
  const std::string log = folder_ / "log";
  writeFile(log, "");
  std::vector<std::string> words{"redis-server", "--bind",    "127.0.0.1", "--port",
                                 port_,          "--save",    "",          "--dir",
                                 folder_.path(), "--logfile", log};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  process_ = fork();
  if (process_ < 0) throw std::runtime_error("cannot fork");
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(pointers[0], pointers.data());
    _exit(127);
  }
  while (waitpid(process_, nullptr, WNOHANG) == 0) {
    if (readFile(log).find("Ready to accept connections") != std::string::npos) return true;
    usleep(2000);
  }
  return false;
}

std::string RedisServer::address(const std::string& login, int database) const {
  return "redis://" + login + "127.0.0.1:" + port_ + "/" + std::to_string(database);
}

std::string RedisServer::command(std::vector<std::string> words) const {
  words.insert(words.begin(), {"redis-cli", "-h", "127.0.0.1", "-p", port_});
  return runCommand(words).output;
}

void RedisServer::freeze() const { ::kill(process_, SIGSTOP); }

void RedisServer::kill() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  process_ = 0;
}

} // namespace breakpath::solver
