// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp: errors, likelihoods and normal equations of two-view geometry.

//! Keeps a quotient finite where its divisor is 0.
const float LEAST_DIVISOR = 1e-30f;

//! NaN gives the huge value on every processor, which min() does not promise.
inline Floats finiteOrHuge(Floats value)
{
    return select(value < all(HUGE_VALUE), value, all(HUGE_VALUE));
}

//! Of a value from 1 up, to within 2e-4.
inline Floats logarithm(Floats value)
{
#ifdef SVMCV_ONE_LANE
    return std::log(value);
#else
    const Ints exponent = Ints{v_shr<23>(v_reinterpret_as_s32(value.lanes))} - all(127);
    const Floats m = fma(value, powerOfTwo(all(0) - exponent), all(-1.f));
    const Floats series = fma(fma(fma(all(-0.0554570f), m, all(0.2186548f)), m, all(-0.4664425f)),
                              m, all(0.9963920f));
    return fma(toFloats(exponent), all(0.6931472f), series * m);
#endif
}

//! One vector of matches in the normal equations: rows (x) (x, y, 1)(x, y, 1)', and the gradient
//! pulls (x) (x, y, 1).
struct NormalTerms
{
    Floats rows[6], pulls[3], x, y;
};

//! (u, v, 1) F (x, y, 1)' over the length of its gradient (Sampson, 1982).
struct SampsonError
{
    SampsonError(const Matrix& f, const PairSpan& pairs, int i)
        : x(load(pairs.x + i)), y(load(pairs.y + i)), u(load(pairs.u + i)), v(load(pairs.v + i)),
          byX(f.column(0, u, v)), byY(f.column(1, u, v)), byU(f.row(0, x, y)), byV(f.row(1, x, y)),
          value(fma(byU, u, fma(byV, v, f.row(2, x, y))))
    {
    }

    Floats gradient2(Floats sourceScale) const
    {
        return fma(norm2(byX, byY), sourceScale, fma(byU, byU, fma(byV, byV, all(LEAST_DIVISOR))));
    }

    Floats squared(Floats sourceScale) const { return value / gradient2(sourceScale) * value; }

    //! The error's derivative is the outer product of the points, moved onto their epipolar lines.
    NormalTerms terms(Floats weight) const
    {
        const Floats zero = all(0.f);
        const auto used = zero < weight;
        const Floats inverse = select(used, all(1.f) / gradient2(all(1.f)), zero);
        const Floats residual = select(used, value, zero), back = zero - residual * inverse;
        const Floats w = weight * inverse, nearU = fma(back, byU, u), nearV = fma(back, byV, v);
        const Floats wu = w * nearU, wv = w * nearV;
        return {{wu * nearU, wu * nearV, wu, wv * nearV, wv, w},
                {wu * residual, wv * residual, w * residual},
                fma(back, byX, x),
                fma(back, byY, y)};
    }

    Floats x, y, u, v, byX, byY, byU, byV, value;
};

//! The distance of the target from the mapped source.
struct TransferError
{
    TransferError(const Matrix& h, const PairSpan& pairs, int i)
        : x(load(pairs.x + i)), y(load(pairs.y + i)), depth(h.row(2, x, y)),
          inverse(all(1.f) / max(depth, all(LEAST_DIVISOR))), mappedU(h.row(0, x, y) * inverse),
          mappedV(h.row(1, x, y) * inverse), errorU(mappedU - load(pairs.u + i)),
          errorV(mappedV - load(pairs.v + i))
    {
    }

    Floats squared(Floats) const
    {
        return select(all(0.f) < depth, norm2(errorU, errorV), all(HUGE_VALUE));
    }

    NormalTerms terms(Floats weight) const
    {
        const Floats zero = all(0.f);
        const auto used = zero < weight;
        const Floats u = select(used, mappedU, zero), v = select(used, mappedV, zero);
        const Floats scaled = weight * inverse, w = scaled * inverse;
        const Floats pullU = select(used, scaled * errorU, zero),
                     pullV = select(used, scaled * errorV, zero);
        return {{w, zero, zero - w * u, w, zero - w * v, w * norm2(u, v)},
                {pullU, pullV, zero - fma(pullU, u, pullV * v)},
                x,
                y};
    }

