#pragma once

#include "kernels/matmul/matmul.hpp"
#include "suites/common/check.hpp"

// What the matmul checks share before they multiply.
namespace gpuconform::suites {

reference::Format format_of(const Request& request);
std::string_view format_name(const reference::GemmProblem& product);

std::string gpu_has_format(const Case& c);
// Why this GPU, with this cuBLAS, cannot multiply in that format, or nothing.
std::string why_unsupported(const Case& c, reference::Format wanted);

// Both, unless the route names one. Classic cuBLAS has no fp8.
std::vector<kernels::Api> apis_for(const Request& request);
// For a check that calls cuBLASLt, and for one that calls both.
std::vector<Route> by_classic_api(const Request& request);
std::vector<Route> by_each_api(const Request& request);
std::string_view api_name(kernels::Api api);

// With sizes and padding rounded up to 16 for the 8-bit formats, as cuBLASLt requires.
reference::GemmProblem aligned(reference::GemmProblem product);

// On a GPU that others are using, a product that takes little memory.
reference::GemmProblem shrink_if_busy(const Case& c, reference::GemmProblem product);

// Of holding `copies` of the operands and computing the product once.
Cost cost_of(const reference::GemmProblem& product, int copies);

// All that its answer depends on.
std::string case_text(const reference::GemmProblem& product, std::string_view how);

// "4096x4096x8192", and whatever else is not the usual.
std::string describe(const reference::GemmProblem& product);

}  // namespace gpuconform::suites
