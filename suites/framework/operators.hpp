#pragma once

#include "harness/check/domain.hpp"
#include "reference/operators/outputs.hpp"
#include "suites/framework/python.hpp"

// Attention, convolution and batch normalisation, as a framework's users call them.
namespace gpuconform::suites {

// A case as a Python script. The same script is run and is saved as a reproducer.
class OperatorCall {
 public:
  // Throws BadInput.
  explicit OperatorCall(std::string_view text);

  // `device` is cuda, or cpu in a test.
  [[nodiscard]] harness::Trial try_in(Python& python, const std::string& device) const;
  [[nodiscard]] std::string reproducer(const std::string& heading, const harness::Trial& trial,
                                       const std::string& device) const;

  std::string framework;
  bool uses_cudnn = false;

 private:
  [[nodiscard]] std::string script(const std::string& heading, const std::string& device,
                                   const std::string& verdict) const;

  std::string operator_name_;
  std::string settings_;
  std::function<std::vector<reference::TensorOutput>()> outputs_;
};

// The ordinary cases of framework.attention or framework.convolution.
std::vector<std::string> fixed_operator_cases(const std::string& check, const std::string& framework);

// Whether a framework's error says so.
bool lacks_memory(const std::string& error);

}  // namespace gpuconform::suites
