cmake_minimum_required(VERSION 3.25)
project(Sobel LANGUAGES C)

find_package(Taffo REQUIRED)
taffo_add_executable(sobel BOARD hero SOURCES main.c pgm.c
                     FLOAT_TWIN sobel-float)
target_link_libraries(sobel PRIVATE m)

enable_testing()
add_test(NAME sobel COMMAND sobel edges.pgm)
