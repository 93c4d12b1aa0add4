#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace gpuconform {

// Things that threads take turns with. It must outlive what it has lent.
template <class T>
class Pool {
 public:
  void add(std::unique_ptr<T> thing) {
    const std::scoped_lock lock(guard_);
    idle_.push_back(std::move(thing));
    returned_.notify_one();
  }

  // Waits until one is idle. It comes back when the pointer goes.
  auto borrow() {
    std::unique_lock lock(guard_);
    returned_.wait(lock, [&] { return !idle_.empty(); });
    const auto give_back = [this](T* thing) { add(std::unique_ptr<T>(thing)); };
    std::unique_ptr<T, decltype(give_back)> lent(idle_.back().release(), give_back);
    idle_.pop_back();
    return lent;
  }

 private:
  std::mutex guard_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace gpuconform
