#pragma once

#include "harness/console/options.hpp"
#include "harness/product.hpp"

namespace gpuconform::harness {

Subcommand run_command(const Product& product);
Subcommand doctor_command(const Product& product);
Subcommand list_command(const Product& product);
Subcommand reference_command();

}  // namespace gpuconform::harness
