# Configures only if find_package(svmcv) respects the OpenCV that its caller has found.
cmake_minimum_required(VERSION 3.18...3.31)
project(find_package_check LANGUAGES CXX)

function(check_libraries_stay)
  set(before "${OpenCV_LIBS}")
  find_package(svmcv REQUIRED)
  if(NOT "${OpenCV_LIBS}" STREQUAL "${before}")
    message(FATAL_ERROR "OpenCV_LIBS went from '${before}' to '${OpenCV_LIBS}'")
  endif()
endfunction()

check_libraries_stay()
find_package(OpenCV REQUIRED COMPONENTS core)
check_libraries_stay()

set(OpenCV_VERSION 4.0.0)
find_package(svmcv QUIET)
if(svmcv_FOUND)
  message(FATAL_ERROR "svmcv was accepted beside another version of OpenCV")
endif()
