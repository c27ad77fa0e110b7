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

# Only kernels_<isa>.cpp gets an instruction set's flags, so that one binary runs on any CPU.
function(svmcv_add_kernel_flags target)
  if(MSVC)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
  else()
    target_compile_options(${target} PRIVATE -fno-math-errno)
    # The hot loops join conditions with & on purpose, to spare a branch that data would mispredict.
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
      target_compile_options(${target} PRIVATE -Wno-bitwise-instead-of-logical)
    endif()
    set(avx2_flags -mavx2 -mfma -mf16c)
    set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
     AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm")
    target_compile_definitions(${target} PRIVATE SVMCV_HAVE_AVX2 SVMCV_HAVE_AVX512)
    foreach(isa avx2 avx512)
      set_source_files_properties("${SVMCV_ROOT}/src/kernels/kernels_${isa}.cpp" PROPERTIES
        COMPILE_OPTIONS "${${isa}_flags}" SKIP_PRECOMPILE_HEADERS ON)
    endforeach()
  endif()
endfunction()
