// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Compiles only for a target on which the AVX kernels can be built.

#if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC) ||                            \
    defined(CV_DISABLE_OPTIMIZATION)
#error "no AVX kernels for this target"
#endif

int main() {}
