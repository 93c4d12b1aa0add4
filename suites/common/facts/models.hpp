#pragma once

#include <span>
#include <vector>

#include "suites/common/facts/compatibility.hpp"

// What a GPU's name says about it.
namespace gpuconform::suites {

// Whether the GPU's name has one of these as whole words, in any case. An H200 is no H20, and no GH200.
bool is_named(const results::Gpu& gpu, std::span<const std::string> names);

// A card of capability 0 if the name is not listed.
const GpuModel& model_of(const results::Gpu& gpu);

// The node's GPUs of the same name, with itself.
std::vector<const results::Gpu*> siblings_of(const results::Gpu& gpu, const results::Node& node);

// A GeForce or a laptop's GPU, in a machine that nobody has built to a specification.
bool is_consumer(const results::Gpu& gpu);
bool is_laptop(const results::Gpu& gpu);

// Empty if the facts do not tell.
std::optional<bool> is_virtual(const results::Gpu& gpu, const results::Node& node);

}  // namespace gpuconform::suites
