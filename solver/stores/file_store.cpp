// A store in an SQLite file, which many processes may use at once.
#include "solver/stores/backend.h"
#include "solver/stores/file_signature.h"

#include <chrono>
#include <fcntl.h>
#include <sqlite3.h>
#include <thread>
#include <unistd.h>

namespace breakpath::solver {
namespace {

constexpr std::chrono::milliseconds longestWait(3000);

bool permits(const std::filesystem::path& path, int use) {
  return faccessat(AT_FDCWD, path.c_str(), use, AT_EACCESS) == 0;
}

/// Where nothing can be written, SQLite cannot make the two files through which it shares a
/// database. Unless a writer has made them, the file is read with no lock: a record has a checksum.
std::string readOnlyUri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(file).string())
    uri += c == '%' ? "%25" : c == '?' ? "%3f" : c == '#' ? "%23" : std::string(1, c);
  const bool isShared =
      permits(file.string() + "-wal", R_OK) && permits(file.string() + "-shm", R_OK);
  return uri + (isShared ? "?mode=ro" : "?immutable=1");
}

class FileStore : public Backend {
public:
  FileStore(const std::filesystem::path& file, uint64_t limit)
      : limit_(limit),
        isReadOnly_(permits(file, R_OK) &&
                    !(permits(file, W_OK) && permits(file.parent_path() / ".", W_OK))) {
    try {
      open(file);
    } catch (const StoreFailure& failure) {
      if (failure.kind() != StoreFailure::Kind::Damaged || wasWrittenAsStore(file)) throw;
      throw StoreFailure(failure.what(), StoreFailure::Kind::Unrecognised);
    }
  }

  std::optional<std::string> get(const Key& key) override {
    bind(select_, 1, key);
    std::optional<std::string> value;
    if (sqlite3_step(select_.get()) == SQLITE_ROW) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(select_.get(), 0));
      value.emplace(bytes, bytes + sqlite3_column_bytes(select_.get(), 0));
    }
    check(sqlite3_reset(select_.get()));
    return value;
  }

  void put(std::span<const Record> records) override {
    transaction([&] {
      for (const Record& record : records) {
        bind(insert_, 1, record.key);
        bind(insert_, 2, record.value);
        sqlite3_step(insert_.get());
        check(sqlite3_reset(insert_.get()));
      }
      while (usedBytes() > limit_ && dropOldestQuarter()) {
      }
    });
  }

  StoreStatistics statistics() override {
    return {number("SELECT count(*) FROM records"),
            number("PRAGMA page_count") * number("PRAGMA page_size")};
  }

  void clear() override {
    execute("DELETE FROM records");
    execute("VACUUM");
  }

private:
  template <auto release>
  struct Releaser {
    void operator()(auto* handle) const { release(handle); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Releaser<sqlite3_finalize>>;

  void open(const std::filesystem::path& file) {
    std::error_code ignored;
    std::filesystem::create_directories(file.parent_path(), ignored);
    sqlite3* opened = nullptr;
    const int access = isReadOnly_ ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI
                                   : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    const int status = sqlite3_open_v2((isReadOnly_ ? readOnlyUri(file) : file.string()).c_str(),
                                       &opened, access | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(status);
    sqlite3_busy_timeout(opened, static_cast<int>(longestWait.count()));
    // A cache need not survive a power cut, and each record has a checksum.
    execute("PRAGMA synchronous = OFF");
    if (isBlank()) createTable();
    if (number("PRAGMA application_id") != applicationId)
      throw wasWrittenAsStore(file)
          ? StoreFailure("its header is damaged", StoreFailure::Kind::Damaged)
          : StoreFailure("it is another program's database");
    if (number("PRAGMA user_version") != fileFormat)
      throw StoreFailure("another version of breakpath wrote it", StoreFailure::Kind::Damaged);
    select_ = prepare("SELECT value FROM records WHERE key = ?");
    insert_ = prepare("INSERT OR REPLACE INTO records (key, value) VALUES (?, ?)");
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    // Our statements fit a sound store, so an error in one is the file's too.
    const bool isDamaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB ||
                           status == SQLITE_ERROR || (status == SQLITE_READONLY && !isReadOnly_);
    throw StoreFailure(sqlite3_errstr(status),
                       isDamaged ? StoreFailure::Kind::Damaged : StoreFailure::Kind::Unavailable);
  }

  int attempt(const std::string& sql) {
    return sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  }
  void execute(const std::string& sql) { check(attempt(sql)); }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
    return Statement(statement);
  }

  void bind(const Statement& statement, int index, const std::string& bytes) const {
    check(sqlite3_bind_blob64(statement.get(), index, bytes.data(), bytes.size(), SQLITE_STATIC));
  }

  uint64_t number(const char* sql) {
    const Statement statement = prepare(sql);
    const bool hasRow = sqlite3_step(statement.get()) == SQLITE_ROW;
    const uint64_t result = hasRow ? sqlite3_column_int64(statement.get(), 0) : 0;
    check(sqlite3_reset(statement.get()));
    return result;
  }

  template <typename Action>
  void transaction(Action action) {
    execute("BEGIN IMMEDIATE");
    try {
      action();
      execute("COMMIT");
    } catch (const StoreFailure&) {
      attempt("ROLLBACK");
      throw;
    }
  }

  bool isBlank() { return number("SELECT count(*) FROM sqlite_schema") == 0; }

  void createTable() {
    // Changing the journal fails at once, and does not wait, if another process is doing the same.
    const auto deadline = std::chrono::steady_clock::now() + longestWait;
    while (attempt("PRAGMA journal_mode = WAL") == SQLITE_BUSY &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    transaction([&] {
      if (!isBlank()) return;
      execute("CREATE TABLE records (age INTEGER PRIMARY KEY, key BLOB UNIQUE, value BLOB)");
      execute("PRAGMA application_id = " + std::to_string(applicationId));
      execute("PRAGMA user_version = " + std::to_string(fileFormat));
    });
  }

  uint64_t usedBytes() {
    return (number("PRAGMA page_count") - number("PRAGMA freelist_count")) *
           number("PRAGMA page_size");
  }

  bool dropOldestQuarter() {
    execute("DELETE FROM records WHERE age <= "
            "(3 * (SELECT min(age) FROM records) + (SELECT max(age) FROM records)) / 4");
    return sqlite3_changes(database_.get()) > 0;
  }

  uint64_t limit_;
  bool isReadOnly_;
  std::unique_ptr<sqlite3, Releaser<sqlite3_close>> database_;
  Statement select_;
  Statement insert_;
};

} // namespace

std::unique_ptr<Backend> openFileStore(const std::filesystem::path& file, uint64_t limit) {
  return std::make_unique<FileStore>(file, limit);
}

void removeFileStore(const std::filesystem::path& file) {
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::error_code error;
    std::filesystem::remove(file.string() + suffix, error);
    if (error) throw StoreFailure(error.message());
  }
}

} // namespace breakpath::solver
