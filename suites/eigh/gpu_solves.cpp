#include "suites/eigh/gpu_solves.hpp"

#include <deque>

#include "support/pool.hpp"

namespace gpuconform::suites {
namespace {

// The further streams serve all later checks too, since a handle takes long to make.
const kernels::Device& stream_of(const Case& c, int index) {
  static std::deque<kernels::Device> further;
  while (std::ssize(further) < index) further.emplace_back(c.gpu().cuda_ordinal.value_or(-1));
  return index == 0 ? device(c) : further[index - 1];
}

struct Stream {
  explicit Stream(const kernels::Device& on) : gpu(&on), solver(on) {}

  const kernels::Device* gpu;
  kernels::EighStream solver;
};

}  // namespace

Solve on_gpu(const Case& c, int streams) {
  const auto pool = std::make_shared<Pool<Stream>>();
  for (int index = 0; index < streams; ++index) pool->add(std::make_unique<Stream>(stream_of(c, index)));
  return [pool](const kernels::EighMethod& method, const Batch& batch) {
    const auto stream = pool->borrow();
    stream->gpu->make_current();
    return stream->solver.solve(method, batch);
  };
}

}  // namespace gpuconform::suites
