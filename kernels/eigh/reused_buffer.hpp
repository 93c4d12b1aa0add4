#pragma once

#include <algorithm>
#include <optional>

#include "kernels/runtime/context.hpp"

namespace gpuconform::kernels {

// GPU memory for one solve after another. Allocating and freeing it takes longer than a small solve.
class ReusedBuffer {
 public:
  explicit ReusedBuffer(const Context& context) : context_(&context) {}

  // At least so many bytes, all poison. It is valid until the next call.
  const Buffer& poisoned(std::size_t bytes) {
    if (buffer_ && buffer_->size() >= bytes) {
      buffer_->fill(reference::poison);
      return *buffer_;
    }
    return buffer_.emplace(*context_, std::max(bytes, least_bytes));
  }

  template <class T>
  const Buffer& holding(const std::vector<T>& content) {
    const Buffer& buffer = poisoned(content.size() * sizeof(T));
    buffer.upload(std::as_bytes(std::span(content)));
    return buffer;
  }

 private:
  static constexpr std::size_t least_bytes = 1 << 20;  // so that a sweep of small sizes allocates once

  const Context* context_;
  std::optional<Buffer> buffer_;
};

}  // namespace gpuconform::kernels
