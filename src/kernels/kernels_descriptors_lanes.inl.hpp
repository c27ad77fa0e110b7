// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels_descriptors.inl.hpp: the lane operations on bytes.

//! Each lane is 16 bits, or two bytes of which the first is the lower. Arithmetic wraps around.
struct Words
{
#ifdef SVMCV_ONE_LANE
    ushort lanes;
#else
    v_uint16 lanes;
#endif
};

// clang-format off
#ifdef SVMCV_ONE_LANE

const int BYTE_LANES = 1;

inline Words wordOf(int value) { return {static_cast<ushort>(value)}; }
inline Words loadWords(const ushort* from) { return {*from}; }
inline void storeWords(ushort* to, Words a) { *to = a.lanes; }
inline Words allWords(int twice) { return wordOf(twice); }
inline Words operator+(Words a, Words b) { return wordOf(a.lanes + b.lanes); }
inline Words operator&(Words a, Words b) { return wordOf(a.lanes & b.lanes); }
inline Words operator|(Words a, Words b) { return wordOf(a.lanes | b.lanes); }
inline Words lowToHigh(Words a) { return wordOf(a.lanes << 8); }
inline Words lesser(Words a, Words b) { return a.lanes < b.lanes ? a : b; }
inline Words ifEqual(Words a, Words b, Words then, Words otherwise) { return a.lanes == b.lanes ? then : otherwise; }
inline Words addBytesSaturating(Words a, Words b)
{
    const int low = (a.lanes & 255) + (b.lanes & 255), high = (a.lanes >> 8) + (b.lanes >> 8);
    return wordOf((low < 255 ? low : 255) | (high < 255 ? high : 255) << 8);
}
inline Words dotPairs(Words bytes, Words signedBytes)
{
    return wordOf((bytes.lanes & 255) * static_cast<schar>(signedBytes.lanes) +
                  (bytes.lanes >> 8) * static_cast<schar>(signedBytes.lanes >> 8));
}
inline Words differingBits(Words nibbles, const uchar* table) { return wordOf(table[nibbles.lanes & 255] | table[nibbles.lanes >> 8] << 8); }
inline Floats loadBytes(const uchar* from) { return *from; }
inline Ints nearestInts(Floats a) { return static_cast<int>(std::lrint(a)); }
inline void storeLowBytes(uchar* to, const Ints (&a)[4]) { for (int k = 0; k < 4; ++k) to[k] = static_cast<uchar>(a[k]); }
inline Floats squaredDifferences(const uchar* a, const uchar* b) { return static_cast<float>((*a - *b) * (*a - *b)); }

#else

const int BYTE_LANES = CV_SIMD_WIDTH;

inline v_uint8 bytesOf(Words a) { return v_reinterpret_as_u8(a.lanes); }
template <typename Vector> inline Words wordsOf(const Vector& a) { return {v_reinterpret_as_u16(a)}; }
inline Words loadWords(const ushort* from) { return {vx_load(from)}; }
inline void storeWords(ushort* to, Words a) { v_store(to, a.lanes); }
//! Both halves of `twice` are the word, since only a broadcast of 32 bits is a plain load on x86.
inline Words allWords(int twice) { return wordsOf(vx_setall_s32(twice)); }
inline Words operator+(Words a, Words b) { return {v_add_wrap(a.lanes, b.lanes)}; }
inline Words operator&(Words a, Words b) { return {(Shorts{a.lanes} & Shorts{b.lanes}).lanes}; }
inline Words lowToHigh(Words a) { return {v_shl<8>(a.lanes)}; }
inline Words lesser(Words a, Words b) { return {v_min(a.lanes, b.lanes)}; }
inline Words ifEqual(Words a, Words b, Words then, Words otherwise) { return {v_select(differ(Shorts{a.lanes}, Shorts{b.lanes}).lanes, otherwise.lanes, then.lanes)}; }
#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 9
inline Words operator|(Words a, Words b) { return {a.lanes | b.lanes}; }
inline Words addBytesSaturating(Words a, Words b) { return wordsOf(bytesOf(a) + bytesOf(b)); }
#else
inline Words operator|(Words a, Words b) { return {v_or(a.lanes, b.lanes)}; }
inline Words addBytesSaturating(Words a, Words b) { return wordsOf(v_add(bytesOf(a), bytesOf(b))); }
#endif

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

inline Floats loadBytes(const uchar* from) { return {v_cvt_f32(v_reinterpret_as_s32(vx_load_expand_q(from)))}; }
inline Ints nearestInts(Floats a) { return {v_round(a.lanes)}; }
inline void storeLowBytes(uchar* to, const Ints (&a)[4])
{
    const Ints low = all(255);
    v_store(to, v_pack_u(v_pack((a[0] & low).lanes, (a[1] & low).lanes), v_pack((a[2] & low).lanes, (a[3] & low).lanes)));
}
//! Of BYTE_LANES bytes, summed in fours.
inline Floats squaredDifferences(const uchar* a, const uchar* b)
{
    const v_uint8 difference = v_absdiff(vx_load(a), vx_load(b));
    return {v_cvt_f32(v_reinterpret_as_s32(v_dotprod_expand(difference, difference)))};
}

#endif

// Without these two, GCC holds each sum of a tile both before and after a cast, and spills half.
#if !defined(SVMCV_ONE_LANE) && CV_AVX2 && defined(__GNUC__) && !defined(__clang__)
#define SVMCV_NOINLINE __attribute__((noinline))
inline Words inRegister(Words a) { __asm__("" : "+v"(a.lanes.val)); return a; }
#else
#define SVMCV_NOINLINE inline
inline Words inRegister(Words a) { return a; }
#endif

inline int countBits64(uint64 bits)
{
#if !defined(SVMCV_ONE_LANE) && CV_AVX2
    return static_cast<int>(_mm_popcnt_u64(bits));
#else
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
#endif
}
// clang-format on
