#!/usr/bin/env bash
# Has the program of ci/test.sh load the real libraries of CUDA's first and last release 12, and of its own, and
# looks in them for every function that it may call. They load without a GPU.
set -euo pipefail
# shellcheck source=ci/dependencies.sh
source "$(dirname "$0")/dependencies.sh"
# shellcheck source=ci/expect.sh
source "$root/ci/expect.sh"
conda_program >/dev/null || die "CUDA's releases come from conda-forge: install micromamba"
export CUDA_VISIBLE_DEVICES='' LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
gpuconform=$root/build/bin/gpuconform

# Without one of these, only the cases or the variant that need it are left out.
declare -A may_lack=(
  [12.0]='cublasLtEmulationDesc.*|cublasSetEmulationStrategy|cublas.*GroupedBatched.*|cusolverDnX(geev|syevBatched).*|cusparse(Create(Bsr|SlicedEll)|SpMV_preprocess)'
  [12.9]='cublasLtEmulationDesc.*'
  [13.0]='')

# A name without _v2 stands for both, as in cuBLAS's header.
exported() {
  nm --dynamic --defined-only --format=just-symbols "$1"/lib{cublas,cublasLt,cusolver,cusparse,cufft,nvrtc}.so.1? |
    sed 's/@.*//; p; s/_v2//' | sort -u
}

find_toolkit
own=$(dirname "$(realpath "$("$gpuconform" doctor | awk '$1 == "cublas" { print $3 }' || true)")")
# The program's other strings, such as the names of types, are no function of the release that built it.
{
  strings "$root/build/kernels/libkernels.a" | grep -Fxf <(exported "$own")
  "$root/build/testing/drawn_functions"
} | sort -u >called
(($(wc -l <called) > 400)) || die "too few functions were found in the program"

for release in "${!may_lack[@]}"; do
  folder=$own
  if ! nvcc --version | grep -q "release $release,"; then
    get_cuda_libraries "$release"
    folder=$cuda_prefix/lib
  fi
  missing=$(comm -23 called <(exported "$folder") | grep -Evx "${may_lack[$release]}" || true)
  [[ -z $missing ]] || die "CUDA $release lacks $missing"
  expect 2 "toolkit $release," env LD_LIBRARY_PATH="$folder" "$gpuconform" doctor
  # Those of one release, and of no other.
  expect 0 '^7$' sh -c "LD_LIBRARY_PATH='$folder' '$gpuconform' doctor |
    grep -Ec '^(cublas|cublaslt|cusolver|cusparse|cufft|nvrtc|nvjitlink) .* $(dirname "$(realpath "$folder"/libcublas.so.1?)")/lib'"
  expect 0 "nvJitLink $release:" env LD_LIBRARY_PATH="$folder" "$gpuconform" run --skip stack --check 'jit.nv*/loop' --output out
done

# cuSPARSE has one name in both major versions, and must not be taken from the other.
get_cuda_libraries 12.0
mkdir part
ln -s "$cuda_prefix"/lib/libcublas*.so.12 part/
[[ $cuda_major == 12 ]] || expect 1 '^0$' sh -c "LD_LIBRARY_PATH=part '$gpuconform' doctor | grep -Ec '^(cusparse|cusolver|nvrtc) .* $own/'"
expect 2 "toolkit $cuda_major" env LD_LIBRARY_PATH=part "GPUCONFORM_CUDA=$cuda_major" "$gpuconform" doctor
say "each release loaded, and has the $(wc -l <called) functions that it must"
