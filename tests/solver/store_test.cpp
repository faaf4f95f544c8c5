#include "solver/store.h"
#include "solver/stores/backend.h"
#include "support/error.h"
#include "tests/solver/formulas.h"
#include "tests/solver/redis_server.h"

#include <cstdlib>
#include <doctest/doctest.h>
#include <linux/capability.h>
#include <sqlite3.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace breakpath::solver {
namespace {

struct Outcome {
  bool isRight = true;
  uint64_t solverCalls = 0;
  std::vector<std::string> warnings;
};

SolverOptions optionsFor(std::vector<std::string> stores) {
  return {.stores = std::move(stores),
          .layers = parseSolverLayers("concrete,slicing,canonization,store")};
}

/// Asks whether twice a word can be 1, 2, 3 and so on, and calls `halfway` in between.
Outcome analyze(SolverOptions options, const std::function<void()>& halfway = {}) {
  constexpr int queries = 20;
  Outcome outcome;
  options.warn = [&](const std::string& warning) { outcome.warnings.push_back(warning); };
  Formulas f;
  Solver solver(f.context, options, f.cancellation);
  const PathCondition path =
      f.pathOf({f.op(Op::Equal, f.word("y"), f.op(Op::Multiply, f.word("x"), 2))});
  for (int i = 1; i <= queries; ++i) {
    if (i == queries / 2 && halfway) halfway();
    const Answer answer = solver.check(path, f.op(Op::Equal, f.word("y"), i), {});
    const auto* sat = std::get_if<Sat>(&answer);
    outcome.isRight &= i % 2 == 1
                           ? std::holds_alternative<Unsat>(answer)
                           : sat != nullptr && f.evaluate(f.word("y"), sat->model) == Bits(i);
  }
  solver.flush();
  outcome.solverCalls = solver.statistics().solverCalls;
  return outcome;
}

uint64_t callsOfCleanRun(const SolverOptions& options) {
  const Outcome outcome = analyze(options);
  CHECK(outcome.isRight);
  for (const std::string& warning : outcome.warnings) FAIL_CHECK(warning);
  return outcome.solverCalls;
}

void checkOneWarning(const Outcome& outcome, std::string_view part) {
  CHECK(outcome.isRight);
  REQUIRE(outcome.warnings.size() == 1);
  INFO(outcome.warnings[0]);
  CHECK(outcome.warnings[0].find(part) != std::string::npos);
  CHECK(outcome.warnings[0].find("secret") == std::string::npos);
}

class Database {
public:
  explicit Database(const std::string& file) { sqlite3_open(file.c_str(), &handle_); }
  ~Database() { sqlite3_close(handle_); }

  void run(const char* sql) {
    REQUIRE(sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
  }

  std::vector<Key> keys() {
    std::vector<Key> keys;
    sqlite3_stmt* rows = nullptr;
    sqlite3_prepare_v2(handle_, "SELECT key FROM records", -1, &rows, nullptr);
    while (sqlite3_step(rows) == SQLITE_ROW)
      keys.emplace_back(static_cast<const char*>(sqlite3_column_blob(rows, 0)), 32);
    sqlite3_finalize(rows);
    return keys;
  }

private:
  sqlite3* handle_ = nullptr;
};

/// While it lives, permissions hold for root too.
class Unprivileged {
public:
  Unprivileged() {
    REQUIRE(syscall(SYS_capget, &header_, before_.data()) == 0);
    auto none = before_;
    for (auto& part : none) part.effective = 0;
    REQUIRE(syscall(SYS_capset, &header_, none.data()) == 0);
  }
  ~Unprivileged() { syscall(SYS_capset, &header_, before_.data()); }

private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> before_{};
};

struct FileFixture {
  /// Replaces every record with a well-formed one, as a faulty writer would.
  void replaceRecords(const std::string& value) const {
    std::vector<Record> records;
    for (const Key& key : Database(file).keys()) records.push_back({key, seal(key, value)});
    openFileStore(file, options.storeLimit)->put(records);
  }

