#include "suites/matmul/setup.hpp"

#include "suites/common/speed/expectation.hpp"

namespace gpuconform::suites {

using reference::Format;
using reference::GemmProblem;
using reference::Operand;

constexpr const char* classic_route = "by classic cuBLAS";
constexpr const char* lt_route = "by cuBLASLt alone";

Format format_of(const Request& request) { return named<Format>(reference::format_names, request.variant()); }

std::string_view format_name(const GemmProblem& product) {
  return reference::format_names.at(static_cast<std::size_t>(product.format));
}

std::string why_unsupported(const Case& c, Format wanted) {
  const int capability = results::capability_of(c.gpu().arch).value();
  const int first = kernels::first_capability(wanted);
  if (capability < first) return format("{} has no such units; they came with sm_{}", c.gpu().arch, first);
  const auto old = cublas_before(c.node, Version("12.1.3"));
  if (wanted != Format::fp8 || capability != 89 || !old) return "";
  return format("cuBLAS {} has no fp8 for sm_89; it came with CUDA 12.1 Update 1", old->text());
}

std::string gpu_has_format(const Case& c) { return why_unsupported(c, format_of(c)); }

std::vector<kernels::Api> apis_for(const Request& request) {
  if (format_of(request) == Format::fp8 || request.route == lt_route) return {kernels::Api::cublaslt};
  if (request.route == classic_route) return {kernels::Api::classic};
  return {kernels::Api::cublaslt, kernels::Api::classic};
}

std::vector<Route> by_classic_api(const Request& request) {
  if (format_of(request) == Format::fp8) return {};
  return {{classic_route}};
}

std::vector<Route> by_each_api(const Request& request) {
  if (format_of(request) == Format::fp8) return {};
  return {{classic_route}, {lt_route}};
}

std::string_view api_name(kernels::Api api) { return api == kernels::Api::cublaslt ? "cuBLASLt" : "cuBLAS"; }

GemmProblem aligned(GemmProblem product) {
  if (encoding(product.number(Operand::a)).bytes > 1) return product;
  for (std::int64_t* size : {&product.m, &product.n, &product.k, &product.padding})
    *size = (*size + 15) / 16 * 16;
  return product;
}

GemmProblem shrink_if_busy(const Case& c, GemmProblem product) {
  if (!results::is_busy(c.gpu())) return product;
  for (std::int64_t* size : {&product.m, &product.n, &product.k}) *size = std::min<std::int64_t>(*size, 2048);
  return product;
}

Cost cost_of(const GemmProblem& product, int copies) {
  const auto bytes = [&](Operand operand) {
    return copies * static_cast<double>(product.layout(operand).bytes());
  };
  const double gpu_bytes = bytes(Operand::a) + bytes(Operand::b) + bytes(Operand::c);
  const double rate = product.format == Format::fp64 ? 5e12 : 5e13;  // most GPUs have few fp64 units
  return {0.05 + product.operations() / rate + bytes(Operand::c) / 2e9, gpu_bytes, bytes(Operand::c)};
}

std::string case_text(const GemmProblem& product, std::string_view how) {
  return format("{} {} inputs {} seed {} {}", format_name(product), describe(product),
                static_cast<int>(product.inputs), product.seed, how);
}

std::string describe(const GemmProblem& product) {
  std::string text = format("{}x{}x{}", product.m, product.n, product.k);
  if (!product.transpose_a || product.transpose_b)
    text += format(" {}{}", product.transpose_a ? 'T' : 'N', product.transpose_b ? 'T' : 'N');
  if (product.output == reference::Output::narrow) text += " to 16 bits";
  if (product.batch > 1) text += format(" batch {}", product.batch);
  if (product.padding > 0) text += format(" padding {}", product.padding);
  if (product.alpha != 1 || product.beta != 0)
    text += format(" alpha {} beta {}", product.alpha, product.beta);
  if (product.integer_range() == product.most_integer)
    text += format(" of integers to {}", product.most_integer);
  if (product.distribution != reference::Distribution::plain)
    text += format(" of {} values",
                   reference::distribution_names.at(static_cast<std::size_t>(product.distribution)));
  if (product.scaling != reference::Scaling::none)
    text += format(" with scaled {}", reference::scaling_names.at(static_cast<std::size_t>(product.scaling)));
  if (product.on_cuda_cores) text += " on CUDA cores";
  return text;
}

}  // namespace gpuconform::suites
