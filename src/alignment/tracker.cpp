// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tracker.hpp"

#include "../base/numeric.hpp"

namespace cv {
namespace svmcv {
namespace {

const float SIDE = 20;
const float WINDOW_SIGMA = 5;
const float INDEPENDENT_SAMPLES = 30;
const float SHAPE_DEVIATION = 0.15f;
const float SHIFT_DEVIATION = 2;
const float MAX_STEPS = 8;
const float SETTLED = 0.03f;
const float MAX_SHIFT = 4;
const float MAX_DEFORMATION = 0.7f;
const float AGREEMENT = 0.8f;
const float LIKENESS = 0.6f;
const float HOPELESS = 0.35f;
const float MIN_MISFIT = 0.005f;
const float BLANK = 0.003f;
const float FAINT = 0.015f;
const float COARSE_FIRST = 0;
const float COARSE_CORNERS = 1;
const float VAGUE = 0.5f;
const float MIN_INSIDE = 0.4f;
const float MAX_ZOOM = 64;
const int TRACKS_PER_TASK = 64;

PatchWindow makeWindow()
{
    PatchWindow window = {};
    const int side = window.side = static_cast<int>(SIDE);
    const float middle = static_cast<float>(side - 1) / 2;
    float total = 0;
    for (int i = 0; i < side * side; ++i)
    {
        const int column = i % side, row = i / side;
        const float x = window.x[i] = static_cast<float>(column) - middle;
        const float y = window.y[i] = static_cast<float>(row) - middle;
        if (std::max(std::abs(x), std::abs(y)) < middle)
            total += window.weight[i] = std::exp(-(x * x + y * y) / (2 * square(WINDOW_SIGMA)));
    }
    for (float& weight : window.weight)
        weight /= total;
    return window;
}

const PatchWindow& patchWindow()
{
    static const PatchWindow window = makeWindow();
    return window;
}

//! The pixels of the level at which samples `step` pixels apart are about one pixel apart.
class LevelView
{
public:
    LevelView(const Pyramid& image, float step)
    {
        const int level =
            std::min(std::max(std::ilogb(step * std::sqrt(2.f)), 0), image.levels() - 1);
        pixels_ = image.level(level);
        scale_ = 1 / static_cast<float>(1 << level);
    }

    PatchPlace place(const Point2d& centre, const Matx22f& axes) const
    {
        const Matx22f a = axes * scale_;
        return {pixels_,
                a(0, 0),
                a(0, 1),
                static_cast<float>(centre.x) * scale_,
                a(1, 0),
                a(1, 1),
                static_cast<float>(centre.y) * scale_};
    }

private:
    PixelSpan pixels_;
    float scale_;
};

//! The parameters of a warp: the four of its shape, then the shift, so that elimination leaves the
//! shift's own equations. Each is the number of a steepest-descent image of the kernels.
const int PARAMETERS = 6, SHIFT_X = 4, SHIFT_Y = 5;
const int DESCENT_IMAGE[PARAMETERS] = {1, 2, 4, 5, 0, 3};
using Parameters = Vec<float, PARAMETERS>;
using Hessian = Matx<float, PARAMETERS, PARAMETERS>;

//! A patch with its mean taken off and scaled to a deviation of 1, against a template likewise.
struct Comparison
{
    Comparison(const PatchTemplate& source, const PatchSums& sums, float sourceDeviation)
    {
        const float perWeight = 1 / source.totalWeight, mean = sums.value * perWeight;
        deviation = std::sqrt(std::max(sums.square * perWeight - mean * mean, 1e-6f));
        const float scale =
            perWeight / (deviation * (sourceDeviation > 0 ? sourceDeviation : deviation));
        correlation = (sums.product - mean * source.own.value) * scale;
        for (int k = 0; k < PARAMETERS; ++k)
            descent[k] =
                (sums.descent[DESCENT_IMAGE[k]] - mean * source.descent[DESCENT_IMAGE[k]]) * scale;
    }

