#!/usr/bin/env bash
# Checks the format of all code and tests and lints them, after ci/test.sh has configured build/.
#   ci/lint.sh [FILE]...   clang-tidy then looks at these files only
set -euo pipefail
# shellcheck source=ci/dependencies.sh
source "$(dirname "$0")/dependencies.sh"
cd "$root"
find_toolkit

# What they find differs between versions. clang-tidy 22 is much faster than Debian's 19.
if ! have clang-format-19; then
  if can_apt; then apt_install clang-format-19; else install_tool clang-format-19 clang-format-19 clang-format-19; fi
fi
if conda_program >/dev/null; then
  clang_tidy=$deps/clang-22/bin/clang-tidy
  [[ -x $clang_tidy ]] || conda_install "$deps/clang-22" clang-tools=22 clang-22
else
  clang_tidy=clang-tidy-19
  have "$clang_tidy" || install_tool "$clang_tidy" "$clang_tidy"
fi
have shellcheck || install_tool shellcheck shellcheck shellcheck
have ruff || install_tool ruff=0.14.10 ruff ruff
have mypy || install_tool mypy=1.19.1 mypy mypy

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

sources '*.sh' '*.sbatch' '*.nhc' .ci/run | xargs shellcheck --external-sources
sources '*.py' | xargs ruff check --line-length 110
sources '*.py' | xargs ruff format --check --line-length 110
sources '*.py' | xargs mypy --strict --ignore-missing-imports
sources '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-19 --dry-run --Werror

# Two types of one name share a destructor, and neither the compiler nor the linker says so.
# shellcheck disable=SC2016  # awk expands it
clashes=$(sources '*.hpp' '*.cuh' |
  xargs awk '/^namespace gpuconform/ { space = $2 } /^(class|struct) [A-Za-z]+ .*[{]/ { print space "::" $2 }' |
  sort | uniq -d)
[[ -z $clashes ]] || die "defined in two headers: $clashes"

# clang cannot take nvcc's command lines, and its CUDA headers include one that CUDA 13 has dropped.
shims=build/clang-cuda-shims
mkdir -p "$shims"
touch "$shims/texture_fetch_functions.h"
tidy() {
  if [[ $1 == *.cu ]]; then
    "$clang_tidy" --quiet "$1" -- -x cuda -std=c++20 --cuda-host-only --cuda-path="$toolkit" -nocudalib \
      -Wno-unknown-cuda-version -I"$root" -isystem "$toolkit/include" -isystem "$toolkit/include/cccl" -idirafter "$shims"
  else
    "$clang_tidy" --quiet -p build --extra-arg=-Wno-error --extra-arg=-DFMT_CONSTEVAL= "$1" # fmt 10 predates this clang
  fi 2> >(grep -v ' warnings\? generated' >&2)
}
export -f tidy
export root toolkit shims clang_tidy
# shellcheck disable=SC2016  # the inner shell expands it
if (($# > 0)); then printf '%s\n' "$@"; else sources '*.cpp' '*.cu'; fi |
  xargs -P "$(build_jobs)" -n 1 bash -c 'tidy "$0"'
say "lint passed"
