# Sets dependency_includes, and two lists of the same libraries:
#   static_dependencies, for the program: archives keep its start short and let it be copied to a cluster;
#   shared_dependencies, for libtetmc.so: a caller that uses HDF5 or OpenMP itself then has one copy of each.
# Of the first list, built_in_archives become a part of the program.
find_package(Threads REQUIRED)

# Notes the Debian package that would have supplied what was not found.
set(missing_packages "")
macro(require variable package)
  if(NOT ${variable})
    list(APPEND missing_packages ${package})
  endif()
endmacro()

find_package(OpenMP COMPONENTS C)
require(OpenMP_C_FOUND libomp-dev)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
require(NIFTI_INCLUDE_DIR libnifti2-dev)
find_path(STB_INCLUDE_DIR stb/stb_truetype.h)
require(STB_INCLUDE_DIR libstb-dev)
find_file(TETMC_FONT DejaVuSans.ttf PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
require(TETMC_FONT fonts-dejavu-core)

set(shared_dependencies "")
set(built_in_archives "")

# Links a shared library, and for the program the archive beside it: one from elsewhere may be another version.
macro(use_library shared)
  list(APPEND shared_dependencies ${shared})
  string(REGEX REPLACE "\\.so$" ".a" archive ${shared})
  if(archive MATCHES "\\.a$" AND EXISTS ${archive})
    list(APPEND built_in_archives ${archive})
  endif()
endmacro()

# matio calls HDF5, so it comes before it, and must have been built with the same one.
find_library(MATIO_LIBRARY matio HINTS ${HDF5_ROOT} ENV HDF5_ROOT PATH_SUFFIXES lib)
require(MATIO_LIBRARY libmatio-dev)

# Debian's HDF5 is found by names that only it has, since FindHDF5 takes whichever is first on the PATH, such
# as conda's. HDF5_ROOT or HDF5_DIR chooses another.
find_library(DEBIAN_HDF5_LIBRARY hdf5_serial)
find_path(DEBIAN_HDF5_INCLUDE_DIR hdf5/serial/hdf5.h)
if(DEBIAN_HDF5_LIBRARY AND DEBIAN_HDF5_INCLUDE_DIR AND NOT (HDF5_ROOT OR HDF5_DIR OR DEFINED ENV{HDF5_ROOT}))
  set(hdf5_includes ${DEBIAN_HDF5_INCLUDE_DIR}/hdf5/serial)
  use_library(${MATIO_LIBRARY})
  use_library(${DEBIAN_HDF5_LIBRARY})
  # What its archive may need. The linker drops those that it does not.
  get_filename_component(hdf5_folder ${DEBIAN_HDF5_LIBRARY} DIRECTORY)
  foreach(name sz aec)
    if(EXISTS ${hdf5_folder}/lib${name}.so)
      use_library(${hdf5_folder}/lib${name}.so)
    endif()
  endforeach()
  file(GLOB hdf5_network_libraries ${hdf5_folder}/libcurl.so ${hdf5_folder}/libcrypto.so)
  list(APPEND shared_dependencies ${hdf5_network_libraries})
else()
  find_package(HDF5 COMPONENTS C)
  require(HDF5_FOUND libhdf5-dev)
  set(hdf5_includes ${HDF5_INCLUDE_DIRS})
  list(APPEND shared_dependencies ${MATIO_LIBRARY} ${HDF5_C_LIBRARIES})
endif()
set(dependency_includes ${hdf5_includes} ${NIFTI_INCLUDE_DIR} ${STB_INCLUDE_DIR})

set(names expat lz4 lzma jansson minpack nifti2 znz stb png z)
set(packages libexpat1-dev liblz4-dev liblzma-dev libjansson-dev minpack-dev libnifti2-dev libznz-dev libstb-dev
    libpng-dev zlib1g-dev)
foreach(name package IN ZIP_LISTS names packages)
  find_library(${name}_SHARED_LIBRARY ${name})
  require(${name}_SHARED_LIBRARY ${package})
  use_library(${${name}_SHARED_LIBRARY})
endforeach()
if(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " listed)
  message(FATAL_ERROR "tetmc: system libraries are missing. On Debian or Ubuntu, run\n  sudo apt install ${listed}\n")
endif()
foreach(library ${OpenMP_C_LIBRARIES})
  if(NOT library MATCHES "pthread")
    use_library(${library})
  endif()
endforeach()

list(APPEND shared_dependencies Threads::Threads m resolv ${CMAKE_DL_LIBS})

# The shared libraries supply whatever has no archive on this system; the linker drops the others.
set(static_dependencies ${built_in_archives} ${shared_dependencies})