    Floats x, y, depth, inverse, mappedU, mappedV, errorU, errorV;
};

template <typename Error>
void measureErrors(const PairSpan& pairs, const float* entries, float unitRatio, float* error2)
{
    const Matrix matrix(entries);
    const Floats sourceScale = all(1 / (unitRatio * unitRatio));
    const PairSpan p = pairs;
    for (int i = 0; i < p.size; i += LANES)
        store(error2 + i, finiteOrHuge(Error(matrix, p, i).squared(sourceScale)));
}

template <typename Error>
float scoreMatrix(const WeightedSpan& matches, const float* entries, float radius2)
{
    const Matrix matrix(entries);
    const Floats zero = all(0.f), one = all(1.f), scale = all(-1 / radius2);
    Floats total = zero;
    for (int i = 0; i < matches.pairs.size; i += LANES)
    {
        const Floats room = fma(Error(matrix, matches.pairs, i).squared(one), scale, one);
        const Floats near = select(zero < room, room, zero);
        total = fma(near * near, near * load(matches.weight + i), total);
    }
    return sum(total);
}

template <typename Error>
void sumNormal(const PairSpan& pairs, const float* weight, const float* entries, NormalSums& out)
{
    const Matrix matrix(entries);
    Floats normal[6][6], gradient[9];
    for (auto& row : normal)
        setToZero(row);
    setToZero(gradient);
    for (int i = 0; i < pairs.size; i += LANES)
    {
        const NormalTerms t = Error(matrix, pairs, i).terms(load(weight + i));
        const Floats columns[6] = {t.x * t.x, t.x * t.y, t.x, t.y * t.y, t.y, all(1.f)};
        for (int r = 0; r < 6; ++r)
            for (int c = 0; c < 6; ++c)
                normal[r][c] = fma(t.rows[r], columns[c], normal[r][c]);
        for (int r = 0; r < 3; ++r)
        {
            gradient[3 * r] = fma(t.pulls[r], t.x, gradient[3 * r]);
            gradient[3 * r + 1] = fma(t.pulls[r], t.y, gradient[3 * r + 1]);
            gradient[3 * r + 2] = gradient[3 * r + 2] + t.pulls[r];
        }
    }
    for (int r = 0; r < 6; ++r)
        for (int c = 0; c < 6; ++c)
            out.normal[r][c] = sum(normal[r][c]);
    for (int k = 0; k < 9; ++k)
        out.gradient[k] = sum(gradient[k]);
}

void addDepthErrors(const PairSpan& pairs, const float* infinity, const float* epipole,
                    float* error2)
{
    const Matrix far(infinity);
    const Floats zero = all(0.f), epipoleW = all(epipole[2]);
    const PairSpan p = pairs;
    for (int i = 0; i < p.size; i += LANES)
    {
        // (u, v, 1) is a positive multiple of far(x, y) + epipole / depth.
        const Floats x = load(p.x + i), y = load(p.y + i), u = load(p.u + i), v = load(p.v + i);
        const Floats w = far.row(2, x, y);
        const Floats lineU = all(epipole[0]) - epipoleW * u, lineV = all(epipole[1]) - epipoleW * v;
        const Floats along =
            fma(u * w - far.row(0, x, y), lineU, (v * w - far.row(1, x, y)) * lineV);
        const Floats length2 = norm2(lineU, lineV) + all(LEAST_DIVISOR);
        const Floats inverseDepth = along / length2;
        // Half of the distance falls to each image, as in the Sampson error.
        const Floats beyond2 = select(along < zero, along * inverseDepth / (w * w + w * w), zero);
        const auto seen = zero < fma(epipoleW, max(inverseDepth, zero), w);
        store(error2 + i, finiteOrHuge(select(seen, load(error2 + i) + beyond2, all(HUGE_VALUE))));
    }
}

