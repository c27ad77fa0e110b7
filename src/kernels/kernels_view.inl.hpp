// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The kernels that evaluate views. kernels.inl.hpp includes this inside its namespace.

inline Floats multiquadric(Floats gamma, Floats distance2)
{
    return inverseSqrt(fma(gamma, distance2, all(1.f)));
}

//! exp(-t) = 2^-n exp(r), with |r| <= ln(2) / 2 and a Taylor series for exp(r).
inline Floats gaussian(Floats gamma, Floats distance2)
{
    const float ln2 = 0.69314718f;
    const Floats t = min(gamma * distance2, all(60.f));
    const Ints n = truncate(fma(t, all(1 / ln2), all(0.5f)));
    const Floats r = toFloats(n) * all(ln2) - t;
    Floats series = all(1.f / 720);
    const float coefficients[] = {1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2, 1, 1};
    for (const float coefficient : coefficients)
        series = fma(series, r, all(coefficient));
    return series * powerOfTwo(all(0) - n);
}

void gram(const ViewSpan& view, float* matrix)
{
    const Floats gamma = all(view.gamma);
    for (int row = 0; row < view.size; ++row, matrix += view.size)
        for (int i = 0; i < view.size; i += LANES)
        {
            const Floats distance2 =
                norm2(load(view.x + i) - all(view.x[row]), load(view.y + i) - all(view.y[row]));
            store(matrix + i, view.basis == BASIS_GAUSSIAN ? gaussian(gamma, distance2)
                                                           : multiquadric(gamma, distance2));
        }
}

template <Floats (*BASIS)(Floats, Floats), bool FLAT>
void predictWith(const ViewSpan& view, const float* xs, const float* ys, int size, float* us,
                 float* vs, float* distances2)
{
    const Homography h(view.homography);
    const Floats gamma = all(view.gamma);
    for (int i = 0; i < size; i += LANES)
    {
        const Floats x = load(xs + i), y = load(ys + i);
        Floats u = all(view.biasU), v = all(view.biasV), nearest = all(HUGE_VALUE);
        for (int a = 0; a < view.size; ++a)
        {
            const Floats distance2 = norm2(x - all(view.x[a]), y - all(view.y[a]));
            nearest = min(nearest, distance2);
            if (FLAT)
                continue;
            const Floats k = BASIS(gamma, distance2);
            u = fma(k, all(view.weightU[a]), u);
            v = fma(k, all(view.weightV[a]), v);
        }
        const Floats inverse = all(1.f) / h.denominator(x, y);
        store(us + i, fma(h.row(0, x, y), inverse, u));
        store(vs + i, fma(h.row(1, x, y), inverse, v));
        store(distances2 + i, nearest);
    }
}

void predict(const ViewSpan& view, const float* x, const float* y, int size, float* u, float* v,
             float* distance2)
{
    if (view.flat)
        predictWith<multiquadric, true>(view, x, y, size, u, v, distance2);
    else if (view.basis == BASIS_GAUSSIAN)
        predictWith<gaussian, false>(view, x, y, size, u, v, distance2);
    else
        predictWith<multiquadric, false>(view, x, y, size, u, v, distance2);
}

void subtract(const PairSpan& pairs, float* u, float* v, float* error2)
{
    for (int i = 0; i < pairs.size; i += LANES)
    {
        const Floats du = load(pairs.u + i) - load(u + i), dv = load(pairs.v + i) - load(v + i);
        store(u + i, du);
        store(v + i, dv);
        store(error2 + i, norm2(du, dv));
    }
}

void studentOdds(const float* error2, const float* distance2, int size, float spacing2, float slack,
                 float scale2, float growth, float factor, float* odds, float* weight)
{
    const Floats one = all(1.f), inverseSpacing2 = all(1 / spacing2);
    for (int i = 0; i < size; i += LANES)
    {
        const Floats t = max(fma(load(distance2 + i), inverseSpacing2, all(-slack)), all(0.f));
        const Floats s = fma(t, all(growth), all(scale2));
        const Floats excess = fma(load(error2 + i) / s, all(0.25f), one);
        const Floats rarity = (one + t) * (one + t);
        store(odds + i, excess * excess * excess * s * rarity * all(factor));
        store(weight + i, one / excess);
    }
}

void mapRow(const MapRow& row, int size, float* map)
{
    const Homography h(row.homography);
    const Floats y = all(row.y), unit = all(row.unit);
    const Floats originU = all(row.originU), originV = all(row.originV);
    const float* xs = row.x;
    const RowOffsets bend = row.bend, detail = row.detail;
    const auto between = [](const RowOffsets& rows, const float* above) {
        return fma(load(above + rows.below) - load(above), all(rows.share), load(above));
    };
    const auto finish = [&](Floats planar, const float* coarse, const float* fine, int i,
                            Floats origin) {
        const Floats value =
            planar + between(bend, coarse + i) + (fine ? between(detail, fine + i) : all(0.f));
        return min(max(fma(value, unit, origin), all(-FLT_MAX)), all(FLT_MAX));
    };
    float tail[2 * LANES] = {};
    for (int i = 0; i < size; i += LANES)
    {
        const Floats x = load(xs + i), inverse = all(1.f) / h.denominator(x, y);
        storePairs(i + LANES <= size ? map + 2 * i : tail,
                   finish(h.row(0, x, y) * inverse, bend.u, detail.u, i, originU),
                   finish(h.row(1, x, y) * inverse, bend.v, detail.v, i, originV));
    }
    for (int k = 0, rest = 2 * (size % LANES); k < rest; ++k)
        map[2 * size - rest + k] = tail[k];
}
