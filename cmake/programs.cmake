# The tests, perf tests, benchmark and samples of the build on its own.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

function(svmcv_add_program name pattern)
  file(GLOB sources CONFIGURE_DEPENDS "${pattern}")
  add_executable(${name} ${sources})
  svmcv_link(${name} PRIVATE svmcv ${SVMCV_PROGRAM_MODULES} ${ARGN})
endfunction()

if(BUILD_TESTING OR BUILD_PERF_TESTS)
  find_package(GTest REQUIRED)
  find_package(Threads REQUIRED)
  add_library(svmcv_ts INTERFACE)
  target_include_directories(svmcv_ts INTERFACE cmake/standalone)
  target_link_libraries(svmcv_ts INTERFACE GTest::gtest Threads::Threads)
endif()

if(BUILD_TESTING)
  enable_testing()
  include(GoogleTest)
  find_path(OPENCV_SAMPLES_DATA_PATH graf1.png DOC "OpenCV's sample images"
    PATHS ENV OPENCV_SAMPLES_DATA_PATH /usr/share/doc/opencv-doc/examples/data)
  set(test_environment "OPENCV_SAMPLES_DATA_PATH=${OPENCV_SAMPLES_DATA_PATH}")

  svmcv_add_program(opencv_test_svmcv test/*.cpp svmcv_ts)
  gtest_discover_tests(opencv_test_svmcv DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES ENVIRONMENT "${test_environment}")
  if(opencv_xfeatures2d IN_LIST OpenCV_LIB_COMPONENTS) # more kinds of descriptor
    svmcv_link(opencv_test_svmcv PRIVATE opencv_xfeatures2d)
    target_compile_definitions(opencv_test_svmcv PRIVATE SVMCV_HAVE_XFEATURES2D)
  endif()
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    target_sources(opencv_test_svmcv PRIVATE cmake/standalone/plain_threads.cpp)
  endif()
endif()

if(BUILD_PERF_TESTS)
  svmcv_add_program(opencv_perf_svmcv perf/*.cpp svmcv_ts)
  set(peers opencv_flann opencv_video opencv_videoio opencv_shape)
  if(opencv_xfeatures2d IN_LIST OpenCV_LIB_COMPONENTS)
    list(APPEND peers opencv_xfeatures2d)
  endif()
  svmcv_add_program(svmcv_bench misc/bench/*.cpp ${peers})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # This vectoriser of GCC 12 drops the rounding of a point to float. The generated scenes, and so
    # the hashes, would change with what happens to be inlined.
    target_compile_options(svmcv_bench PRIVATE -fno-tree-slp-vectorize)
  endif()

  # The peers of the descriptor search. Faiss's package needs OpenMP, but does not look for it.
  find_package(OpenBLAS CONFIG QUIET)
  if(OpenBLAS_FOUND)
    target_compile_definitions(svmcv_bench PRIVATE SVMCV_HAVE_OPENBLAS)
    target_include_directories(svmcv_bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
    target_link_libraries(svmcv_bench PRIVATE ${OpenBLAS_LIBRARIES})
  endif()
  find_package(OpenMP QUIET)
  find_package(faiss CONFIG QUIET)
  if(faiss_FOUND AND OpenMP_CXX_FOUND)
    target_compile_definitions(svmcv_bench PRIVATE SVMCV_HAVE_FAISS)
    target_link_libraries(svmcv_bench PRIVATE faiss)
  endif()

  svmcv_add_program(svmcv_time_calls misc/python/bench/*.cpp)
endif()

if(BUILD_EXAMPLES)
  file(GLOB samples CONFIGURE_DEPENDS samples/*.cpp)
  foreach(sample IN LISTS samples)
    get_filename_component(name "${sample}" NAME_WE)
    svmcv_add_program(example_svmcv_${name} "${sample}")
  endforeach()
endif()

if(BUILD_TESTING)
  include(cmake/program_tests.cmake)
endif()
