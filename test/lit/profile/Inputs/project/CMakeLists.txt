cmake_minimum_required(VERSION 3.25)
project(Profiled C)
find_package(Taffo REQUIRED)

taffo_add_executable(firmware BOARD cortex-m3 SOURCES filter.c REPORT firmware.txt
                     PROFILE_RUN 100)
taffo_add_executable(saved BOARD host-soft SOURCES filter.c REPORT saved.txt
                     PROFILE_USE version-1.profile)
taffo_add_executable(reader BOARD host-soft SOURCES reader.c SET overflow=trap
                     PROFILE_RUN ${CMAKE_CURRENT_SOURCE_DIR}/data.txt)
