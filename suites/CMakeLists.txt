# An object library: a static one would drop the checks, which nothing refers to.
gpuconform_folder(suites OBJECT
  boundary.cpp
  burn/matmul.cpp
  burn/telemetry.cpp
  burn/timeline.cpp
  collectives/calls.cpp
  collectives/context.cpp
  collectives/data_parallel.cpp
  collectives/links.cpp
  collectives/lone_average.cpp
  collectives/operations.cpp
  collectives/peer_copy.cpp
  eigh/attempt.cpp
  eigh/batches.cpp
  eigh/file.cpp
  eigh/hard.cpp
  eigh/judgement.cpp
  eigh/latency.cpp
  eigh/matrix_files/market.cpp
  eigh/matrix_files/matrices.cpp
  eigh/matrix_files/npy.cpp
  eigh/matrix_files/numbers.cpp
  eigh/matrix_files/table.cpp
  eigh/repeats.cpp
  eigh/residual.cpp
  eigh/sweep.cpp
  eigh/throughput.cpp
  facts/compilers.cpp
  facts/python.cpp
  framework/checks.cpp
  framework/python.cpp
  framework/trials.cpp
  jit/cache.cpp
  jit/codegen.cpp
  jit/compilers.cpp
  jit/latency.cpp
  jit/parallel.cpp
  jit/skew.cpp
  matmul/exact.cpp
  matmul/fused.cpp
  matmul/judgement.cpp
  matmul/precision.cpp
  matmul/search.cpp
  matmul/setup.cpp
  matmul/shapes.cpp
  matmul/throughput.cpp
  matmul/verified_loop.cpp
  memory/bandwidth.cpp
  memory/host_copy.cpp
  memory/judgement.cpp
  memory/pattern.cpp
  scf/judgement.cpp
  scf/loops.cpp
  speed/cpu.cpp
  speed/expectation.cpp
  speed/speed.cpp
  stack/bad_versions.cpp
  stack/compilers.cpp
  stack/driver.cpp
  stack/driver_causes.cpp
  stack/frameworks.cpp
  stack/gpu_busy.cpp
  stack/gpu_count.cpp
  stack/gpus.cpp
  stack/host.cpp
  stack/knowledge.cpp
  stack/libraries.cpp
  stack/library_path.cpp
  stack/packages.cpp
  stack/ptxas_choice.cpp
  stack/rule.cpp
  stack/toolkit.cpp
  stack/version.cpp
  units/judgement.cpp
  units/units.cpp)
target_link_libraries(suites PUBLIC harness kernels reference PRIVATE nlohmann_json::nlohmann_json)
gpuconform_embed(suites
  definitions/full.json
  definitions/quick.json
  definitions/smoke.json
  definitions/stress.json
  framework/python/gpuconform_environment.py
  framework/python/gpuconform_jax.py
  framework/python/gpuconform_loops.py
  framework/python/gpuconform_tasks.py
  framework/python/gpuconform_torch.py
  framework/python/serve.py
  known_defects.json
  speed/peaks.json
  stack/data/bad_versions.json
  stack/data/jax.json
  stack/data/releases.json
  stack/data/variables.json
  stack/data/xids.json)

add_executable(gpuconform main.cpp)
target_link_libraries(gpuconform PRIVATE suites)
list(JOIN CMAKE_CUDA_ARCHITECTURES " sm_" architectures)
string(REPLACE "-real" "" architectures "sm_${architectures}")
target_compile_definitions(gpuconform PRIVATE
  "GPUCONFORM_VERSION=\"${PROJECT_VERSION}\"" "GPUCONFORM_ARCHITECTURES=\"${architectures}\"")
set_target_properties(gpuconform PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(BUILD_TESTING)
  # For tests that start the program.
  add_library(program_testing INTERFACE)
  target_link_libraries(program_testing INTERFACE harness_testing)
  target_compile_definitions(program_testing INTERFACE "GPUCONFORM=\"$<TARGET_FILE:gpuconform>\"")
  add_dependencies(program_testing gpuconform)

  gpuconform_tests(suites_tests USES suites program_testing nlohmann_json::nlohmann_json SOURCES
    burn/telemetry_test.cpp
    burn/timeline_test.cpp
    collectives/collectives_test.cpp
    eigh/matrix_files/matrices_test.cpp
    eigh/repeats_test.cpp
    eigh/sweep_test.cpp
    framework/framework_test.cpp
    jit/jit_test.cpp
    judgements_test.cpp
    program_test.cpp
    speed/speed_test.cpp
    stack/rules_test.cpp
    stack/stack_test.cpp)
  gpuconform_tests(gpu_tests LABEL gpu USES suites program_testing SOURCES gpu_test.cpp)
endif()
