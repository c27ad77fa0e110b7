// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Floats, Ints and Shorts: vectors with one spelling on every OpenCV version, and on one lane.
// Comparisons give a mask of the same type. Words are Shorts that may hold two bytes, of which the
// first is the lower, and whose arithmetic wraps around.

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

typedef float Floats;
typedef int Ints;
typedef ushort Shorts, Words;
typedef uchar Bytes;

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
inline void loadPixelPairs(const ushort* from, Floats& a, Floats& b) { a = from[0]; b = from[1]; }
inline Words wordOf(int value) { return static_cast<ushort>(value); }
inline Words allWords(int twice) { return wordOf(twice); }
inline Words lowToHigh(Words a) { return wordOf(a << 8); }
inline Words lesser(Words a, Words b) { return a < b ? a : b; }
inline Words addBytesSaturating(Words a, Words b)
{
    const int low = (a & 255) + (b & 255), high = (a >> 8) + (b >> 8);
    return wordOf((low < 255 ? low : 255) | (high < 255 ? high : 255) << 8);
}
inline Words dotPairs(Words bytes, Words signedBytes)
{
    return wordOf((bytes & 255) * static_cast<schar>(signedBytes) +
                  (bytes >> 8) * static_cast<schar>(signedBytes >> 8));
}
inline Words differingBits(Words nibbles, const uchar* table) { return wordOf(table[nibbles & 255] | table[nibbles >> 8] << 8); }
inline Floats loadFloats(const uchar* from) { return *from; }
inline Ints nearestInts(Floats a) { return static_cast<int>(std::lrint(a)); }
inline void storeBytePairs(uchar* to, Ints a, Ints b) { for (int k = 0; k < 8; ++k) to[k] = static_cast<uchar>((k < 4 ? a : b) >> k % 4 * 8); }
inline Floats squaredDifferences(const uchar* a, const uchar* b) { return static_cast<float>((*a - *b) * (*a - *b)); }

#else

struct Floats { v_float32 lanes; };
struct Ints { v_int32 lanes; };
struct Shorts { v_uint16 lanes; };
struct Bytes { v_uint8 lanes; };
typedef Shorts Words;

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
SVMCV_OPERATOR(Ints, *, v_mul)
SVMCV_OPERATOR(Ints, &, v_and)
SVMCV_OPERATOR(Ints, ^, v_xor)
SVMCV_OPERATOR(Shorts, &, v_and)
SVMCV_OPERATOR(Shorts, |, v_or)
SVMCV_OPERATOR(Shorts, <, v_lt)
SVMCV_OPERATOR(Shorts, !=, v_ne)
SVMCV_OPERATOR(Bytes, +, v_add)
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
inline void loadPixelPairs(const ushort* from, Floats& a, Floats& b)
{
    const v_uint32 pairs = v_reinterpret_as_u32(vx_load(from));
    a = toFloats(Ints{v_reinterpret_as_s32(pairs)} & all(0xffff));
    b = toFloats({v_reinterpret_as_s32(v_shr<16>(pairs))});
}
inline v_uint8 bytesOf(Words a) { return v_reinterpret_as_u8(a.lanes); }
template <typename Vector> inline Words wordsOf(const Vector& a) { return {v_reinterpret_as_u16(a)}; }
//! Both halves of `twice` are the word, since only a broadcast of 32 bits is a plain load on x86.
inline Words allWords(int twice) { return wordsOf(vx_setall_s32(twice)); }
inline Words operator+(Words a, Words b) { return {v_add_wrap(a.lanes, b.lanes)}; }
inline Words lowToHigh(Words a) { return {v_shl<8>(a.lanes)}; }
inline Words lesser(Words a, Words b) { return {v_min(a.lanes, b.lanes)}; }
inline Words addBytesSaturating(Words a, Words b) { return wordsOf((Bytes{bytesOf(a)} + Bytes{bytesOf(b)}).lanes); }

// The universal intrinsics lack these two, which are one instruction each from SSSE3 on.
#if CV_AVX512_SKX
inline Words dotPairs(Words bytes, Words signedBytes) { return {v_uint16(_mm512_maddubs_epi16(bytes.lanes.val, signedBytes.lanes.val))}; }
inline Words differingBits(Words nibbles, const uchar* table) { return {v_uint16(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(v_load(table).val), nibbles.lanes.val))}; }
#elif CV_AVX2
inline Words dotPairs(Words bytes, Words signedBytes) { return {v_uint16(_mm256_maddubs_epi16(bytes.lanes.val, signedBytes.lanes.val))}; }
inline Words differingBits(Words nibbles, const uchar* table) { return {v_uint16(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(v_load(table).val), nibbles.lanes.val))}; }
#else
inline Words dotPairs(Words bytes, Words signedBytes)
{
    const auto signedHigh = [](Words a) { return wordsOf(v_shr<8>(v_reinterpret_as_s16(a.lanes))).lanes; };
    return Words{v_mul_wrap((bytes & allWords(0x00ff00ff)).lanes, signedHigh(lowToHigh(signedBytes)))} +
           Words{v_mul_wrap(v_shr<8>(bytes.lanes), signedHigh(signedBytes))};
}
inline Words differingBits(Words nibbles, const uchar* table)
{
    // Without a byte shuffle, count the bits. The nibble itself follows its table.
    const Ints both = Ints{v_reinterpret_as_s32(nibbles.lanes)} ^ Ints{v_reinterpret_as_s32(vx_setall_u8(table[16]))};
    return wordsOf(v_popcount(v_reinterpret_as_u8(both.lanes)));
}
#endif

inline Floats loadFloats(const uchar* from) { return {v_cvt_f32(v_reinterpret_as_s32(vx_load_expand_q(from)))}; }
inline Ints nearestInts(Floats a) { return {v_round(a.lanes)}; }
inline void storeBytePairs(uchar* to, Ints a, Ints b) { v_store_interleave(reinterpret_cast<int*>(to), a.lanes, b.lanes); }
//! Of BYTE_LANES bytes, summed in fours.
inline Floats squaredDifferences(const uchar* a, const uchar* b)
{
    const v_uint8 difference = v_absdiff(vx_load(a), vx_load(b));
    return {v_cvt_f32(v_reinterpret_as_s32(v_dotprod_expand(difference, difference)))};
}

#endif

const int LANES = sizeof(Floats) / 4, SHORT_LANES = sizeof(Shorts) / 2, BYTE_LANES = sizeof(Bytes);

// Without these two, GCC holds each sum of a tile both before and after a cast, and spills half.
#if !defined(SVMCV_ONE_LANE) && CV_AVX2 && defined(__GNUC__) && !defined(__clang__)
#define SVMCV_NOINLINE __attribute__((noinline))
inline Words inRegister(Words a) { __asm__("" : "+v"(a.lanes.val)); return a; }
#else
#define SVMCV_NOINLINE inline
inline Words inRegister(Words a) { return a; }
#endif

inline int countBits(uint64 bits)
{
#if !defined(SVMCV_ONE_LANE) && CV_AVX2
    return static_cast<int>(_mm_popcnt_u64(bits));
#else
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
#endif
}
inline Floats loadFloats(const float* from) { return load(from); }
// clang-format on

} // namespace
} // namespace SVMCV_ISA
} // namespace svmcv
} // namespace cv