    float deviation; //!< before the scaling, in grey levels
    float correlation;
    Parameters descent;
};

//! The upper triangle of the Gauss-Newton matrix, with gain and bias projected out.
Hessian hessianOf(const PatchTemplate& source, const Comparison& own)
{
    static const int MOMENT[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    const float perWeight = 1 / source.totalWeight, scale = perWeight / square(own.deviation);
    Hessian hessian;
    for (int r = 0; r < PARAMETERS; ++r)
        for (int c = r; c < PARAMETERS; ++c)
        {
            const int i = DESCENT_IMAGE[r], j = DESCENT_IMAGE[c];
            hessian(r, c) = (source.tensor[i / 3 + j / 3][MOMENT[i % 3][j % 3]] -
                             source.descent[i] * source.descent[j] * perWeight) *
                                scale -
                            own.descent[r] * own.descent[c];
        }
    return hessian;
}

//! Solves by elimination in the upper triangle. `weakest` is the least eigenvalue of the shift's
//! equations once the shape is eliminated.
Parameters solveStep(Hessian a, Parameters b, float& weakest)
{
    Parameters inverse;
    for (int k = 0; k < PARAMETERS; ++k)
    {
        if (k == SHIFT_X)
            weakest = (a(k, k) + a(SHIFT_Y, SHIFT_Y)) / 2 -
                      std::sqrt(square(a(k, k) - a(SHIFT_Y, SHIFT_Y)) / 4 + square(a(k, SHIFT_Y)));
        inverse[k] = 1 / std::max(a(k, k), 1e-9f);
        for (int r = k + 1; r < PARAMETERS; ++r)
        {
            const float factor = a(k, r) * inverse[k];
            for (int c = r; c < PARAMETERS; ++c)
                a(r, c) -= factor * a(k, c);
            b[r] -= factor * b[k];
        }
    }
    for (int k = PARAMETERS - 1; k >= 0; --k)
    {
        for (int c = k + 1; c < PARAMETERS; ++c)
            b[k] -= a(k, c) * b[c];
        b[k] *= inverse[k];
    }
    return b;
}

bool isInside(const Point2d& point, const Size& size)
{
    return point.x >= -0.5 && point.y >= -0.5 && point.x < size.width && point.y < size.height;
}

} // namespace

Tracker::Tracker(const Pyramid& image1, const Pyramid& image2, int coarsest)
    : image1_(image1), image2_(image2), coarsest_(coarsest)
{
}

Track Tracker::alignAt(const Track& start, int octave) const
{
    Track track = start;
    track.outcome = Outcome::UNTESTED;
    const float zoom = std::sqrt(std::abs(static_cast<float>(determinant(start.shape))));
    if (!(zoom > 1 / MAX_ZOOM && zoom < MAX_ZOOM && norm(start.shape) < MAX_ZOOM) ||
        !isInside(start.source, image1_.size()) || !isInside(start.target, image2_.size()))
        return track;
    const float pitch = static_cast<float>(1 << octave), step1 = pitch * std::max(1.f, 1 / zoom);
    const LevelView level1(image1_, step1), level2(image2_, step1 * zoom);
    const Matx22f axes = start.shape * step1;

    const PatchKernels& kernel = *kernels().patches;
    const PatchWindow& window = patchWindow();
    PatchTemplate source;
    kernel.makeTemplate(window, level1.place(start.source, Matx22f::eye() * step1),
                        level2.place(start.target, axes), source);
    if (source.totalWeight < MIN_INSIDE)
        return track;
    const Comparison own(source, source.own, 0);
    if (own.deviation < BLANK * image1_.contrast())
        return track;
    const Hessian hessian = hessianOf(source, own);

    // The warp so far, in samples of the template.
    Matx22f linear = Matx22f::eye();
    Vec2f shift;
    float correlation = 0, faintest = 0, variance = 0;
    bool settled = false;
    for (int step = 0; step < MAX_STEPS && !settled; ++step)
    {
        PatchSums sums;
        kernel.compare(window, source,
                       level2.place(start.target + Point2d(Point2f(axes * shift)), axes * linear),
                       sums);
        const Comparison patch(source, sums, own.deviation);
        correlation = patch.correlation;
        faintest =
            std::min(own.deviation / image1_.contrast(), patch.deviation / image2_.contrast());
        if (faintest < BLANK || correlation < (step == 0   ? 0
                                               : step == 1 ? HOPELESS
                                               : step > 2  ? LIKENESS
                                                           : 0))
            break;

        const float noise = std::max(1 - square(correlation), MIN_MISFIT) / INDEPENDENT_SAMPLES;
        const Parameters sofar(linear(0, 0) - 1, linear(0, 1), linear(1, 0), linear(1, 1) - 1,
                               shift[0], shift[1]);
        Hessian a = hessian;
        Parameters b =
            (patch.descent - own.descent * correlation) * (1 / std::max(correlation, 0.7f));
        for (int k = 0; k < PARAMETERS; ++k)
        {
            const float prior = noise / square(k < SHIFT_X ? SHAPE_DEVIATION : SHIFT_DEVIATION);
            a(k, k) += prior;
            b[k] += prior * sofar[k];
        }
        float weakest = 0;
        const Parameters d = solveStep(a, b, weakest);
        variance = noise / std::max(weakest, 1e-9f);
        linear = linear * Matx22f(1 + d[0], d[1], d[2], 1 + d[3]).inv();
        shift -= linear * Vec2f(d[SHIFT_X], d[SHIFT_Y]);
        if (!(shift.dot(shift) < square(MAX_SHIFT) &&
              norm(linear - Matx22f::eye(), NORM_L2SQR) < square(MAX_DEFORMATION)))
            break;
        const float moved2 = square(d[SHIFT_X]) + square(d[SHIFT_Y]) +
                             4 * (square(d[0]) + square(d[1]) + square(d[2]) + square(d[3]));
        settled = moved2 < std::max(square(SETTLED), variance / 4);
    }
    if (!settled || correlation < AGREEMENT)
    {
        track.outcome = faintest < FAINT         ? Outcome::UNTESTED
                        : correlation < LIKENESS ? Outcome::DISAGREES
                                                 : Outcome::DOUBTFUL;
        return track;
    }
    const float(&tensor)[3][6] = source.tensor;
    track.outcome = Outcome::ALIGNED;
    track.target += Point2d(Point2f(axes * shift));
    track.shape = start.shape * linear;
    track.correlation = correlation;
    track.deviation = pitch * std::sqrt(variance);
    track.focus = Point2f(tensor[0][1] + tensor[2][1], tensor[0][2] + tensor[2][2]) *
                  (step1 / std::max(tensor[0][0] + tensor[2][0], FLT_MIN));
    return track;
}

Track Tracker::alignOne(const Track& start, bool corners) const
{
    Track best = start;
    best.outcome = Outcome::UNTESTED;
    const int finest = coarsest_ - 1;
    if (!COARSE_FIRST)
    {
        best = alignAt(start, finest);
        if (corners && !COARSE_CORNERS)
            return best;
    }
    if (best.outcome != Outcome::ALIGNED || best.deviation > VAGUE * (1 << finest))
    {
        const Track coarse = alignAt(start, coarsest_);
        if (coarse.outcome != Outcome::ALIGNED)
        {
            if (COARSE_FIRST)
                best = alignAt(start, finest);
            best.outcome = std::max(best.outcome, coarse.outcome);
            return best;
        }
        const Track fine = alignAt(coarse, finest);
        best = fine.outcome == Outcome::ALIGNED && fine.deviation < coarse.deviation * 1.5f
                   ? fine
                   : coarse;
    }
    for (int octave = finest - 1; octave >= 0; --octave)
    {
        const Track fine = alignAt(best, octave);
        if (fine.outcome != Outcome::ALIGNED || fine.deviation > best.deviation)
            break;
        best = fine;
    }
    return best;
}

void Tracker::align(std::vector<Track>& tracks, bool corners) const
{
    const int count = static_cast<int>(tracks.size());
    const auto alignRun = [&](const Range& run) {
        for (int i = run.start; i < run.end; ++i)
            tracks[i] = alignOne(tracks[i], corners);
    };
    parallel_for_(Range(0, count), alignRun, divUp(count, TRACKS_PER_TASK));
}

} // namespace svmcv
} // namespace cv
