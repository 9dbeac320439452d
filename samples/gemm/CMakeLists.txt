cmake_minimum_required(VERSION 3.25)
project(Gemm LANGUAGES C)

find_package(Taffo REQUIRED)
taffo_add_executable(gemm BOARD hero SOURCES gemm.c FLOAT_TWIN gemm-float)

enable_testing()
add_test(NAME gemm COMMAND gemm)
