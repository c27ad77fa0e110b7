// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp: samples patches, and sums them for their alignment.

struct Placement
{
    explicit Placement(const PatchPlace& place)
        : xx(all(place.xx)), xy(all(place.xy)), x0(all(place.x0)), yx(all(place.yx)),
          yy(all(place.yy)), y0(all(place.y0)), right(all(lastPlace(place.image.width))),
          bottom(all(lastPlace(place.image.height)))
    {
    }

    //! Just short of the last pixel, so that every place has a pixel after it.
    static float lastPlace(int size) { return static_cast<float>(size - 1) * (1 - FLT_EPSILON); }

    Floats column(Floats x, Floats y) const { return fma(xx, x, fma(xy, y, x0)); }
    Floats row(Floats x, Floats y) const { return fma(yx, x, fma(yy, y, y0)); }

    //! How many pixels a sample lies inside the image.
    Floats depth(Floats x, Floats y) const
    {
        const Floats u = column(x, y), v = row(x, y);
        return min(min(u, right - u), min(v, bottom - v));
    }

    Floats xx, xy, x0, yx, yy, y0, right, bottom;
};

//! Bilinear samples, less a pixel among them, which keeps their squares exact enough. Plain loads
//! fetch the pixels in pairs: gather instructions are no faster, and most instruction sets have
//! none. Returns that pixel.
inline Floats sample(const PatchPlace& place, const float* x, const float* y, int size,
                     float* values)
{
    alignas(64) int offsets[PATCH_SIZE];
    alignas(64) float shareX[PATCH_SIZE], shareY[PATCH_SIZE];
    alignas(64) ushort upper[2 * PATCH_SIZE], lower[2 * PATCH_SIZE];
    const Placement at(place);
    const Floats zero = all(0.f);
    const Ints width = all(place.image.width);
    for (int k = 0; k < size; k += LANES)
    {
        const Floats i = load(x + k), j = load(y + k);
        const Floats u = min(max(at.column(i, j), zero), at.right);
        const Floats v = min(max(at.row(i, j), zero), at.bottom);
        const Ints column = truncate(u), row = truncate(v);
        store(offsets + k, row * width + column);
        store(shareX + k, u - toFloats(column));
        store(shareY + k, v - toFloats(row));
    }
    const ushort *above = place.image.pixels, *beneath = above + place.image.width;
    // Volatile, or GCC vectorises the copies into shuffles that take three times as long.
    const volatile int* offset = offsets;
    for (int first = 0; first < size; first += LANES)
        for (size_t lane = 0; lane < LANES; ++lane)
        {
            const size_t i = first + lane;
            const ptrdiff_t pixel = offset[i];
            std::memcpy(upper + 2 * i, above + pixel, 2 * sizeof(ushort));
            std::memcpy(lower + 2 * i, beneath + pixel, 2 * sizeof(ushort));
        }
    const int middle = offsets[size / 2];
    const Floats base = all(static_cast<float>(above[middle]));
    for (int i = 0; i < size; i += LANES)
    {
        Floats a, b, c, d;
        loadPixelPairs(upper + 2 * i, a, b);
        loadPixelPairs(lower + 2 * i, c, d);
        const Floats share = load(shareX + i);
        const Floats top = fma(share, b - a, a - base), bottom = fma(share, d - c, c - base);
        store(values + i, fma(load(shareY + i), bottom - top, top));
    }
    return base;
}

inline void sumAgainst(const PatchWindow& window, const PatchTemplate& source, const float* values,
                       PatchSums& out)
{
    const float *xs = window.x + PATCH_SIDE, *ys = window.y + PATCH_SIDE;
    Floats value = all(0.f), square = value, product = value, blur = value;
    Floats descent[6] = {value, value, value, value, value, value};
    for (int i = 0; i < INNER_SIZE; i += LANES)
    {
        const Floats v = load(values + i), weighted = v * load(source.weight + i);
        const Floats x = load(xs + i), y = load(ys + i);
        const Floats gx = weighted * load(source.gx + i), gy = weighted * load(source.gy + i);
        value = value + weighted;
        square = fma(weighted, v, square);
        product = fma(weighted, load(source.value + i), product);
        blur = fma(weighted, load(source.laplacian + i), blur);
        descent[0] = descent[0] + gx;
        descent[1] = fma(gx, x, descent[1]);
        descent[2] = fma(gx, y, descent[2]);
        descent[3] = descent[3] + gy;
        descent[4] = fma(gy, x, descent[4]);
        descent[5] = fma(gy, y, descent[5]);
    }
    out = {sum(value),
           sum(square),
           sum(product),
           sum(blur),
           {sum(descent[0]), sum(descent[1]), sum(descent[2]), sum(descent[3]), sum(descent[4]),
            sum(descent[5])}};
}

