// Copy on write, so that a fork costs little more than what either side changes afterwards.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace breakpath::interp {

/// A value that is shared between copies until one of them edits it. It may be empty. Not
/// thread-safe.
template <typename T>
class Cow {
public:
  Cow() = default;
  explicit Cow(std::in_place_t) : box_(new Box()) {}
  Cow(const Cow& other) : box_(other.box_) {
    if (box_) ++box_->owners;
  }
  Cow(Cow&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Cow& operator=(Cow other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Cow() {
    if (box_ && --box_->owners == 0) delete box_;
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }

  /// The reference is good until this is copied. An empty one gets a default value.
  T& edit() {
    if (!box_) {
      box_ = new Box();
    } else if (box_->owners > 1) {
      --box_->owners;
      box_ = new Box{1, box_->value};
    }
    return box_->value;
  }

private:
  struct Box {
    uint32_t owners = 1;
    T value{};
  };
  Box* box_ = nullptr;
};

/// Counters that start at zero, of which a path touches few.
class Counters {
public:
  uint64_t operator[](size_t index) const {
    const size_t chunk = index / chunkSize;
    return chunk < chunks_.size() && chunks_[chunk] ? (*chunks_[chunk])[index % chunkSize] : 0;
  }
  uint64_t increment(size_t index) {
    const size_t chunk = index / chunkSize;
    if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
    return ++chunks_[chunk].edit()[index % chunkSize];
  }
  void takeBack(size_t index) { --chunks_[index / chunkSize].edit()[index % chunkSize]; }
  void clear() { chunks_.clear(); }

private:
  static constexpr size_t chunkSize = 128;
  std::vector<Cow<std::array<uint64_t, chunkSize>>> chunks_;
};

} // namespace breakpath::interp
