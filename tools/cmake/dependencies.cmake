# Sets dependency_includes, and two lists of the same libraries:
#   static_dependencies, for the program: archives keep its start short and let it be copied to a cluster;
#   shared_dependencies, for libtetmc.so: a caller that uses HDF5 or OpenMP itself then has one copy of each.
# Of the first list, built_in_archives become a part of the program.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_truetype.h REQUIRED)
find_file(TETMC_FONT DejaVuSans.ttf PATHS /usr/share/fonts REQUIRED
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)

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

# Debian's HDF5 is found by names that only it has, since FindHDF5 takes whichever is first on the PATH, such
# as conda's. HDF5_ROOT or HDF5_DIR chooses another.
find_library(DEBIAN_HDF5_LIBRARY hdf5_serial)
find_path(DEBIAN_HDF5_INCLUDE_DIR hdf5/serial/hdf5.h)
if(DEBIAN_HDF5_LIBRARY AND DEBIAN_HDF5_INCLUDE_DIR AND NOT (HDF5_ROOT OR HDF5_DIR OR DEFINED ENV{HDF5_ROOT}))
  set(hdf5_includes ${DEBIAN_HDF5_INCLUDE_DIR}/hdf5/serial)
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
  find_package(HDF5 REQUIRED COMPONENTS C)
  set(hdf5_includes ${HDF5_INCLUDE_DIRS})
  list(APPEND shared_dependencies ${HDF5_C_LIBRARIES})
endif()
set(dependency_includes ${hdf5_includes} ${NIFTI_INCLUDE_DIR} ${STB_INCLUDE_DIR})

foreach(name jansson minpack nifti2 znz stb png z)
  find_library(${name}_SHARED_LIBRARY ${name} REQUIRED)
  use_library(${${name}_SHARED_LIBRARY})
endforeach()
foreach(library ${OpenMP_C_LIBRARIES})
  if(NOT library MATCHES "pthread")
    use_library(${library})
  endif()
endforeach()

list(APPEND shared_dependencies Threads::Threads m resolv ${CMAKE_DL_LIBS})

# The shared libraries supply whatever has no archive on this system; the linker drops the others.
set(static_dependencies ${built_in_archives} ${shared_dependencies})
