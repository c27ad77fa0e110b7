// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The kernels that find seeds and patches. kernels.inl.hpp includes this inside its namespace.

//! A linear map with a squared Frobenius norm above this many determinants has collapsed. A stretch
//! of 5 to 1 has 5.2.
constexpr float MAX_DISTORTION = 7;

//! A general map must clearly beat a similarity, since it can also cut slantwise through two
//! layers.
constexpr float AFFINE_DISCOUNT = 0.85f;

void curveKeys(const float* x, const float* y, int size, float left, float top, float scale,
               int* keys)
{
    const auto cells = [scale](const float* from, float first) {
        const Floats cell = min(max((load(from) - all(first)) * all(scale), all(0.f)),
                                all((1 << CURVE_BITS) - 1.f));
        return shiftLeft<32 - CURVE_BITS>(truncate(cell));
    };
    for (int i = 0; i < size; i += LANES)
    {
        Ints a = cells(x + i, left), b = cells(y + i, top), key = all(0);
        for (int level = 0; level < CURVE_BITS; ++level)
        {
            const Ints right = signMask(a), lower = signMask(b);
            key = shiftLeft<2>(key) + ((right & all(3)) ^ (lower & all(1)));
            // The curve enters the upper quadrants transposed, and the right one of them reversed.
            const Ints change = (lower ^ all(-1)) & (a ^ b ^ right);
            a = shiftLeft<1>(a ^ change);
            b = shiftLeft<1>(b ^ change);
        }
        store(keys + i, key);
    }
}

//! Whether each value is within `half` of the middle one, on a circle of 65536.
inline auto within(Shorts values, ushort middle, int half) -> decltype(values != all(middle))
{
    return wrappedDifference(values, all(static_cast<ushort>(middle - half))) <
           all(static_cast<ushort>(2 * half + 1));
}

int listSupport(const ushort* rank, const ushort* angle, int window, int reach, int maxAngle,
                int* offsets)
{
    int count = 0;
    for (int j = -window; j <= window; j += SHORT_LANES)
        count = appendBits(bitsOf(within(load(rank + j), rank[0], reach) &
                                  within(load(angle + j), angle[0], maxAngle)),
                           j, offsets, count);
    while (count > 0 && offsets[count - 1] > window)
        --count;
    return count;
}

template <bool ANGLES>
void countSupportOf(const ushort* rank, const ushort* angle, int size, int window, int reach,
                    int maxAngle, ushort* counts, ushort* alignedCounts)
{
    const Shorts rankSpan = all(static_cast<ushort>(2 * reach + 1));
    const Shorts angleSpan = all(static_cast<ushort>(2 * maxAngle));
    for (int i = 0; i < size; i += SHORT_LANES)
    {
        const Shorts own = load(rank + i);
        const Shorts firstRank = wrappedDifference(own, all(static_cast<ushort>(reach)));
        const Shorts firstAngle =
            wrappedDifference(load(angle + i), all(static_cast<ushort>(maxAngle)));
        Shorts count = all(ushort()), aligned = count;
        for (int j = i - window; j <= i + window; ++j)
        {
            const Shorts other = load(rank + j);
            const auto close = (wrappedDifference(other, firstRank) < rankSpan) & (other != own);
            count = countIf(count, close);
            if (ANGLES)
                aligned = countIf(
                    aligned, close & (wrappedDifference(load(angle + j), firstAngle) < angleSpan));
        }
        store(counts + i, count);
        store(alignedCounts + i, aligned);
    }
}

void countSupport(const ushort* rank, const ushort* angle, int size, int window, int reach,
                  int maxAngle, ushort* counts, ushort* aligned)
{
    (maxAngle > 0 ? countSupportOf<true> : countSupportOf<false>)(rank, angle, size, window, reach,
                                                                  maxAngle, counts, aligned);
}

//! One linear map in each lane, with its score.
struct LinearMaps
{
    //! The maps that take (x1, y1) to (u1, v1) and (x2, y2) to (u2, v2).
    void fit(Floats x1, Floats y1, Floats u1, Floats v1, Floats x2, Floats y2, Floats u2, Floats v2)
    {
        const Floats inverse = all(1.f) / (x1 * y2 - x2 * y1);
        m[0] = (u1 * y2 - u2 * y1) * inverse;
        m[1] = (u2 * x1 - u1 * x2) * inverse;
        m[2] = (v1 * y2 - v2 * y1) * inverse;
        m[3] = (v2 * x1 - v1 * x2) * inverse;
    }