//! Sums weight a b times 1, x, y, xx, xy and yy.
inline void sumMoments(const PatchWindow& window, const float* weight, const float* a,
                       const float* b, float* out)
{
    const float *xs = window.x + PATCH_SIDE, *ys = window.y + PATCH_SIDE;
    Floats sums[6];
    setToZero(sums);
    for (int i = 0; i < INNER_SIZE; i += LANES)
    {
        const Floats x = load(xs + i), y = load(ys + i);
        const Floats w = load(weight + i) * load(a + i) * load(b + i), wx = w * x, wy = w * y;
        const Floats terms[6] = {w, wx, wy, wx * x, wx * y, wy * y};
        for (int k = 0; k < 6; ++k)
            sums[k] = sums[k] + terms[k];
    }
    for (int k = 0; k < 6; ++k)
        out[k] = sum(sums[k]);
}

void makeTemplate(const PatchWindow& window, const PatchPlace& source, const PatchPlace& target,
                  PatchTemplate& out)
{
    alignas(64) float values[PATCH_SIZE];
    sample(source, window.x, window.y, PATCH_SIZE, values);

    const Placement from(source), to(target);
    const Floats zero = all(0.f), one = all(1.f), half = all(0.5f);
    Floats total = zero, descent[6] = {zero, zero, zero, zero, zero, zero};
    for (int i = 0; i < INNER_SIZE; i += LANES)
    {
        const float* centre = values + PATCH_SIDE + i;
        const Floats x = load(window.x + PATCH_SIDE + i), y = load(window.y + PATCH_SIDE + i);
        const Floats inside = min(from.depth(x, y), to.depth(x, y)) - one;
        const Floats w = load(window.weight + PATCH_SIDE + i) * min(max(inside, zero), one);
        const Floats left = load(centre - 1), right = load(centre + 1);
        const Floats up = load(centre - PATCH_SIDE), down = load(centre + PATCH_SIDE);
        const Floats gx = half * (right - left), gy = half * (down - up);
        store(out.laplacian + i, fma(all(-4.f), load(centre), (left + right) + (up + down)));
        store(out.weight + i, w);
        store(out.value + i, load(centre));
        store(out.gx + i, gx);
        store(out.gy + i, gy);
        total = total + w;
        descent[0] = fma(w, gx, descent[0]);
        descent[1] = fma(w * gx, x, descent[1]);
        descent[2] = fma(w * gx, y, descent[2]);
        descent[3] = fma(w, gy, descent[3]);
        descent[4] = fma(w * gy, x, descent[4]);
        descent[5] = fma(w * gy, y, descent[5]);
    }
    out.totalWeight = sum(total);
    for (int k = 0; k < 6; ++k)
        out.descent[k] = sum(descent[k]);
    sumMoments(window, out.weight, out.gx, out.gx, out.tensor[0]);
    sumMoments(window, out.weight, out.gx, out.gy, out.tensor[1]);
    sumMoments(window, out.weight, out.gy, out.gy, out.tensor[2]);
    sumAgainst(window, out, out.value, out.own);
    sumAgainst(window, out, out.laplacian, out.blur);
}

void compare(const PatchWindow& window, const PatchTemplate& source, const PatchPlace& target,
             PatchSums& out)
{
    alignas(64) float values[PATCH_SIZE];
    sample(target, window.x + PATCH_SIDE, window.y + PATCH_SIDE, INNER_SIZE, values);
    sumAgainst(window, source, values, out);
}

const PatchKernels PATCHES = {makeTemplate, compare};
