# Each tests/**/test_*.c is a cmocka program, and each test_*.cu a plain one; status 77 means skipped.
# The Python tests drive the built program.
function(add_test_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE tests)
  target_compile_definitions(${name} PRIVATE TETMC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE tetmc_core)
endfunction()

find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_LIBRARY)
  file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS tests/test_*.c)
else()
  message(STATUS "tetmc: no cmocka, so the C unit tests are left out")
endif()
if(TETMC_HAS_CUDA)
  file(GLOB_RECURSE kernel_tests CONFIGURE_DEPENDS tests/test_*.cu)
endif()

foreach(source ${unit_tests} ${kernel_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS unit)
  if(source IN_LIST unit_tests)
    target_link_libraries(${name} PRIVATE ${CMOCKA_LIBRARY})
  else()
    set_property(TEST ${name} APPEND PROPERTY LABELS gpu)
  endif()
endforeach()

# A program that embeds libtetmc.so and uses HDF5 and OpenMP itself, for tests/library/test_embedding.py.
add_executable(library_host tests/library/library_host.c)
target_link_libraries(library_host PRIVATE tetmc_headers tetmc_shared ${shared_dependencies})

# One that uses results in memory, for tests/library/test_results.py.
add_executable(result_host tests/library/result_host.c)
target_link_libraries(result_host PRIVATE tetmc_headers tetmc_shared)

# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target. Its test is a short seeded pass from tests/fuzz/corpus/NAME.
if(TETMC_FUZZ)
  set(TETMC_FUZZ_RUNS 3000 CACHE STRING "Inputs that each fuzz test tries")
  add_custom_target(fuzzers)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
endif()
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
  string(REGEX REPLACE "/fuzz_([a-z0-9_]+)\\.c$" "/corpus/\\1" seeds ${source})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/found/${name})
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=${TETMC_FUZZ_RUNS} -timeout=20 found/${name} ${seeds})
  set_tests_properties(${name} PROPERTIES LABELS fuzz)
endforeach()

# The system's Python comes first, since that is the one that sees the packaged h5py and pytest.
find_program(TETMC_PYTHON python3 HINTS /usr/bin)
add_test(NAME pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${TETMC_PYTHON} -m pytest tests -q -rfE --durations=5 --dist=loadgroup --numprocesses=auto --maxprocesses=4)
set_tests_properties(pytest PROPERTIES LABELS pytest TIMEOUT 1800 ENVIRONMENT TETMC=$<TARGET_FILE:tetmc>)
if(TETMC_SANITIZE)
  set_property(TEST pytest APPEND PROPERTY ENVIRONMENT TETMC_SANITIZED=1)
  # The sanitizers' own status, 1, is one that tests of failures expect.
  set_property(TEST pytest APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99)
endif()
