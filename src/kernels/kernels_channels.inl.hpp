// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp: channels of oriented gradients, blobs, and their correlation.

//! A channel holds the gradient along its direction less this share of the gradient's length, so
//! it responds within 57 degrees.
constexpr float CHANNEL_CUT = 0.55f;

void addSamples(const PixelSpan& image, const float* homography, float x, float y, int size,
                float* sums)
{
    const Matrix map(homography);
    alignas(64) float u[PATCH_SIZE], v[PATCH_SIZE], values[PATCH_SIZE];
    for (int start = 0; start < size; start += PATCH_SIZE)
    {
        int count = 0;
        for (; count < PATCH_SIZE && start + count < size; count += LANES)
        {
            const Floats column = laneNumbers() + all(x + static_cast<float>(start + count));
            const Floats scale = all(1.f) / max(map.row(2, column, all(y)), all(FLT_EPSILON));
            store(u + count, map.row(0, column, all(y)) * scale);
            store(v + count, map.row(1, column, all(y)) * scale);
        }
        const Floats base = sample({image, 1, 0, 0, 0, 1, 0}, u, v, count, values);
        for (int i = 0; i < count; i += LANES)
            store(sums + start + i, load(sums + start + i) + (load(values + i) + base));
    }
}

inline Floats squareRoot(Floats a)
{
    return a * inverseSqrt(a + all(FLT_EPSILON));
}

//! Adds a gradient that is divided by the root of its length, so that faint edges count too.
inline void addGradient(Floats gx, Floats gy, Floats (&sums)[DIRECTIONS])
{
    const Floats length = squareRoot(norm2(gx, gy)), factor = inverseSqrt(length + all(1.f));
    const Floats x = gx * factor, y = gy * factor, cut = length * factor * all(CHANNEL_CUT);
    const Floats zero = all(0.f), diagonal = all(0.70710678f);
    const Floats along[4] = {x, (x + y) * diagonal, y, (y - x) * diagonal};
    for (int k = 0; k < 4; ++k)
    {
        sums[k] = sums[k] + max(along[k] - cut, zero);
        sums[k + 4] = sums[k + 4] - min(along[k] + cut, zero);
    }
}

void sumCells(const ushort* pixels, const float* weights, int size, int stride, bool signless,
              float* planes)
{
    const Floats two = all(2.f);
    for (int i = 0; i < size; i += LANES)
    {
        // Sobel's operator, first along the rows.
        Floats p[4][4], slope[4][2], level[4][2], sums[DIRECTIONS];
        for (int row = 0; row < 4; ++row)
        {
            const int first = 2 * (row * stride + i);
            loadPixelPairs(pixels + first, p[row][0], p[row][1]);
            loadPixelPairs(pixels + first + 2, p[row][2], p[row][3]);
            for (int x = 0; x < 2; ++x)
            {
                slope[row][x] = p[row][x + 2] - p[row][x];
                level[row][x] = fma(two, p[row][x + 1], p[row][x] + p[row][x + 2]);
            }
        }
        setToZero(sums);
        for (int y = 0; y < 2; ++y)
            for (int x = 0; x < 2; ++x)
                addGradient(fma(two, slope[y + 1][x], slope[y][x] + slope[y + 2][x]),
                            level[y + 2][x] - level[y][x], sums);
        for (int k = 0; signless && k < 4; ++k)
            sums[k] = sums[k + 4] = sums[k] + sums[k + 4];
        int at = i;
        for (int k = 0; k < DIRECTIONS; ++k, at += stride)
            store(planes + at, sums[k] * load(weights + i));
        store(planes + at, (p[1][1] + p[1][2]) + (p[2][1] + p[2][2]));
    }
}

inline Floats binomial(const float* const* taps, int at)
{
    return fma(all(6.f), load(taps[2] + at),
               fma(all(4.f), load(taps[1] + at) + load(taps[3] + at),
                   load(taps[0] + at) + load(taps[4] + at)));
}

void poolCells(const float* const* rows, int size, int stride, float* scratch, uchar* channels,
               float* brightness)
{
    for (int k = 0; k < CELL_PLANES; ++k)
        for (int i = 0; i < size; i += LANES)
        {
            const int at = k * stride + i;
            store(scratch + at, binomial(rows, at));
        }
    const float* const columns[5] = {scratch - 2, scratch - 1, scratch, scratch + 1, scratch + 2};
    for (int i = 0; i < size; i += LANES)
    {
        const auto pooled = [&](int plane) { return binomial(columns, plane * stride + i); };
        const auto byte = [&](int plane) {
            return nearestInts(min(squareRoot(pooled(plane)), all(255.f)));
        };
        const auto word = [&](int k) {
            return byte(k) ^ shiftLeft<8>(byte(k + 1)) ^ shiftLeft<16>(byte(k + 2)) ^
                   shiftLeft<24>(byte(k + 3));
        };
        storeBytePairs(channels + static_cast<size_t>(i) * DIRECTIONS, word(0), word(4));
        store(brightness + i, pooled(DIRECTIONS));
    }
}

int listPeaks(const float* row, int size, int stride, float least, int* peaks)
{
    int count = 0;
    for (int i = 1; i < size - 1; i += LANES)
    {
        const float *at = row + i, *above = at - stride, *below = at + stride;
        const Floats before = max(max(load(above - 1), load(above)),
                                  max(load(above + 1), max(load(at - 1), all(least))));
        const Floats after =
            max(max(load(at + 1), load(below - 1)), max(load(below), load(below + 1)));
        count =
            appendBits(bitsOf((before < load(at)) & (after <= load(at)) & firstLanes(size - 1 - i)),
                       i, peaks, count);
    }
    return count;
}

void correlate(const float* block, const float* target, int side, int stride, float* products)
{
    for (int dy = 0; dy < SHIFTS; ++dy, target += stride)
    {
        Floats sums[SHIFTS];
        setToZero(sums);
        for (int row = 0; row < side * stride; row += stride)
            for (int at = row; at < row + 4 * side; at += LANES)
            {
                const Floats own = load(block + at);
                for (int dx = 0, other = at; dx < SHIFTS; ++dx, other += 4)
                    sums[dx] = fma(own, load(target + other), sums[dx]);
            }
        for (const Floats& entry : sums)
            *products++ = sum(entry);
    }
}

const ChannelKernels CHANNELS = {addSamples, sumCells, poolCells, listPeaks, correlate};
