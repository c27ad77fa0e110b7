# The package `svmcv`: for pip, and in <build>/python for the tests.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(SKBUILD)
  set(pybind11_minimum 2.12) # as in pyproject.toml, which a build without isolation may pass over
endif()
find_package(pybind11 ${pybind11_minimum} CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS misc/python/pip/*.cpp)
pybind11_add_module(svmcv_python NO_EXTRAS ${sources})
target_link_libraries(svmcv_python PRIVATE svmcv)
set_target_properties(svmcv_python PROPERTIES
  OUTPUT_NAME _svmcv
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/svmcv"
  INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT OpenCV_SHARED AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Hides this copy of OpenCV, and the wheel's of the C++ library, from any other in the process,
  # and drops what svmcv does not call.
  set(exports "${PROJECT_BINARY_DIR}/python_exports.map")
  file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: PyInit_*; local: *; };")
  target_link_options(svmcv_python PRIVATE "LINKER:--version-script=${exports}" LINKER:--gc-sections)
  # pybind11 shares its tables, and its handlers of exceptions, among extensions of one such name.
  target_compile_definitions(svmcv_python PRIVATE PYBIND11_COMPILER_TYPE="_svmcv")
endif()

set(package "${PROJECT_SOURCE_DIR}/misc/python/pip")
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${package}"
  "${package}/svmcv/*.py" "${package}/svmcv/*.pyi" "${package}/svmcv/py.typed")
foreach(file IN LISTS files)
  configure_file("${package}/${file}" "python/${file}" COPYONLY)
endforeach()
set(estimators "${PROJECT_SOURCE_DIR}/misc/python/package/svmcv/_estimators.py") # as in cv2.svmcv
configure_file("${estimators}" python/svmcv/_estimators.py COPYONLY)
install(FILES "${estimators}" DESTINATION svmcv COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS svmcv_python DESTINATION svmcv COMPONENT python EXCLUDE_FROM_ALL)
if(SVMCV_OPENCV_LICENSES) # a folder, from scripts/wheel
  install(DIRECTORY "${SVMCV_OPENCV_LICENSES}/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/opencv"
    COMPONENT python EXCLUDE_FROM_ALL)
endif()
