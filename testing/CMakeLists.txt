# Nothing here is linked into the program.

gpuconform_library(invented_reports STATIC invented_reports.cpp month.cpp recorded_fleet.cpp)
target_link_libraries(invented_reports PUBLIC results PRIVATE locations)

gpuconform_library(locations STATIC locations.cpp)
set_source_files_properties(locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
if(NOT BUILD_TESTING)
  return()
endif()

gpuconform_library(sessions STATIC session.cpp)
target_link_libraries(sessions PUBLIC harness)

gpuconform_library(test_training STATIC cpu_training.cpp faults/train.cpp)
target_link_libraries(test_training PUBLIC reference)

foreach(writer sample_reports manual_reports)
  add_executable(${writer} ${writer}.cpp)
  target_link_libraries(${writer} PRIVATE invented_reports)
endforeach()

# The real harness round checks that misbehave on request, on a node that is only described.
add_executable(misbehaving misbehaving.cpp toy_domain.cpp)
target_link_libraries(misbehaving PRIVATE harness reference)
target_precompile_headers(misbehaving REUSE_FROM precompiled)

if(GPUCONFORM_CUDA)
  add_library(gpuconform_faults SHARED faults/fault.cpp faults/stolen_cpu.cpp faults/cublas.cpp faults/cusolver.cpp
              faults/nccl.cpp faults/other_libraries.cpp)
  target_include_directories(gpuconform_faults PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(gpuconform_faults SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${NCCL_INCLUDE_DIR}")
  target_link_libraries(gpuconform_faults PRIVATE ${CMAKE_DL_LIBS})

  # A folder for LD_LIBRARY_PATH, with one library under both of the driver's names.
  foreach(driver mock_driver old_mock_driver)
    add_library(${driver} MODULE mock_driver.cpp)
    target_include_directories(${driver} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${NVML_INCLUDE_DIR}")
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${driver}s")
    set_target_properties(${driver} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}" OUTPUT_NAME nvidia-ml SUFFIX .so.1)
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK libnvidia-ml.so.1 "${folder}/libcuda.so.1" SYMBOLIC)
    add_dependencies(suites_tests ${driver})
  endforeach()
  target_compile_definitions(old_mock_driver PRIVATE OLD_DRIVER)

  gpuconform_tests(fault_tests LABEL gpu USES suites sessions SOURCES faults/faults_test.cpp faults/burn_test.cpp)
  add_dependencies(fault_tests gpuconform gpuconform_faults)

  add_executable(drawn_functions drawn_functions.cpp)
  target_link_libraries(drawn_functions PRIVATE suites)
  target_precompile_headers(drawn_functions REUSE_FROM precompiled)

  add_executable(rig rig/rig.cpp faults/train_on_gpu.cpp)
  target_link_libraries(rig PRIVATE application suites gpuconform_faults test_training)
  target_precompile_headers(rig REUSE_FROM precompiled)

  gpuconform_tests(rig_tests LABEL gpu USES sessions SOURCES rig/rig_test.cpp)
  add_dependencies(rig_tests rig gpuconform)

  gpuconform_tests(train_fault_tests LABEL gpu USES suites sessions gpuconform_faults test_training
                   SOURCES faults/train_test.cpp faults/train_on_gpu.cpp)
  add_dependencies(train_fault_tests rig gpuconform)
endif()
