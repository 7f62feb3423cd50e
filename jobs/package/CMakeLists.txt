# What `cmake --install` and `cpack` deliver. The folders are fixed, not GNUInstallDirs', because
# the program looks for its GPU plugin in ../lib.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

install(TARGETS tercet tercet-glpsol DESTINATION bin)
foreach(library api lapack scalapack)
  if(TARGET tercet_${library})
    set_target_properties(tercet_${library} PROPERTIES EXPORT_NAME ${library})
    install(TARGETS tercet_${library} EXPORT tercet-targets DESTINATION lib INCLUDES DESTINATION include)
  endif()
endforeach()
if(TARGET tercet_cuda)
  install(TARGETS tercet_cuda DESTINATION lib COMPONENT cuda)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/mpi/api/include/tercet DESTINATION include)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tercet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tercet-targets NAMESPACE tercet:: DESTINATION lib/cmake/tercet)
install(FILES tercet-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tercet-config-version.cmake
        DESTINATION lib/cmake/tercet)

add_custom_command(OUTPUT tercet.1 COMMAND tercet --manual --no-mpi > tercet.1 DEPENDS tercet)
add_custom_target(manual ALL DEPENDS tercet.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tercet.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME tercet)
install(DIRECTORY ../slurm ../pbs DESTINATION share/tercet/jobs USE_SOURCE_PERMISSIONS)
install(FILES ../batch.sh ../site.sh DESTINATION share/tercet/jobs)
install(FILES ../../README.md ../../CHANGELOG.md DESTINATION share/doc/tercet)
install(DIRECTORY ../../docs DESTINATION share/doc/tercet)

# The plugin is a package of its own, so that tercet does not depend on CUDA.
set(CPACK_GENERATOR DEB)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tercet project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Protein search, QR and linear programming on threads and MPI")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME tercet)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The program, its libraries and their headers.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
string(REPLACE openmpi openmpi-bin CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS ${mpi_family})
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The GPU plugin. It needs NVIDIA's driver and CUDA libraries.")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "tercet (= ${PROJECT_VERSION})")
include(CPack)
