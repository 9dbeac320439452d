find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(_taffo_add_corpus_test Name Folder Board)
  set(Corpus ${PROJECT_SOURCE_DIR}/test/corpus)
  add_test(NAME corpus.${Folder}.${Name}
           COMMAND Python3::Interpreter ${Corpus}/run.py ${Corpus}/${Folder}
                   --bin ${PROJECT_BINARY_DIR}/bin --board ${Board} ${ARGN})
endfunction()

foreach(Folder apps traps edges)
  _taffo_add_corpus_test(host ${Folder} host)
  _taffo_add_corpus_test(host-soft ${Folder} host-soft)
endforeach()

# Simulated cycles are the same on every run, so these floors are not flaky.
_taffo_add_corpus_test(cv32e40p apps cv32e40p --min-each 0.97 --min-geomean 4)
_taffo_add_corpus_test(cv32e40p traps cv32e40p)
_taffo_add_corpus_test(cv32e40p edges cv32e40p)

function(_taffo_add_applications_test Board)
  add_test(NAME corpus.applications.${Board}
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/test/corpus/run.py
                   ${PROJECT_SOURCE_DIR}/samples/applications
                   --bin ${PROJECT_BINARY_DIR}/bin --board ${Board} ${ARGN})
endfunction()
_taffo_add_applications_test(host-soft)
_taffo_add_applications_test(cv32e40p --min-each 0.9 --min-converted 0.7)

_taffo_add_corpus_test(profiled apps cv32e40p --profile --min-geomean 4)
_taffo_add_corpus_test(profiled traps host-soft --profile)

_taffo_add_corpus_test(default hero hero --min-each 1.7)
foreach(Setting fpu=hard maxBits=64 dma=sync dma=off)
  string(REPLACE = - Name ${Setting})
  _taffo_add_corpus_test(${Name} hero hero --set ${Setting})
endforeach()

# Float would pass these trivially, so each test also needs a share of converted programs.
function(_taffo_add_promise_test Name Board)
  cmake_parse_arguments(PARSE_ARGV 2 Arg "" "" "PROGRAMS;OPTIONS")
  set(Corpus ${PROJECT_SOURCE_DIR}/test/corpus)
  list(TRANSFORM Arg_PROGRAMS PREPEND ${Corpus}/)
  add_test(NAME corpus.promise.${Name}
           COMMAND Python3::Interpreter ${Corpus}/run.py ${Arg_PROGRAMS}
                   --bin ${PROJECT_BINARY_DIR}/bin --board ${Board} ${Arg_OPTIONS})
endfunction()

set(Annotated precision levels)
_taffo_add_promise_test(plain host-soft PROGRAMS ${Annotated} profiles
                        OPTIONS --min-converted 0.4)
_taffo_add_promise_test(widened host-soft PROGRAMS ${Annotated}
                        OPTIONS --widen 1000 --min-converted 0.3)
_taffo_add_promise_test(profiled host-soft PROGRAMS ${Annotated} profiles
                        OPTIONS --profile --min-converted 0.4)
_taffo_add_promise_test(scrambled host-soft PROGRAMS ${Annotated}
                        OPTIONS --set scrambleEstimates=1 --min-converted 0.3)
_taffo_add_promise_test(scrambled-again host-soft PROGRAMS ${Annotated}
                        OPTIONS --set scrambleEstimates=3 --min-converted 0.3)
_taffo_add_promise_test(forced host-soft PROGRAMS ${Annotated}
                        OPTIONS --set forceFallback=7 --min-converted 0.4)

# These simulate quickly, and their data is mostly far from what the annotations suggest.
set(Brief adam_step attention_mask audio_goertzel lpc_quiet net_weight rare_branch sparse_zero)
list(TRANSFORM Brief REPLACE "(.+)" "precision/\\1.c")
_taffo_add_promise_test(cv32e40p cv32e40p
                        PROGRAMS ${Brief} levels/block_fir.c levels/sample_biquads.c
                                 levels/spectrum.c
                        OPTIONS --min-each 0.8 --min-converted 0.5)

# Without guards, programs whose data fills its ranges are right too, and faster.
set(Unguarded --set overflow=trap --set underflow=unchecked --set precision=16)
set(Edges attitude corrections huge_and_tiny orientation singular_formulas softmax)
list(TRANSFORM Edges REPLACE "(.+)" "edges/\\1.c")
set(Applications drone keywords motor)
list(TRANSFORM Applications REPLACE "(.+)" "../../samples/applications/\\1.c")
_taffo_add_promise_test(unguarded-edges cv32e40p PROGRAMS ${Edges} OPTIONS ${Unguarded})
_taffo_add_promise_test(unguarded-applications cv32e40p PROGRAMS ${Applications}
                        OPTIONS ${Unguarded} --min-each 5)
_taffo_add_corpus_test(unguarded hero hero ${Unguarded} --min-each 15)
