# Builds the demo's samples together. Each is also a project of its own.
cmake_minimum_required(VERSION 3.25)
project(TaffoSamples LANGUAGES C)

enable_testing()
add_subdirectory(gemm)
add_subdirectory(sobel)
