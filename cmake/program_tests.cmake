# Tests that use the project from outside: its installed package, samples and Python package.

set(scratch "${PROJECT_BINARY_DIR}/install_test")
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # so that the library has to find what only it needs
  set(as_needed -Wl,--as-needed)
endif()
add_test(NAME Install.removes_the_last COMMAND ${CMAKE_COMMAND} -E rm -rf "${scratch}")
add_test(NAME Install.installs
  COMMAND ${CMAKE_COMMAND} --install . --config $<CONFIG> --prefix "${scratch}/prefix")
add_test(NAME Install.serves_an_outside_program
  COMMAND ${CMAKE_CTEST_COMMAND} -C $<CONFIG>
    --build-and-test "${PROJECT_SOURCE_DIR}/samples/cmake_project" "${scratch}/build"
    --build-generator "${CMAKE_GENERATOR}"
    --build-options "-DCMAKE_PREFIX_PATH=${scratch}/prefix"
      "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
      "-DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS} ${as_needed}"
    --test-command my_program)
add_test(NAME Install.leaves_the_callers_variables
  COMMAND ${CMAKE_COMMAND} -S "${PROJECT_SOURCE_DIR}/cmake/checks/find_package"
    -B "${scratch}/find_package" -G "${CMAKE_GENERATOR}" "-DCMAKE_PREFIX_PATH=${scratch}/prefix"
    "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DOpenCV_DIR=${OpenCV_DIR}")
set_tests_properties(Install.leaves_the_callers_variables PROPERTIES FIXTURES_REQUIRED installed)
set_tests_properties(Install.removes_the_last PROPERTIES FIXTURES_SETUP clean)
set_tests_properties(Install.installs PROPERTIES FIXTURES_REQUIRED clean FIXTURES_SETUP installed)
set_tests_properties(Install.serves_an_outside_program PROPERTIES
  FIXTURES_REQUIRED installed PASS_REGULAR_EXPRESSION "150 of 200 matches kept")

if(BUILD_EXAMPLES AND OPENCV_SAMPLES_DATA_PATH)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME Samples COMMAND Python::Interpreter -B
    "${PROJECT_SOURCE_DIR}/test/programs/test_samples.py")
  set_tests_properties(Samples PROPERTIES COST 30
    ENVIRONMENT "${test_environment};SVMCV_BIN=$<TARGET_FILE_DIR:example_svmcv_filter_matches>")
endif()

if(BUILD_PYTHON)
  add_test(NAME Python COMMAND Python::Interpreter -B -m unittest discover
    -s "${PROJECT_SOURCE_DIR}/misc/python/test")
  set_tests_properties(Python PROPERTIES
    ENVIRONMENT "SVMCV_MODULE=svmcv;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()

if(TARGET opencv_perf_svmcv)
  add_test(NAME Perf.runs_once COMMAND opencv_perf_svmcv --perf_force_samples=1)
  set_tests_properties(Perf.runs_once PROPERTIES COST 30 ENVIRONMENT "${test_environment}")
endif()

# test/programs/test_docs.py writes this source from the C++ in the docs.
set(snippets "${PROJECT_BINARY_DIR}/doc_snippets.cpp")
set_source_files_properties("${snippets}" PROPERTIES GENERATED ON)
add_executable(svmcv_doc_snippets EXCLUDE_FROM_ALL "${snippets}")
svmcv_link(svmcv_doc_snippets PRIVATE svmcv ${SVMCV_PROGRAM_MODULES})
if(NOT MSVC)
  target_compile_options(svmcv_doc_snippets PRIVATE -Wno-shadow -Wno-unused)
endif()