  TemporaryFolder folder;
  std::string file = folder / "cache" / "store";
  SolverOptions options = optionsFor({file});
};

} // namespace

TEST_CASE_FIXTURE(FileFixture, "a file keeps answers for the next run, until it is cleared") {
  CHECK(inspectStore(file).records == 0);
  CHECK(!std::filesystem::exists(file));
  CHECK(callsOfCleanRun(options) == 20);
  CHECK(callsOfCleanRun(options) == 0);
  CHECK(inspectStore(file).records >= 20);
  clearStore(file);
  CHECK(inspectStore(file).records == 0);
  CHECK(callsOfCleanRun(options) == 20);
}

TEST_CASE_FIXTURE(FileFixture, "a run with another model finds the side that the first one took") {
  for (const uint64_t calls : {1, 0}) {
    Formulas f;
    Solver solver(f.context, options, f.cancellation);
    const Expr branch = f.op(Op::ULess, f.word("x"), f.word("y"));
    Model current;
    current.set(f.byte("y0").variable(), calls == 0 ? 1 : 0);
    CHECK(
        std::holds_alternative<Sat>(solver.check({}, calls == 0 ? f.no(branch) : branch, current)));
    CHECK(solver.statistics().solverCalls == calls);
  }
}

TEST_CASE_FIXTURE(FileFixture, "a damaged file costs one warning, and clearing mends it") {
  callsOfCleanRun(options);
  std::string bytes = readFile(file);
  SUBCASE("pages overwritten") { std::fill(bytes.begin() + 4096, bytes.end(), 'x'); }
  SUBCASE("cut short") { bytes.resize(5000); }
  SUBCASE("another format") { bytes[63] = 99; }
  SUBCASE("the first bytes overwritten") { std::fill_n(bytes.begin(), 16, 'x'); }
  SUBCASE("the first page overwritten") { std::fill_n(bytes.begin(), 4096, 'x'); }
  SUBCASE("the first page zeroed") { std::fill_n(bytes.begin(), 4096, '\0'); }
  SUBCASE("the id changed") { bytes[70] = 'x'; }
  SUBCASE("the table renamed") { bytes[bytes.find("value BLOB")] = 'w'; }
  writeFile(file, bytes);
  checkOneWarning(analyze(options), "breakpath store --clear");
  clearStore(file);
  CHECK(callsOfCleanRun(options) == 20);
}

TEST_CASE_FIXTURE(FileFixture, "clearing mends a file whichever byte of its header is wrong") {
  const std::array records{Record{keyFor("test", ""), seal(keyFor("test", ""), "value")}};
  openFileStore(file, options.storeLimit)->put(records);
  const std::string sound = readFile(file);
  for (size_t at = 0; at < 112; ++at) {
    CAPTURE(at);
    std::string bytes = sound;
    bytes[at] = static_cast<char>(bytes[at] ^ 0x55);
    writeFile(file, bytes);
    REQUIRE_NOTHROW(clearStore(file));
    REQUIRE_NOTHROW(openFileStore(file, options.storeLimit)->put(records));
    CHECK(inspectStore(file).records == 1);
  }
}

TEST_CASE_FIXTURE(FileFixture, "a read-only file is still read, and nothing is left beside it") {
  namespace fs = std::filesystem;
  const fs::path cache = folder / "odd?#%41";
  options = optionsFor({file = cache / "store"});
  callsOfCleanRun(options);
  const auto protect = [](const fs::path& path) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
  };
  SUBCASE("the file") { protect(file); }
  SUBCASE("its folder") { protect(cache); }
  SUBCASE("both") { protect(file), protect(cache); }
  {
    const Unprivileged user;
    CHECK(callsOfCleanRun(options) == 0);
    CHECK(inspectStore(file).records >= 20);
    options.layers.canonization = false;
    checkOneWarning(analyze(options), "takes no more results");
    CHECK_THROWS_AS(clearStore(file), UserError);
  }
  CHECK(std::distance(fs::directory_iterator(cache), {}) == 1);
  fs::permissions(cache, fs::perms::owner_all);
}

