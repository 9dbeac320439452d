taffo_add_unit_test(fallback)
target_sources(test-fallback PRIVATE
               ${PROJECT_SOURCE_DIR}/runtime/tuned/Fallback.cpp
               ${PROJECT_SOURCE_DIR}/runtime/tuned/SoftFloat.cpp)
target_include_directories(test-fallback PRIVATE ${PROJECT_SOURCE_DIR}/runtime
                           ${PROJECT_SOURCE_DIR}/runtime/include)
