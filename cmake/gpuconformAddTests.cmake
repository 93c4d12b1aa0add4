# gpuconform_add_tests: one CTest test for each check or family of a suite. docs/installing.md has its arguments.

cmake_policy(VERSION 3.16...3.25)

# Sets `names` to the suite's checks without their variants, or to its families.
function(_gpuconform_list suite per)
  get_target_property(program gpuconform::gpuconform IMPORTED_LOCATION)
  execute_process(COMMAND "${program}" list --suite "${suite}" --format json
    OUTPUT_VARIABLE listing ERROR_VARIABLE problem RESULT_VARIABLE code)
  if(NOT code EQUAL 0)
    message(FATAL_ERROR "gpuconform_add_tests: ${problem}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}")
  string(REGEX MATCHALL "\"id\": \"[^/\"]+" names "${listing}")
  list(TRANSFORM names REPLACE "\"id\": \"" "")
  # The rules take no time, and each alone would mostly have nothing to judge.
  list(TRANSFORM names REPLACE "^stack\\..*" "stack")
  if(per STREQUAL "family")
    list(TRANSFORM names REPLACE "\\..*" "")
  endif()
  list(REMOVE_DUPLICATES names)
  set(names "${names}" PARENT_SCOPE)
endfunction()

function(gpuconform_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "SKIP_WITHOUT_GPU"
    "SUITE;PER;PREFIX;TIMEOUT;DURATION;RESOURCE_LOCK" "LABELS;ARGS")
  foreach(preset SUITE=quick PER=check PREFIX=gpuconform TIMEOUT=600 DURATION=1800 RESOURCE_LOCK=gpu)
    string(REGEX MATCH "(.*)=(.*)" preset "${preset}")
    if(NOT DEFINED arg_${CMAKE_MATCH_1})
      set(arg_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endif()
  endforeach()
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpuconform_add_tests: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_PER MATCHES "^(check|family)$")
    message(FATAL_ERROR "gpuconform_add_tests: PER takes check or family, not '${arg_PER}'")
  elseif(NOT "${arg_TIMEOUT}${arg_DURATION}" MATCHES "^[0-9]+$")
    message(FATAL_ERROR "gpuconform_add_tests: TIMEOUT and DURATION take whole seconds")
  endif()
  if(arg_SUITE MATCHES "[./]")
    get_filename_component(arg_SUITE "${arg_SUITE}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_SUITE}")
  endif()

  # By the verdict's line, since exit code 2 also stands for errors that must not pass for skips.
  set(skips "INCOMPLETE: ([0-9]+ warn, )?[0-9]+ skip in")
  if(arg_SKIP_WITHOUT_GPU)
    list(APPEND skips "INCOMPLETE: [^\n]*\\(first: stack\\.(driver|visible_devices)\\)")
  endif()

  _gpuconform_list("${arg_SUITE}" "${arg_PER}")
  foreach(name IN LISTS names)
    string(REGEX REPLACE "\\..*" "" family "${name}")
    set(limit "${arg_TIMEOUT}")
    set(duration "")
    if(family STREQUAL "burn")
      math(EXPR limit "${limit} + ${arg_DURATION}")
      set(duration --duration "${arg_DURATION}")
    endif()
    set(test "${arg_PREFIX}.${name}")
    add_test(NAME "${test}" COMMAND gpuconform::gpuconform run --suite "${arg_SUITE}" --check "${name}" ${duration}
      --timeout "${limit}" --output "${CMAKE_CURRENT_BINARY_DIR}/gpuconform-results/${test}.json" ${arg_ARGS})
    # The program's own time-out comes first, so that it leaves a report.
    math(EXPR limit "${limit} + 30")
    set_tests_properties("${test}" PROPERTIES LABELS "gpu;gpuconform;${family};${arg_LABELS}" TIMEOUT "${limit}"
      RESOURCE_LOCK "${arg_RESOURCE_LOCK}" SKIP_REGULAR_EXPRESSION "${skips}" ENVIRONMENT NO_COLOR=1)
  endforeach()
endfunction()