TEST_CASE_FIXTURE(FileFixture, "a wrong record is noticed and replaced") {
  callsOfCleanRun(options);
  SUBCASE("by its checksum") {
    Database(file).run("UPDATE records SET value = (SELECT value FROM records)");
  }
  SUBCASE("by evaluating its model") { replaceRecords("S\x7f\x7f"); }
  SUBCASE("by its form") { replaceRecords("U\x09"); }
  SUBCASE("by solving it again") {
    replaceRecords(std::string("U\0\1", 3));
    CHECK(!analyze(options).isRight);
    options.verify = true;
  }
  checkOneWarning(analyze(options), "wrong answer");
  options.verify = false;
  CHECK(callsOfCleanRun(options) == 0);
}

TEST_CASE_FIXTURE(FileFixture, "a file that is not a store is left as it is") {
  callsOfCleanRun(options);
  const std::string store = readFile(std::exchange(file, folder / "other"));
  SUBCASE("an archive of a store") { writeFile(file, std::string(512, 'a') + store); }
  SUBCASE("text") { writeFile(file, std::string(500, 'a')); }
  SUBCASE("a database") { Database(file).run("CREATE TABLE records (name)"); }
  const std::string before = readFile(file);
  checkOneWarning(analyze(optionsFor({file})), "is not used");
  checkOneWarning(analyze(optionsFor({file + "/below"})), "is not used");
  CHECK_THROWS_AS(clearStore(file), UserError);
  CHECK(readFile(file) == before);
}

TEST_CASE_FIXTURE(FileFixture, "a file stays within its limit, and keeps the newest records") {
  constexpr uint64_t limit = 100'000;
  const auto store = openFileStore(file, limit);
  const auto keyOf = [](int i) { return keyFor("test", std::to_string(i)); };
  for (int i = 0; i < 1000; ++i) store->put(std::array{Record{keyOf(i), std::string(500, 'v')}});
  CHECK(store->statistics().bytes < limit + limit / 5);
  CHECK(store->get(keyOf(999)));
  CHECK(!store->get(keyOf(0)));
}

