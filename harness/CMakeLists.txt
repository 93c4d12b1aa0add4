gpuconform_folder(harness STATIC
  check/check.cpp
  check/outcome.cpp
  check/parameters.cpp
  cluster/coordinator.cpp
  cluster/group.cpp
  cluster/letter.cpp
  cluster/line.cpp
  cluster/member.cpp
  cluster/narrowing.cpp
  cluster/network.cpp
  cluster/roster.cpp
  cluster/seat.cpp
  cluster/switchboard.cpp
  cluster/wording.cpp
  commands/command_line.cpp
  commands/doctor.cpp
  commands/examination.cpp
  commands/facts_file.cpp
  commands/list.cpp
  commands/manual.cpp
  commands/reference.cpp
  commands/report_file.cpp
  commands/run.cpp
  commands/run_options.cpp
  console/options.cpp
  console/progress.cpp
  planning/blame.cpp
  planning/devices.cpp
  planning/duration.cpp
  planning/plan.cpp
  planning/python.cpp
  planning/selection.cpp
  planning/suite.cpp
  recording/merge.cpp
  recording/recorder.cpp
  reports/commands.cpp
  reports/extras.cpp
  reports/output.cpp
  workers/gpu_locks.cpp
  workers/job.cpp
  workers/probe.cpp
  workers/process.cpp
  workers/protocol.cpp
  workers/scheduler.cpp
  workers/stop.cpp
  workers/temporary.cpp
  workers/watchdog.cpp
  workers/worker.cpp
  workers/worker_main.cpp)
target_link_libraries(harness PUBLIC results PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

if(BUILD_TESTING)
  # The real harness round checks that misbehave on request, on a node that is only described.
  add_executable(misbehaving testing/misbehaving.cpp)
  target_link_libraries(misbehaving PRIVATE harness)

  gpuconform_folder(harness_testing STATIC testing/session.cpp)
  target_link_libraries(harness_testing PUBLIC harness)

  gpuconform_tests(harness_tests USES harness_testing results_testing SOURCES
    check/check_test.cpp
    cluster/cluster_test.cpp
    cluster/planning_test.cpp
    commands/run_test.cpp
    planning/planning_test.cpp
    reports/commands_test.cpp
    workers/workers_test.cpp)
  target_compile_definitions(harness_tests PRIVATE "MISBEHAVING=\"$<TARGET_FILE:misbehaving>\"")
  add_dependencies(harness_tests misbehaving)
endif()
