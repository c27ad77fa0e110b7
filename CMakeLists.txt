# svmcv builds as a module inside OpenCV, or on its own against an installed one: doc/building.md.

if(COMMAND ocv_add_module)
  set(the_description "Match filtering with correspondence views")
  include("${CMAKE_CURRENT_LIST_DIR}/cmake/common.cmake")
  svmcv_name_dependencies(${OPENCV_VERSION_MAJOR})
  set(CMAKE_COMPILE_WARNING_AS_ERROR ${SVMCV_WERROR})

  # ocv_define_module in its parts, because the programs need modules that the library does not.
  ocv_add_module(svmcv ${SVMCV_LIBRARY_MODULES} OPTIONAL opencv_stitching WRAP python)
  ocv_glob_module_sources()
  if(NOT HAVE_opencv_stitching) # the generator of the bindings reads past a header's #ifdef
    set(headers ${OPENCV_MODULE_${the_module}_HEADERS})
    list(FILTER headers EXCLUDE REGEX "/stitching\\.hpp$")
    set(OPENCV_MODULE_${the_module}_HEADERS ${headers} CACHE INTERNAL "")
  endif()
  ocv_module_include_directories()
  ocv_create_module()
  svmcv_add_compile_flags(${the_module} ${OPENCV_MODULE_${the_module}_SOURCES})
  ocv_add_accuracy_tests(DEPENDS_ON ${SVMCV_PROGRAM_MODULES})
  ocv_add_perf_tests(DEPENDS_ON ${SVMCV_PROGRAM_MODULES})
  foreach(program opencv_test_svmcv opencv_perf_svmcv)
    if(TARGET ${program}) # DEPENDS_ON links a module, but does not find its headers
      ocv_target_include_modules(${program} ${SVMCV_PROGRAM_MODULES})
    endif()
  endforeach()
  ocv_add_samples(${SVMCV_PROGRAM_MODULES})
  return()
endif()

cmake_minimum_required(VERSION 3.18...3.31)
set(header "${CMAKE_CURRENT_LIST_DIR}/include/opencv2/svmcv.hpp")
file(STRINGS "${header}" version REGEX "^#define SVMCV_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(svmcv VERSION ${version} LANGUAGES CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")

include(cmake/common.cmake)
find_package(OpenCV REQUIRED COMPONENTS core ml)
if(OpenCV_VERSION VERSION_LESS 4.6)
  message(FATAL_ERROR "svmcv needs OpenCV 4.6 or later, not ${OpenCV_VERSION} (${OpenCV_DIR})")
endif()
svmcv_name_dependencies(${OpenCV_VERSION_MAJOR})

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  option(BUILD_TESTING "Build opencv_test_svmcv (needs GoogleTest)" OFF)
  option(BUILD_PERF_TESTS "Build opencv_perf_svmcv (needs GoogleTest) and svmcv_bench" OFF)
  option(BUILD_EXAMPLES "Build the samples" OFF)
  option(BUILD_PYTHON "Build the Python package (needs pybind11)" OFF)
  # A shared library on a static OpenCV would give a program two copies of OpenCV.
  option(BUILD_SHARED_LIBS "Build a shared library" ${OpenCV_SHARED})
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
  if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wmissing-declarations -Wundef)
  endif()
endif()

# target_link_libraries for OpenCV's modules, which may all lie in the one library opencv_world.
function(svmcv_link target scope)
  set(libraries "")
  foreach(library IN LISTS ARGN)
    if(library IN_LIST OpenCV_WORLD_COMPONENTS)
      set(library opencv_world)
    endif()
    list(APPEND libraries ${library})
  endforeach()
  list(REMOVE_DUPLICATES libraries)
  target_link_libraries(${target} ${scope} ${libraries})
endfunction()

# The standard in which this OpenCV would compile the module.
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD ${SVMCV_CXX_STANDARD})
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
if(opencv_stitching IN_LIST OpenCV_LIB_COMPONENTS AND NOT SKBUILD)
  list(APPEND SVMCV_LIBRARY_MODULES opencv_stitching)
else()
  list(FILTER sources EXCLUDE REGEX "/src/stitching\\.cpp$")
endif()
add_library(svmcv ${sources})
add_library(svmcv::svmcv ALIAS svmcv)
include(GNUInstallDirs)
target_include_directories(svmcv PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
svmcv_link(svmcv PUBLIC ${SVMCV_LIBRARY_MODULES})
target_compile_features(svmcv PUBLIC cxx_std_${SVMCV_CXX_STANDARD})
set_target_properties(svmcv PROPERTIES
  OUTPUT_NAME opencv_svmcv
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON # a program's own run path does not serve the libraries that it loads
  DEFINE_SYMBOL CVAPI_EXPORTS
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
svmcv_add_compile_flags(svmcv ${sources})

include(cmake/install.cmake)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  if(BUILD_PYTHON)
    include(cmake/python.cmake)
  endif()
  include(cmake/programs.cmake)
endif()