TEST_CASE_FIXTURE(FileFixture, "four processes make and fill one file at once") {
  std::array<pid_t, 4> children{};
  for (pid_t& child : children) {
    child = fork();
    REQUIRE(child >= 0);
    if (child != 0) continue;
    const Outcome outcome = analyze(options);
    _exit(outcome.isRight && outcome.warnings.empty() ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  CHECK(callsOfCleanRun(options) == 0);
}

TEST_CASE("Redis shares answers within one database, behind its password") {
  const RedisServer redis({"--requirepass", "a secret@"});
  const std::string address = redis.address(":a%20secret%40@", 3);
  CHECK(storeName(address) == redis.address("", 3));
  CHECK(callsOfCleanRun(optionsFor({address})) == 20);
  CHECK(callsOfCleanRun(optionsFor({redis.address("default:a secret@@", 3)})) == 0);
  CHECK(inspectStore(redis.address(":a%20secret%40@", 4)).records == 0);
  checkOneWarning(analyze(optionsFor({redis.address(":other-secret@")})), "refused the password");
  checkOneWarning(analyze(optionsFor({redis.address()})), "NOAUTH");
}

TEST_CASE("clearing Redis spares other programs' keys") {
  const RedisServer redis;
  redis.command({"SET", "theirs", "kept"});
  callsOfCleanRun(optionsFor({redis.address()}));
  CHECK(inspectStore(redis.address()).records >= 20);
  clearStore(redis.address());
  CHECK(redis.command({"KEYS", "*"}) == "theirs\n");
}

TEST_CASE_FIXTURE(FileFixture, "a chain writes to every store, and spreads a remote hit") {
  const RedisServer redis;
  CHECK(callsOfCleanRun(optionsFor({folder / "colleague", redis.address()})) == 20);
  CHECK(callsOfCleanRun(optionsFor({file, redis.address(), folder / "far"})) == 0);
  CHECK(callsOfCleanRun(options) == 0);
  CHECK(callsOfCleanRun(optionsFor({folder / "far"})) == 0);
}

TEST_CASE_FIXTURE(FileFixture, "Redis that fails mid-run costs one warning") {
  RedisServer redis;
  const std::string name = storeName(redis.address());
  SUBCASE("killed") {
    checkOneWarning(analyze(optionsFor({redis.address()}), [&] { redis.kill(); }), name);
  }
  SUBCASE("killed behind a file") {
    checkOneWarning(analyze(optionsFor({file, redis.address()}), [&] { redis.kill(); }), name);
    CHECK(callsOfCleanRun(options) == 0);
  }
  SUBCASE("frozen") {
    checkOneWarning(analyze(optionsFor({redis.address()}), [&] { redis.freeze(); }),
                    "did not answer");
  }
  SUBCASE("full") {
    const auto fill = [&] { redis.command({"CONFIG", "SET", "maxmemory", "1"}); };
    checkOneWarning(analyze(optionsFor({redis.address()}), fill), "takes no more results");
  }
}

TEST_CASE_FIXTURE(FileFixture, "a connection that Redis has closed is made again") {
  const RedisServer redis;
  redis.command({"ACL", "SETUSER", "ci", "on", ">secret", "~*", "+@all"});
  const std::string address = redis.address("ci:secret@", 2);
  // That is what its `timeout` does to an idle one.
  const auto hangUp = [&] { CHECK(redis.command({"CLIENT", "KILL", "USER", "ci"}) != "0\n"); };
  SUBCASE("the nearest store") { options = optionsFor({address}); }
  SUBCASE("behind a file") { options = optionsFor({file, address}); }
  CHECK(analyze(options, hangUp).warnings.empty());
  const Outcome again = analyze(optionsFor({address}), hangUp);
  CHECK(again.warnings.empty());
  CHECK(again.solverCalls == 0);
}

TEST_CASE("a connection that is closed during the login is made again") {
  const LoopbackSocket listener;
  REQUIRE(listen(listener.descriptor, 1) == 0);
  const std::jthread server([&] {
    close(accept(listener.descriptor, nullptr, nullptr));
    const int client = accept(listener.descriptor, nullptr, nullptr);
    std::array<char, 256> request{};
    for (const std::string_view reply : {"+OK\r\n", "$5\r\nfound\r\n"})
      if (read(client, request.data(), request.size()) > 0)
        send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    close(client);
  });
  const StoreAddress address = parseStoreAddress("redis://:secret@127.0.0.1:" + listener.port);
  std::optional<std::string> value;
  CHECK_NOTHROW(value = openStore(address, 0)->get(keyFor("test", "key")));
  CHECK(value == "found");
  shutdown(listener.descriptor, SHUT_RDWR);
}

TEST_CASE("a read-only Redis is still read") {
  const RedisServer redis;
  SolverOptions options = optionsFor({redis.address()});
  callsOfCleanRun(options);
  redis.command({"ACL", "SETUSER", "default", "-set"});
  CHECK(callsOfCleanRun(options) == 0);
  options.layers.canonization = false;
  checkOneWarning(analyze(options), "takes no more results");
}

TEST_CASE("a malformed address is refused without being quoted") {
  for (const char* address :
       {"", "redis://", "rediss://:secret@host", "redis:/:secret@host", "redis://:secret",
        "redis://:secret@host:99999", "redis://:secret@host/x", "redis://:secret%@host",
        "redis://host?password=secret"}) {
    CAPTURE(std::string(address));
    try {
      storeName(address);
      FAIL_CHECK("it was accepted");
    } catch (const UserError& error) {
      CHECK(std::string(error.what()).find("secret") == std::string::npos);
    }
  }
  CHECK(storeName("redis://secret@[::1]") == "redis://[::1]:6379/0");
}

TEST_CASE("flags come before the environment, and that before the cache folder") {
  using Stores = std::vector<std::string>;
  setenv("XDG_CACHE_HOME", "/cache", 1);
  setenv("BREAKPATH_STORE", "a,b", 1);
  CHECK(chooseStores({"c"}) == Stores{"c"});
  CHECK(chooseStores({"none"}).empty());
  CHECK(chooseStores({}) == Stores{"a", "b"});
  unsetenv("BREAKPATH_STORE");
  CHECK(chooseStores({}) == Stores{"/cache/breakpath/constraints-1.sqlite"});
  unsetenv("XDG_CACHE_HOME");
}

} // namespace breakpath::solver
