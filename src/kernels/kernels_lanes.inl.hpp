// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Floats, Ints and Shorts: vectors with one spelling on every OpenCV version, and on one lane.
// Comparisons give a mask of the same type.

#include "kernels.hpp"

#include "opencv2/core/version.hpp"

#ifndef SVMCV_ONE_LANE
#include "opencv2/core/hal/intrin.hpp"
// CV_SIMD is 0 without SIMD, and for scalable vectors (RISC-V), which no struct or array can hold.
#if !CV_SIMD
#define SVMCV_ONE_LANE
#endif
#endif

#include <cmath>

namespace cv {
namespace svmcv {
namespace SVMCV_ISA {
namespace {

// clang-format off
#ifdef SVMCV_ONE_LANE

const int LANES = 1, SHORT_LANES = 1;
typedef float Floats;
typedef int Ints;
typedef ushort Shorts;

template <typename T> inline T load(const T* from) { return *from; }
template <typename T> inline void store(T* to, T a) { *to = a; }
template <typename T> inline T all(T a) { return a; }
template <typename T> inline T select(bool mask, T a, T b) { return mask ? a : b; }
inline void storePairs(float* to, Floats a, Floats b) { to[0] = a; to[1] = b; }
inline Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
inline Floats min(Floats a, Floats b) { return a < b ? a : b; }
inline Floats max(Floats a, Floats b) { return a > b ? a : b; }
inline Floats inverseSqrt(Floats a) { return 1 / std::sqrt(a); }
inline Ints truncate(Floats a) { return static_cast<int>(a); }
inline Floats toFloats(Ints a) { return static_cast<float>(a); }
inline Ints signMask(Ints a) { return a < 0 ? -1 : 0; }
template <int BITS> inline Ints shiftLeft(Ints a) { return static_cast<int>(static_cast<unsigned>(a) << BITS); }
inline Floats powerOfTwo(Ints a) { return std::ldexp(1.f, a); }
inline float sum(Floats a) { return a; }
inline float least(Floats a) { return a; }
inline float greatest(Floats a) { return a; }
inline unsigned bitsOf(bool mask) { return mask; }
inline int lowestBit(unsigned bits) { int bit = 0; while (!(bits >> bit & 1)) ++bit; return bit; }
inline Shorts wrappedDifference(Shorts a, Shorts b) { return static_cast<ushort>(a - b); }
inline Shorts countIf(Shorts count, bool mask) { return static_cast<ushort>(count + mask); }
inline bool below(Shorts a, Shorts b) { return a < b; }
inline bool differ(Shorts a, Shorts b) { return a != b; }

#else

const int LANES = CV_SIMD_WIDTH / 4, SHORT_LANES = CV_SIMD_WIDTH / 2;
struct Floats { v_float32 lanes; };
struct Ints { v_int32 lanes; };
struct Shorts { v_uint16 lanes; };

// Operators gave way to functions in OpenCV 4.9; 4.8 has both.
#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 9
#define SVMCV_OPERATOR(T, op, function) \
    inline T operator op(T a, T b) { return {a.lanes op b.lanes}; }
#else
#define SVMCV_OPERATOR(T, op, function) \
    inline T operator op(T a, T b) { return {function(a.lanes, b.lanes)}; }
#endif
SVMCV_OPERATOR(Floats, +, v_add)
SVMCV_OPERATOR(Floats, -, v_sub)
SVMCV_OPERATOR(Floats, *, v_mul)
SVMCV_OPERATOR(Floats, /, v_div)
SVMCV_OPERATOR(Floats, <, v_lt)
SVMCV_OPERATOR(Floats, <=, v_le)
SVMCV_OPERATOR(Floats, &, v_and)
SVMCV_OPERATOR(Ints, +, v_add)
SVMCV_OPERATOR(Ints, -, v_sub)
SVMCV_OPERATOR(Ints, &, v_and)
SVMCV_OPERATOR(Ints, ^, v_xor)
SVMCV_OPERATOR(Shorts, &, v_and)
SVMCV_OPERATOR(Shorts, <, v_lt)
SVMCV_OPERATOR(Shorts, !=, v_ne)
#undef SVMCV_OPERATOR

inline Floats load(const float* from) { return {vx_load(from)}; }
inline Shorts load(const ushort* from) { return {vx_load(from)}; }
inline void store(float* to, Floats a) { v_store(to, a.lanes); }
inline void store(int* to, Ints a) { v_store(to, a.lanes); }
inline void store(ushort* to, Shorts a) { v_store(to, a.lanes); }
inline void storePairs(float* to, Floats a, Floats b) { v_store_interleave(to, a.lanes, b.lanes); }
inline Floats all(float a) { return {vx_setall_f32(a)}; }
inline Ints all(int a) { return {vx_setall_s32(a)}; }
inline Shorts all(ushort a) { return {vx_setall_u16(a)}; }
template <typename T> inline T select(T mask, T a, T b) { return {v_select(mask.lanes, a.lanes, b.lanes)}; }
inline Floats fma(Floats a, Floats b, Floats c) { return {v_fma(a.lanes, b.lanes, c.lanes)}; }
inline Floats min(Floats a, Floats b) { return {v_min(a.lanes, b.lanes)}; }
inline Floats max(Floats a, Floats b) { return {v_max(a.lanes, b.lanes)}; }
inline Floats inverseSqrt(Floats a) { return {v_invsqrt(a.lanes)}; }
inline Ints truncate(Floats a) { return {v_trunc(a.lanes)}; }
inline Floats toFloats(Ints a) { return {v_cvt_f32(a.lanes)}; }
inline Ints signMask(Ints a) { return {v_shr<31>(a.lanes)}; }
template <int BITS> inline Ints shiftLeft(Ints a) { return {v_shl<BITS>(a.lanes)}; }
inline Floats powerOfTwo(Ints a) { return {v_reinterpret_as_f32(v_shl<23>((a + all(127)).lanes))}; }
inline float sum(Floats a) { return v_reduce_sum(a.lanes); }
inline float least(Floats a) { return v_reduce_min(a.lanes); }
inline float greatest(Floats a) { return v_reduce_max(a.lanes); }
inline unsigned bitsOf(Floats mask) { return static_cast<unsigned>(v_signmask(mask.lanes)); }
inline unsigned bitsOf(Shorts mask) { return static_cast<unsigned>(v_signmask(mask.lanes)); }
inline int lowestBit(unsigned bits) { return static_cast<int>(trailingZeros32(bits)); }
inline Shorts wrappedDifference(Shorts a, Shorts b) { return {v_sub_wrap(a.lanes, b.lanes)}; }
inline Shorts countIf(Shorts count, Shorts mask) { return wrappedDifference(count, mask); }
inline Shorts below(Shorts a, Shorts b) { return a < b; }
inline Shorts differ(Shorts a, Shorts b) { return a != b; }

#endif
// clang-format on

} // namespace
} // namespace SVMCV_ISA
} // namespace svmcv
} // namespace cv
