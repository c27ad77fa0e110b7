# What the build inside OpenCV and the build on its own share.

get_filename_component(SVMCV_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

# OpenCV 5 renamed features2d and split calib3d.
macro(svmcv_name_dependencies opencv_major)
  if(${opencv_major} LESS 5)
    set(SVMCV_CXX_STANDARD 11)
    set(SVMCV_LIBRARY_MODULES opencv_core opencv_imgproc opencv_features2d opencv_calib3d opencv_ml)
    set(SVMCV_PROGRAM_MODULES opencv_imgcodecs)
  else()
    set(SVMCV_CXX_STANDARD 17)
    set(SVMCV_LIBRARY_MODULES opencv_core opencv_imgproc opencv_features opencv_geometry opencv_ml)
    set(SVMCV_PROGRAM_MODULES opencv_imgcodecs)
  endif()
endmacro()

# Lists the instruction sets that get kernels beside the baseline's.
function(svmcv_choose_instruction_sets result)
  if(DEFINED SVMCV_DISPATCH)
    string(REPLACE "," ";" sets "${SVMCV_DISPATCH}")
    set(${result} ${sets} PARENT_SCOPE)
    return()
  endif()
  # Only the compiler knows its target: Visual Studio leaves CMAKE_SYSTEM_PROCESSOR at the host's.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(SVMCV_TARGETS_X86_64 "${CMAKE_CURRENT_BINARY_DIR}"
    "${SVMCV_ROOT}/cmake/checks/x86_64.cpp")
  set(sets "")
  if(SVMCV_TARGETS_X86_64)
    set(sets avx2 avx512)
  endif()
  if(COMMAND ocv_add_module) # inside OpenCV, its CPU_DISPATCH decides
    if(NOT ";${CPU_DISPATCH_FINAL};" MATCHES ";AVX2;")
      list(REMOVE_ITEM sets avx2)
    endif()
    if(NOT ";${CPU_DISPATCH_FINAL};" MATCHES ";AVX512_SKX;")
      list(FILTER sets EXCLUDE REGEX "^avx512")
    endif()
  endif()
  set(${result} ${sets} PARENT_SCOPE)
endfunction()

# Only kernels_<isa>.cpp gets an instruction set's flags, so that one binary runs on any CPU.
function(svmcv_add_compile_flags target)
  set(options "")
  if(MSVC)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
  else()
    set(options -fno-math-errno)
    # The hot loops join conditions with & on purpose, to spare a branch that data would mispredict.
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
      list(APPEND options -Wno-bitwise-instead-of-logical)
    endif()
    set(avx2_flags -mavx2 -mfma -mf16c)
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # GCC spills vectors with aligned moves to a stack that it cannot align there (GCC bug 54412).
      list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
    endif()
    set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl)
  endif()

  set(sources ${ARGN})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE ${options})
  else() # opencv_world compiles every module's sources in one target
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS ${options})
  endif()
  svmcv_choose_instruction_sets(sets)
  foreach(isa IN LISTS sets)
    string(TOUPPER "SVMCV_HAVE_${isa}" definition)
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_DEFINITIONS ${definition})
    set(kernels "${SVMCV_ROOT}/src/kernels/kernels_${isa}.cpp")
    set_property(SOURCE "${kernels}" APPEND PROPERTY COMPILE_OPTIONS ${${isa}_flags})
    set_property(SOURCE "${kernels}" PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endfunction()
