cmake_minimum_required(VERSION 3.20)
project(scale C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CLWRAP REQUIRED IMPORTED_TARGET clwrap)
find_program(CLWRAP_COMMAND clwrap REQUIRED)
set(root ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT kernels.c DEPFILE kernels.d VERBATIM
  COMMAND ${CLWRAP_COMMAND} embed -o kernels.c --depfile kernels.d
          --root ${root} -I ${root}/kernels/include ${root}/kernels/scale.cl)
add_executable(scale scale.c kernels.c)
target_link_libraries(scale PkgConfig::CLWRAP)
