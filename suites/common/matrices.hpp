#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reference/eigh/problem.hpp"

// Matrices in files.
namespace gpuconform::suites {

struct Matrices {
  reference::Element element = reference::Element::fp64;
  std::vector<reference::ComplexMatrix> members;
  bool is_batch = false;
};

enum class Symmetry : std::uint8_t { hermitian, any };

// They are finite, and exactly Hermitian if that is asked. Throws BadInput, which names the file.
Matrices read_matrices(const std::filesystem::path& path, Symmetry symmetry = Symmetry::hermitian);

reference::Element holding_both(reference::Element a, reference::Element b);

// The members must be square.
std::string to_npy(const Matrices& matrices);

}  // namespace gpuconform::suites
