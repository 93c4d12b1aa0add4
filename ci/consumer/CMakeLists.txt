# A project that uses the installed package.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES NONE)
enable_testing()

find_package(gpuconform 0.1 REQUIRED)
gpuconform_add_tests(SUITE quick SKIP_WITHOUT_GPU)
set(family "the project's own variable")
gpuconform_add_tests(SUITE smoke PER family PREFIX node LABELS health TIMEOUT 60 ARGS --seed 7)
