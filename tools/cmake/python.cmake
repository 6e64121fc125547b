# What pip installs beside the package's Python files: the library, the program and the MPI module.
set(CMAKE_INSTALL_DOCDIR tetmc)
install(TARGETS tetmc DESTINATION tetmc)
# A wheel holds no links, so the library has just one name.
set_property(TARGET tetmc_shared PROPERTY VERSION)
set_property(TARGET tetmc_shared PROPERTY SOVERSION)
install(TARGETS tetmc_shared DESTINATION tetmc)
if(TARGET tetmc_mpi)
  install(TARGETS tetmc_mpi DESTINATION tetmc)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
