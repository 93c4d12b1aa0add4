#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "suites/common/check.hpp"

// A benchmark measures both sides of its ratio in one run. Those that need a GPU take CUDA's first.
namespace gpuconform::benchmarks {

const kernels::Device& gpu();

// Runs `body` once. An exception or a wrong answer becomes the benchmark's error, and the program's exit
// code 1.
void add(const std::string& name,
         const std::function<void(benchmark::UserCounters&, harness::Outcome&)>& body);

// Runs a program that stands beside this one, behind the words of `launcher`, and returns the end of its
// output.
std::string run_beside(const std::vector<std::string>& launcher, const std::string& program,
                       const std::vector<std::string>& arguments);

// The number that a script beside this program prints, under the python3 on PATH.
double ask_pytorch(const std::string& script = "gpuconform-bench.py",
                   const std::vector<std::string>& arguments = {});

// Of all threads.
double cpu_seconds(const std::function<void()>& work);

void add_all_reduce();
void add_fleet();
void add_generated();
void add_like_gpus();
void add_judges();
void add_matmul();
void add_memory();
void add_scf();
void add_suites();
void add_train();

}  // namespace gpuconform::benchmarks
