#include "support/pool.hpp"

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <thread>

namespace gpuconform {
namespace {

TEST_CASE("A pool lends each thing to one thread at a time, and gets it back after an exception") {
  Pool<std::atomic<int>> pool;
  for (int i = 0; i < 2; ++i) pool.add(std::make_unique<std::atomic<int>>(0));
  std::atomic<int> shared = 0;
  std::atomic<int> turns = 0;
  const auto take_turn = [&] {
    const auto users = pool.borrow();
    if (++*users > 1) ++shared;
    std::this_thread::yield();
    --*users;
    throw std::bad_alloc();
  };
  {
    std::vector<std::jthread> threads(5);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int turn = 0; turn < 100; ++turn) {
          try {
            take_turn();
          } catch (const std::bad_alloc&) {
            ++turns;
          }
        }
      });
    }
  }
  CHECK(shared == 0);
  CHECK(turns == 500);
}

}  // namespace
}  // namespace gpuconform
