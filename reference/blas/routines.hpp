#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpuconform::reference {

// A routine of BLAS, in all its types.
struct Routine {
  enum class Kind : std::uint8_t {
    // Level 1.
    axpy,
    scal,
    copy,
    swap,
    rot,
    dot,
    asum,
    nrm2,
    amax,
    amin,
    // Levels 2 and 3, where a vector is a matrix of one column.
    product,     // C = alpha A B + beta C
    triangular,  // B = alpha A B
    solve,       // B = alpha A^-1 B
    update,      // C = alpha A B' + beta C; with `twice`, plus the same with A and B exchanged
    geam,
    dgmm,
  };
  enum class Structure : std::uint8_t { general, symmetric, hermitian, triangular };
  enum class Storage : std::uint8_t { full, band, packed };
  // Bits of `flags`.
  static constexpr unsigned real_alpha = 1;
  static constexpr unsigned real_beta = 2;
  static constexpr unsigned conjugates = 4;  // a general routine's second vector, or a dot product's first
  static constexpr unsigned twice = 8;

  std::string_view name;  // cuBLAS's, without its type. tgemm is the typed gemm, such as cublasSgemm
  int level;
  std::string_view types;      // of "sdcz"
  std::string_view arguments;  // after the handle
  Kind kind;
  Structure structure = Structure::general;  // of A, or of what is updated
  Storage storage = Storage::full;
  unsigned flags = 0;

  [[nodiscard]] bool takes(std::string_view argument) const;
  [[nodiscard]] bool is_structured() const {
    return structure != Structure::general || storage != Storage::full;
  }
  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
};

std::span<const Routine> routines();

}  // namespace gpuconform::reference
