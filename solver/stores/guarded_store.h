// A store that cannot fail. Whatever goes wrong with it becomes one complaint, and from then on it
// is empty or drops what it is given.
#pragma once

#include "solver/stores/backend.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace breakpath::solver {

class GuardedStore {
public:
  /// A store that is not the nearest is written by a thread with a connection of its own.
  GuardedStore(StoreAddress address, uint64_t fileLimit, bool writesInBackground);
  ~GuardedStore() { flush(); }

  std::optional<std::string> get(const Key& key);
  void put(Record record);
  void flush();

  void complain(const std::string& problem);
  /// The first complaint, once.
  std::optional<std::string> takeComplaint();

private:
  using Clock = std::chrono::steady_clock;

  Backend& connected(std::unique_ptr<Backend>& connection);
  void write(std::unique_ptr<Backend>& connection, std::span<const Record> records);
  void writeInBackground(const std::stop_token& stop);

  const StoreAddress address_;
  const uint64_t fileLimit_;
  const bool writesInBackground_;
  std::unique_ptr<Backend> connection_;
  std::atomic<bool> isReadable_ = true;
  std::atomic<bool> isWritable_ = true;
  Clock::time_point lastWrite_;
  Clock::duration overdue_{};

  /// Guards what follows.
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Record> waiting_;
  bool isWriting_ = false;
  bool hasComplained_ = false;
  std::optional<std::string> complaint_;
  std::jthread writer_;
};

} // namespace breakpath::solver
