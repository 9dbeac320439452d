taffo_add_library(filter-host BOARD host-soft SOURCES filter.c blend.c
                  REPORT filter.json)
taffo_add_library(filter-arm OBJECT BOARD ../board.json SOURCES filter.c blend.c)
target_include_directories(filter-host PUBLIC .)
target_include_directories(filter-arm PUBLIC .)
