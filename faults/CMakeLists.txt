# Test only: nothing here is linked into the program.
gpuconform_folder(gpuconform_faults MODULE fault.cpp interposers.cpp stolen_cpu.cpp)
target_include_directories(gpuconform_faults SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${NCCL_INCLUDE_DIR}")
target_link_libraries(gpuconform_faults PRIVATE ${CMAKE_DL_LIBS})

gpuconform_tests(fault_tests LABEL gpu USES suites program_testing SOURCES faults_test.cpp)
target_compile_definitions(fault_tests PRIVATE "FAULTS=\"$<TARGET_FILE:gpuconform_faults>\"")
add_dependencies(fault_tests gpuconform_faults)
