gpuconform_folder(results STATIC
  compare/effects.cpp
  compare/stack.cpp
  compare/statistics.cpp
  compare/tally.cpp
  compare/work.cpp
  diff/baseline.cpp
  diff/diff.cpp
  diff/metrics.cpp
  diff/side.cpp
  diff/statuses.cpp
  excuses.cpp
  excuses_json.cpp
  files.cpp
  grouping.cpp
  fleet/census.cpp
  fleet/drift.cpp
  fleet/fleet.cpp
  fleet/hostlist.cpp
  fleet/odd_stacks.cpp
  formats/benchmark.cpp
  formats/charts.cpp
  formats/csv.cpp
  formats/diff_document.cpp
  formats/fleet_document.cpp
  formats/html.cpp
  formats/judgements_json.cpp
  formats/junit.cpp
  formats/markup.cpp
  formats/names.cpp
  formats/plain.cpp
  formats/prometheus.cpp
  formats/report_charts.cpp
  formats/report_page.cpp
  json.cpp
  report.cpp
  report_json.cpp
  siblings.cpp
  store.cpp
  terminal.cpp
  text.cpp
  text_format.cpp
  utc.cpp)
target_link_libraries(results PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
# Only text_format.cpp compiles fmt's implementation; everything else sees its declarations.
target_include_directories(results SYSTEM PUBLIC
  "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>")

# Invented reports, for tests and benchmarks.
gpuconform_folder(results_testing STATIC EXCLUDE_FROM_ALL testing/generated.cpp)
target_link_libraries(results_testing PUBLIC results)
if(BUILD_TESTING)
  add_executable(sample_reports testing/sample_reports.cpp)
  target_link_libraries(sample_reports PRIVATE results_testing)
endif()

gpuconform_tests(results_tests USES results_testing nlohmann_json::nlohmann_json SOURCES
  diff/diff_test.cpp
  excuses_test.cpp
  files_test.cpp
  fleet/fleet_test.cpp
  formats/formats_test.cpp
  report_test.cpp
  siblings_test.cpp
  terminal_test.cpp
  text_test.cpp)
