#include "solver/stores/chain.h"

#include "solver/query_cache.h"
#include "solver/stores/guarded_store.h"

namespace breakpath::solver {

StoreChain::StoreChain(const SolverOptions& options)
    : warn_(options.warn), queryCache_(options.queryCache) {
  for (const std::string& address : options.stores) {
    stores_.push_back(std::make_unique<GuardedStore>(parseStoreAddress(address), options.storeLimit,
                                                     !stores_.empty()));
  }
}

StoreChain::~StoreChain() { flush(); }

void StoreChain::find(const Key& key, const Judge& judge) {
  const auto known = memory_.find(key);
  if (known != memory_.end() && judge(known->second, true) == Verdict::Accepted) return;
  if (const std::string* noted = queryCache_ ? queryCache_->find(key) : nullptr) {
    const Verdict verdict = judge(*noted, false);
    if (verdict == Verdict::Accepted) return remember(key, *noted);
    if (verdict == Verdict::Wrong && warn_) warn_("a remembered answer is wrong, and was not used");
  }
  for (const auto& store : stores_) {
    const std::optional<std::string> sealed = store->get(key);
    if (!sealed) continue;
    const std::optional<std::string> value = unseal(key, *sealed);
    const Verdict verdict = value ? judge(*value, false) : Verdict::Wrong;
    if (verdict == Verdict::Wrong) store->complain("holds a wrong answer, which was not used");
    if (verdict != Verdict::Accepted) continue;
    remember(key, *value);
    for (const auto& other : stores_)
      if (store != stores_.front() && other != store) other->put({key, *sealed});
    break;
  }
  passOnComplaints();
}

void StoreChain::put(const Key& key, const std::string& value) {
  remember(key, value);
  if (stores_.empty()) return;
  const std::string sealed = seal(key, value);
  for (const auto& store : stores_) store->put({key, sealed});
  passOnComplaints();
}

void StoreChain::putIfNew(const Key& key, const std::string& value) {
  if (!memory_.contains(key) && (stores_.empty() || !stores_.front()->get(key))) put(key, value);
}

void StoreChain::flush() {
  for (const auto& store : stores_) store->flush();
  passOnComplaints();
}

void StoreChain::remember(const Key& key, const std::string& value) {
  constexpr size_t mostBytes = size_t{64} << 20;
  constexpr size_t bytesPerEntry = 128;
  if (memoryBytes_ > mostBytes) {
    memory_.clear();
    memoryBytes_ = 0;
  }
  memory_.insert_or_assign(key, value);
  memoryBytes_ += bytesPerEntry + value.size();
}

void StoreChain::passOnComplaints() {
  for (const auto& store : stores_)
    if (const auto complaint = store->takeComplaint(); complaint && warn_) warn_(*complaint);
}

} // namespace breakpath::solver
