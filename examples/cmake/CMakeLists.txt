cmake_minimum_required(VERSION 3.20)
project(scale LANGUAGES NONE)

find_package(Wavesmith REQUIRED)
wavesmith_add_kernels(scale SOURCES kernels/scale.cl ARCH gfx90a gfx1100)
install(FILES "${scale_FILE}" DESTINATION share/scale)