MixtureSums weighMatches(const WeightedSpan& matches, const float* error2, const NoiseModel& noise,
                         float* weight)
{
    const Floats zero = all(0.f), one = all(1.f), maxZ = all(noise.maxZ), peak = all(noise.peak);
    const Floats inverseScale2 = all(1 / noise.scale2);
    const WeightedSpan m = matches;
    Floats logLikelihood = zero, inliers = zero, weights = zero, weightedZ = zero;
    for (int i = 0; i < m.pairs.size; i += LANES)
    {
        const Floats precision = load(m.precision + i), share = load(m.share + i);
        const Floats z = min(load(error2 + i) * precision * inverseScale2, maxZ);
        const Floats base = one / (one + z);
        Floats density = base;
        for (int k = 0; k < noise.squarings; ++k)
            density = density * density;
        const Floats odds =
            select(z < maxZ, max(load(m.odds + i), all(noise.minOdds)) * peak * density, zero);
        const Floats posterior = share * odds / (one + odds), w = posterior * base;
        logLikelihood = fma(share, logarithm(one + odds), logLikelihood);
        inliers = inliers + posterior;
        weights = weights + w;
        weightedZ = fma(w, z, weightedZ);
        store(weight + i, w * precision);
    }
    return {sum(logLikelihood), sum(inliers), sum(weights), sum(weightedZ)};
}

void predictTargets(const PairSpan& pairs, const PredictorSpan& span, float* density, int* best)
{
    const Floats zero = all(0.f), one = all(1.f), core2 = all(span.core * span.core);
    const float inverseParallax = 1 / span.parallax;
    for (int i = 0; i < pairs.size; i += LANES)
    {
        const Floats x = load(pairs.x + i), y = load(pairs.y + i);
        const Floats u = load(pairs.u + i), v = load(pairs.v + i);
        Floats weights = all(LEAST_DIVISOR), densities = zero, strongest = zero, number = zero;
        for (int k = 0; k < span.size; ++k)
        {
            const Predictor& from = span.predictors[k];
            const Floats dx = all(from.x) - x, dy = all(from.y) - y;
            const Floats du = u - all(from.u), dv = v - all(from.v);
            const Floats parallax2 =
                norm2(fma(all(from.slope[0]), dx, fma(all(from.slope[1]), dy, du)),
                      fma(all(from.slope[2]), dx, fma(all(from.slope[3]), dy, dv)));

            // A predictor's weight falls with the fourth power of its distance, in the nearer
            // image.
            const Floats closeness = inverseSqrt(
                min(norm2(dx, dy), norm2(du, dv) * all(from.inverseScale * from.inverseScale)) +
                core2);
            const Floats closeness2 = closeness * closeness;
            const Floats weight = closeness2 * closeness2 * all(from.mass);

            // Student's t with 3 degrees of freedom, as wide as the predictor is far.
            const Floats inverseWidth = closeness * all(from.inverseScale * inverseParallax);
            const Floats fit = one / fma(parallax2 * inverseWidth, inverseWidth, one);
            const Floats support = weight * fit * fit;
            weights = weights + weight;
            densities = fma(support, inverseWidth, densities);
            number = select(strongest < support, all(static_cast<float>(k)), number);
            strongest = max(strongest, support);
        }
        store(density + i, densities / weights * all(static_cast<float>(2 / CV_PI)));
        store(best + i, truncate(number));
    }
}

#include "kernels_five_point.inl.hpp"

const GeometryKernels GEOMETRY = {
    {measureErrors<SampsonError>, scoreMatrix<SampsonError>, sumNormal<SampsonError>},
    {measureErrors<TransferError>, scoreMatrix<TransferError>, sumNormal<TransferError>},
    addDepthErrors,
    weighMatches,
    solveFivePoints,
    predictTargets};
