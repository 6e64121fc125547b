cmake_minimum_required(VERSION 3.22)
project(tetmc VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Monte Carlo simulation of light in tissue on tetrahedral meshes")

option(TETMC_CUDA "Build the GPU back end when nvcc is found" ON)
option(TETMC_MPI "Build the MPI module when MPI is found" ON)
option(TETMC_TESTS "Build the tests" ON)
option(TETMC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(TETMC_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers; needs clang" OFF)
option(TETMC_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A library from outside the system's folders is then the one that runs, also once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(tools/cmake/cuda.cmake)
include(tools/cmake/flags.cmake)
include(tools/cmake/dependencies.cmake)

# ---- The library: compiled once, archived for the program and the tests, and linked as libtetmc.so ----

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|mpi)/[^/]*$")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set_source_files_properties(src/backend/cpu_avx2.c src/backend/cpu_avx2_oct.c PROPERTIES COMPILE_OPTIONS
    "-mavx2;-mfma;-mbmi")
  set_source_files_properties(src/backend/cpu_avx512.c PROPERTIES COMPILE_OPTIONS
    "-mavx512f;-mavx512vl;-mavx512dq;-mavx512bw;-mfma;-mbmi;-mprefer-vector-width=512")
else()
  list(FILTER library_sources EXCLUDE REGEX "/cpu_avx[^/]*\\.c$")
endif()
set(walk_sources src/backend/cpu_portable.c src/backend/cpu_avx2.c src/backend/cpu_avx512.c)
if(TETMC_FUZZ)
  # No fuzz target traces photons, and the instrumented walk takes minutes to compile.
  set_property(SOURCE ${walk_sources} APPEND PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=all)
elseif(TETMC_SANITIZE)
  # These checks would keep each lane's photon in memory, which makes the walk too slow to test.
  # AddressSanitizer still checks its every access.
  set_property(SOURCE ${walk_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-address-use-after-scope
               -fno-sanitize=null,alignment,object-size,pointer-overflow)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    # Each takes a minute to optimise, so only the AVX2 walk is, and this build prefers it.
    set_property(SOURCE src/backend/cpu_portable.c src/backend/cpu_avx512.c APPEND PROPERTY COMPILE_OPTIONS -O0)
    set_property(SOURCE src/backend/cpu.c APPEND PROPERTY COMPILE_DEFINITIONS TETMC_WIDEST_CPU="avx2")
  endif()
endif()
if(TETMC_HAS_CUDA)
  file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/cuda/*.cu)
endif()

add_library(tetmc_headers INTERFACE)
target_include_directories(tetmc_headers INTERFACE src src/api kernels)
target_include_directories(tetmc_headers SYSTEM INTERFACE ${dependency_includes})
target_compile_definitions(tetmc_headers INTERFACE
  _GNU_SOURCE TETMC_HAS_CUDA=${TETMC_HAS_CUDA} TETMC_VERSION_TEXT="${PROJECT_VERSION}")
target_compile_options(tetmc_headers INTERFACE "$<$<COMPILE_LANGUAGE:C>:${OpenMP_C_FLAGS}>")

add_library(tetmc_objects OBJECT ${library_sources} ${kernel_sources})
target_link_libraries(tetmc_objects PRIVATE tetmc_headers)
target_compile_definitions(tetmc_objects PRIVATE TETMC_FONT_FILE="${TETMC_FONT}")

include(tools/cmake/example.cmake)

add_library(tetmc_core STATIC $<TARGET_OBJECTS:tetmc_objects>)
target_link_libraries(tetmc_core PUBLIC tetmc_headers ${static_dependencies})

set(exports ${PROJECT_SOURCE_DIR}/tools/cmake/exports.map)
add_library(tetmc_shared SHARED $<TARGET_OBJECTS:tetmc_objects>)
target_link_libraries(tetmc_shared PRIVATE ${shared_dependencies})
target_link_options(tetmc_shared PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(tetmc_shared PROPERTIES OUTPUT_NAME tetmc EXPORT_NAME tetmc LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# ---- The program: src/cli/command_NAME.c adds `tetmc NAME` ----

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
set(commands "")
foreach(source ${cli_sources})
  if(source MATCHES "/command_([a-z]+)\\.c$")
    string(APPEND commands "COMMAND(${CMAKE_MATCH_1})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/commands.def CONTENT "${commands}")
add_executable(tetmc ${cli_sources})
target_include_directories(tetmc PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(tetmc PRIVATE tetmc_core)

# ---- The MPI module, which the program and the library load by name, and only under an MPI launcher ----

# An RPATH, unlike a RUNPATH, also serves a dlopen that a sanitizer has intercepted.
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tetmc)
# One path serves the built and the installed program. Room kept for another would be an empty entry, which
# the loader takes for the working directory.
set_target_properties(tetmc PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/${module_folder}")
set_target_properties(tetmc_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/tetmc")
target_link_options(tetmc PRIVATE LINKER:--disable-new-dtags)
target_link_options(tetmc_shared PRIVATE LINKER:--disable-new-dtags)

if(TETMC_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(TETMC_MPI AND MPI_C_FOUND)
  add_library(tetmc_mpi MODULE src/mpi/mpi_module.c)
  target_link_libraries(tetmc_mpi PRIVATE tetmc_headers MPI::MPI_C)
  add_dependencies(tetmc tetmc_mpi)
else()
  message(STATUS "tetmc: building without MPI (none found, or TETMC_MPI is off)")
endif()

if(TETMC_HAS_CUDA)
  add_executable(box_bandwidth tools/box_bandwidth.cu)
  target_link_libraries(box_bandwidth PRIVATE tetmc_core)
endif()

if(SKBUILD)
  include(tools/cmake/python.cmake)
else()
  include(tools/cmake/install.cmake)
endif()

if(TETMC_TESTS)
  enable_testing()
  include(tools/cmake/tests.cmake)
endif()