    //! Adds 1 for an offset that a map fits exactly, and less down to 0 at the tolerance.
    void add(const PairSpan& offsets, int j, float inverseTolerance2)
    {
        const Floats x = all(offsets.x[j]), y = all(offsets.y[j]);
        const Floats error2 = norm2(fma(m[0], x, m[1] * y) - all(offsets.u[j]),
                                    fma(m[2], x, m[3] * y) - all(offsets.v[j]));
        score = score + max(all(1.f) - error2 * all(inverseTolerance2), all(0.f));
    }

    Floats m[4], score;
};

float bestLinearMap(const PairSpan& offsets, const float* inverseTolerance2, float* map)
{
    const Floats zero = all(0.f);
    float best = 0;
    for (int i = 0; i < offsets.size; i += LANES)
    {
        const Floats x = load(offsets.x + i), y = load(offsets.y + i);
        const Floats u = load(offsets.u + i), v = load(offsets.v + i);
        LinearMaps maps[4];
        maps[0].fit(x, y, u, v, zero - y, x, zero - v, u);
        maps[1].fit(x, y, u, v, zero - y, x, v, zero - u);
        for (int step = 1; step <= 2; ++step)
            maps[1 + step].fit(x, y, u, v, load(offsets.x + i + step), load(offsets.y + i + step),
                               load(offsets.u + i + step), load(offsets.v + i + step));
        // The offsets that fix a map are no evidence for it.
        maps[0].score = maps[1].score = all(-1.f);
        maps[2].score = maps[3].score = all(-2.f);
        // Two at a time hide each other's latency, and still fit in 16 registers.
        for (int kind = 0; kind < 4; kind += 2)
        {
            LinearMaps first = maps[kind], second = maps[kind + 1];
            for (int j = 0; j < offsets.size; ++j)
            {
                first.add(offsets, j, inverseTolerance2[j]);
                second.add(offsets, j, inverseTolerance2[j]);
            }
            maps[kind].score = first.score;
            maps[kind + 1].score = second.score;
        }
        for (int kind = 0; kind < 4; ++kind)
        {
            const Floats* m = maps[kind].m;
            const Floats determinant = m[0] * m[3] - m[1] * m[2];
            const Floats limit = max(determinant, zero - determinant) * all(MAX_DISTORTION);
            const auto sound = (norm2(m[0], m[1]) + norm2(m[2], m[3]) < limit) &
                               firstLanes(offsets.size - i - (kind < 2 ? 0 : kind - 1));
            const Floats score =
                select(sound, maps[kind].score * all(kind < 2 ? 1.f : AFFINE_DISCOUNT), zero);
            if (!bitsOf(all(best) < score))
                continue;
            best = greatest(score);
            const auto lane =
                firstLanes(lowestBit(bitsOf(all(best) <= score)) + 1) & (all(best) <= score);
            for (int k = 0; k < 4; ++k)
                map[k] = sum(select(lane, m[k], zero));
        }
    }
    return best;
}

float ratioCells(const PairSpan& pairs, const float* seed, float scale, float least2, int* cells)
{
    const Floats half = all(RATIO_SIDE / 2.f), side = all(static_cast<float>(RATIO_SIDE));
    // Votes for one and the same spare cell would wait for each other.
    const Floats spare = laneNumbers() + all(static_cast<float>(RATIO_CELLS));
    Floats spread = all(0.f);
    for (int i = 0; i < pairs.size; i += LANES)
    {
        const Floats x = load(pairs.x + i) - all(seed[0]), y = load(pairs.y + i) - all(seed[1]);
        const Floats u = load(pairs.u + i) - all(seed[2]), v = load(pairs.v + i) - all(seed[3]);
        const Floats length2 = norm2(x, y), inverse = all(scale) / length2;
        const Floats real = fma(u, x, v * y) * inverse, imaginary = (v * x - u * y) * inverse;
        const Floats ratio2 = norm2(real, imaginary);
        const auto counted = (all(least2) < ratio2) & (ratio2 < half * half - all(1.f));
        const Floats row = toFloats(truncate(select(counted, imaginary + half, half)));
        store(cells + i,
              truncate(select(
                  counted, fma(row, side, toFloats(truncate(select(counted, real + half, half)))),
                  spare)));
        spread = spread + select(firstLanes(pairs.size - i), min(length2, all(1e8f)), all(0.f));
    }
    return sum(spread);
}
