# No error measured against long double may exceed its proven bound.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(_taffo_add_bounds_test Name)
  add_test(NAME bounds.${Name}
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/bench
                   --board host-soft ${ARGN} --bin ${PROJECT_BINARY_DIR}/bin)
endfunction()

_taffo_add_bounds_test(polybench polybench --budget 1e-3)
_taffo_add_bounds_test(fpbench fpbench --bounds)
_taffo_add_bounds_test(axbench axbench --bounds)
_taffo_add_bounds_test(sethet sethet --bounds --board hero)
_taffo_add_bounds_test(daisy daisy --double --published 0.5 --check)

add_test(NAME bounds.random
         COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/test/random/run.py
                 --bin ${PROJECT_BINARY_DIR}/bin --seed 1000 --count 16
                 --budget 1000 --min-converted 0.5
                 --keep ${PROJECT_BINARY_DIR}/test/random-failures)
