#!/usr/bin/env bash
# The tests of the CUDA-free folders under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
# shellcheck source=ci/dependencies.sh
source "$(dirname "$0")/dependencies.sh"
cd "$root"

find_toolkit
get_build_tools
get_libraries tests
cmake --preset sanitize --log-level=WARNING
cmake --build build-sanitize --parallel "$(build_jobs)"
# The test with 160 nodes starts over 300 processes, which is too many under the sanitizers.
ctest --test-dir build-sanitize --output-on-failure --no-tests=error --parallel "$(build_jobs)" \
  --exclude-regex "traffic grows"
