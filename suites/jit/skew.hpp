#pragma once

#include "kernels/error.hpp"
#include "suites/jit/compilers.hpp"

// What it means when one part of the stack refuses the output of another.
namespace gpuconform::suites {

void judge_refused_link(const Compiler& ptxas, const Compiler& linker, const std::string& words,
                        Outcome& outcome);

// False if an error of that kind only says that the linker could not be tried.
bool is_refusal(const Compiler& ptxas, const Compiler& linker, kernels::Error::Kind kind);

// `emitted` is the version of PTX that `compiler` writes.
void judge_ptx_version(const Version& driver_takes, const Version& emitted, const std::string& compiler,
                       Outcome& outcome);

}  // namespace gpuconform::suites
