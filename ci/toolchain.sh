#!/usr/bin/env bash
# Sourced by dependencies.sh: CUDA and g++ from conda-forge, which need no root and no driver.

# The last release that has the V100. What it builds starts on any driver from 525.
# shellcheck disable=SC2034  # the other scripts use it
portable_cuda=12.9
cuda_libraries=(cuda-nvrtc libnvjitlink libcublas libcusolver libcusparse libcufft)

# get_cuda_libraries RELEASE: sets `cuda_prefix`. Without their dependencies, which would bring a C++ compiler.
get_cuda_libraries() {
  cuda_prefix=${deps:?}/cuda-$1
  # nvJitLink is pinned, since a later one declares that it suits every release.
  compgen -G "$cuda_prefix/conda-meta/libnvjitlink-$1.*" >/dev/null ||
    conda_install "$cuda_prefix" --no-deps "cuda-version=$1" "libnvjitlink=$1" cuda-cudart cuda-nvcc-tools "${cuda_libraries[@]}"
}

use_cuda() {
  local platform packages
  platform=$(conda_platform)
  get_cuda_libraries "$1"
  packages=(cuda-nvcc-impl "cuda-"{nvcc-dev,cudart,cudart-dev,cudart-static,cccl,driver-dev}"_$platform"
    cuda-cudart-{dev,static} cuda-nvml-dev "${cuda_libraries[@]/%/-dev}")
  # These were part of nvcc's own packages before.
  if at_least 12.2 "$1"; then packages+=(cuda-nvvm-{tools,impl} cuda-crt-tools "cuda-"{crt,nvvm}"-dev_$platform"); fi
  compgen -G "$cuda_prefix/conda-meta/libcufft-dev-*" >/dev/null ||
    conda_install "$cuda_prefix" --no-deps "cuda-version=$1" "libnvjitlink-dev=$1" "${packages[@]}"
  export CUDAToolkit_ROOT=$cuda_prefix PATH=$cuda_prefix/bin:$PATH
}

# Every nvcc from 12.0 on takes g++ 12. What this one builds needs only glibc 2.28, which is that of RHEL 8.
use_portable_compiler() {
  local platform
  platform=$(conda_platform)
  compiler_prefix=$deps/gxx-12
  [[ -d $compiler_prefix/conda-meta ]] ||
    conda_install "$compiler_prefix" "gxx_impl_$platform=12" "sysroot_$platform=2.28" zlib
  CXX=$compiler_prefix/bin/$(uname -m)-conda-linux-gnu-g++
  export CXX CC=${CXX%g++}gcc CUDAHOSTCXX=$CXX NVCC_PREPEND_FLAGS="-ccbin $CXX"
  export LDFLAGS="-static-libstdc++ -static-libgcc"
  # The system's headers are those of its own glibc, so the libraries come from conda-forge, and first.
  system_prefixes=()
  export CMAKE_PREFIX_PATH=$compiler_prefix:${GPUCONFORM_LIBRARIES:?}
}
