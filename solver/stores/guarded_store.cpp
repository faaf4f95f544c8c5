#include "solver/stores/guarded_store.h"

#include <functional>
#include <utility>

namespace breakpath::solver {

using namespace std::chrono_literals;

GuardedStore::GuardedStore(StoreAddress address, uint64_t fileLimit, bool writesInBackground)
    : address_(std::move(address)), fileLimit_(fileLimit), writesInBackground_(writesInBackground) {
}

Backend& GuardedStore::connected(std::unique_ptr<Backend>& connection) {
  if (!connection) connection = openStore(address_, fileLimit_);
  return *connection;
}

std::optional<std::string> GuardedStore::get(const Key& key) {
  if (!isReadable_) return std::nullopt;
  try {
    Backend& backend = connected(connection_);
    const Clock::time_point start = Clock::now();
    std::optional<std::string> value = backend.get(key);
    // A store that is always a little slow costs more than the solving that it saves.
    overdue_ = std::max<Clock::duration>(overdue_ + (Clock::now() - start) - 10ms, 0s);
    if (overdue_ > 3s) throw StoreFailure("it answers too slowly");
    return value;
  } catch (const StoreFailure& failure) {
    isReadable_ = isWritable_ = false;
    complain(std::string("is not used: ") + failure.what() + "; " + failure.remedy());
    return std::nullopt;
  }
}

void GuardedStore::put(Record record) {
  constexpr size_t batchSize = 512;
  constexpr size_t longestQueue = 16 * batchSize;
  if (!isWritable_) return;
  std::unique_lock lock(mutex_);
  if (waiting_.size() < longestQueue) waiting_.push_back(std::move(record));
  if (writesInBackground_) {
    if (!writer_.joinable())
      writer_ = std::jthread(std::bind_front(&GuardedStore::writeInBackground, this));
    changed_.notify_all();
    return;
  }
  // A record that took long to find is written at once, and a stream of quick ones in batches.
  const bool isDue = waiting_.size() >= batchSize || Clock::now() - lastWrite_ > 50ms;
  lock.unlock();
  if (isDue) flush();
}

void GuardedStore::flush() {
  std::unique_lock lock(mutex_);
  if (writesInBackground_) {
    changed_.wait(lock, [this] { return waiting_.empty() && !isWriting_; });
    return;
  }
  const std::vector<Record> records = std::exchange(waiting_, {});
  lock.unlock();
  write(connection_, records);
  lastWrite_ = Clock::now();
}

void GuardedStore::write(std::unique_ptr<Backend>& connection, std::span<const Record> records) {
  if (!isWritable_ || records.empty()) return;
  try {
    connected(connection).put(records);
  } catch (const StoreFailure& failure) {
    // One that is full or read-only can still be read.
    isWritable_ = false;
    complain(std::string("takes no more results: ") + failure.what() + "; " + failure.remedy());
  }
}

void GuardedStore::writeInBackground(const std::stop_token& stop) {
  std::unique_ptr<Backend> connection;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    const std::vector<Record> records = std::exchange(waiting_, {});
    isWriting_ = true;
    lock.unlock();
    write(connection, records);
    lock.lock();
    isWriting_ = false;
    changed_.notify_all();
  }
}

void GuardedStore::complain(const std::string& problem) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(hasComplained_, true))
    complaint_ = "the store " + address_.name + " " + problem;
}

std::optional<std::string> GuardedStore::takeComplaint() {
  const std::lock_guard lock(mutex_);
  return std::exchange(complaint_, std::nullopt);
}

} // namespace breakpath::solver
