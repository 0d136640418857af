# The quick part of the check of features in pairs: all refusals, and a few rows.
find_package(Python 3.11 QUIET COMPONENTS Interpreter)
if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy" RESULT_VARIABLE lacks_numpy
                    ERROR_QUIET)
endif()
if(NOT Python_FOUND OR lacks_numpy)
    message(STATUS "Python with NumPy was not found: features will not be tried in pairs")
    return()
endif()

add_test(NAME test_pairs
    COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_pairs.py --quick --jobs 1
            --spp 16 --wavetrace $<TARGET_FILE:wavetrace_cli>)
set_tests_properties(test_pairs PROPERTIES COST 30 ENVIRONMENT
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache;GALLIVM_PERF=nopt;OPENBLAS_NUM_THREADS=1")
