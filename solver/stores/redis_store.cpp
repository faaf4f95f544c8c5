// A store in a Redis server, which may hold other programs' keys too.
#include "solver/stores/backend.h"
#include "support/text.h"

#include <csignal>
#include <fcntl.h>
#include <hiredis/hiredis.h>

namespace breakpath::solver {
namespace {

constexpr std::string_view keyPrefix = "breakpath:";
constexpr std::string_view ninetyDaysInSeconds = "7776000";
constexpr timeval longestWait{1, 0};

/// hiredis writes to its socket with write(), so a dead server would end the process.
class PipeSignalGuard {
public:
  PipeSignalGuard() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  ~PipeSignalGuard() {
    const timespec noWait{};
    sigtimedwait(&pipe_, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

private:
  sigset_t pipe_;
  sigset_t before_;
};

struct ConnectionLost : StoreFailure {
  using StoreFailure::StoreFailure;
};

std::string_view textOf(const redisReply& reply) { return {reply.str, reply.len}; }

std::string redisKey(const Key& key) {
  std::string name(keyPrefix);
  for (const unsigned char byte : key)
    for (const int digit : {byte >> 4, byte & 15}) name += "0123456789abcdef"[digit];
  return name;
}

class RedisStore : public Backend {
public:
  explicit RedisStore(RedisAddress address) : address_(std::move(address)) {
    reconnecting([&] {
      if (!connection_) connect();
    });
  }

  std::optional<std::string> get(const Key& key) override {
    const Reply reply = reconnecting([&] { return call({"GET", redisKey(key)}); });
    if (reply->type != REDIS_REPLY_STRING) return std::nullopt;
    return std::string(textOf(*reply));
  }

  void put(std::span<const Record> records) override {
    const std::vector<Reply> replies = reconnecting([&] {
      for (const Record& record : records)
        send({"SET", redisKey(record.key), record.value, "EX", ninetyDaysInSeconds});
      // Every reply is read, or the next command would get one of them.
      std::vector<Reply> all;
      while (all.size() < records.size()) all.push_back(receive());
      return all;
    });
    for (const Reply& reply : replies) requireSuccess(*reply);
  }

  StoreStatistics statistics() override {
    StoreStatistics total;
    forEachKey("STRLEN", [&](std::string_view key, const redisReply& length) {
      ++total.records;
      total.bytes += key.size() + length.integer;
    });
    return total;
  }

  void clear() override {
    forEachKey("DEL", [](std::string_view, const redisReply&) {});
  }

private:
  using Reply = std::unique_ptr<redisReply, void (*)(void*)>;

  void connect() {
    connection_.reset(redisConnectWithTimeout(address_.host.c_str(), address_.port, longestWait));
    if (!connection_) throw std::bad_alloc();
    if (connection_->err != 0) throw StoreFailure(connection_->errstr);
    redisSetTimeout(connection_.get(), longestWait);
    fcntl(connection_->fd, F_SETFD, FD_CLOEXEC);
    if (!address_.password.empty()) logIn(address_);
    if (address_.database != 0) call({"SELECT", std::to_string(address_.database)});
  }

  /// A server or a proxy may close a connection, even during the login. `exchange` may be done
  /// twice.
  template <typename Exchange>
  std::invoke_result_t<Exchange> reconnecting(Exchange exchange) {
    try {
      return exchange();
    } catch (const ConnectionLost&) {
      connect();
      return exchange();
    }
  }

  void send(std::initializer_list<std::string_view> words) {
    std::vector<const char*> starts;
    std::vector<size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    if (redisAppendCommandArgv(connection_.get(), static_cast<int>(words.size()), starts.data(),
                               sizes.data()) != REDIS_OK)
      throw StoreFailure(connection_->errstr);
  }

  Reply receive() {
    const PipeSignalGuard guard;
    void* reply = nullptr;
    if (redisGetReply(connection_.get(), &reply) == REDIS_OK && reply != nullptr)
      return {static_cast<redisReply*>(reply), freeReplyObject};
    if (connection_->err == REDIS_ERR_IO && errno == EAGAIN)
      throw StoreFailure("it did not answer within a second");
    throw ConnectionLost(forTerminal(connection_->errstr));
  }

  static void requireSuccess(const redisReply& reply) {
    if (reply.type == REDIS_REPLY_ERROR) throw StoreFailure(forTerminal(textOf(reply)));
  }

  Reply call(std::initializer_list<std::string_view> words) {
    send(words);
    Reply reply = receive();
    requireSuccess(*reply);
    return reply;
  }

  void logIn(const RedisAddress& address) {
    if (address.user.empty())
      send({"AUTH", address.password});
    else
      send({"AUTH", address.user, address.password});
    // The server's own words may quote the command.
    if (receive()->type == REDIS_REPLY_ERROR) throw StoreFailure("it refused the password");
  }

  template <typename Action>
  void forEachKey(std::string_view command, Action action) {
    std::string cursor = "0";
    do {
      const Reply page =
          call({"SCAN", cursor, "MATCH", std::string(keyPrefix) + "*", "COUNT", "1000"});
      if (page->type != REDIS_REPLY_ARRAY || page->elements != 2)
        throw StoreFailure("it does not answer as Redis does");
      cursor = textOf(*page->element[0]);
      const std::span keys(page->element[1]->element, page->element[1]->elements);
      for (const redisReply* key : keys) send({command, textOf(*key)});
      for (const redisReply* key : keys) {
        const Reply reply = receive();
        requireSuccess(*reply);
        action(textOf(*key), *reply);
      }
    } while (cursor != "0");
  }

  const RedisAddress address_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> connection_{nullptr, redisFree};
};

} // namespace

std::unique_ptr<Backend> openRedisStore(const RedisAddress& address) {
  return std::make_unique<RedisStore>(address);
}

} // namespace breakpath::solver
