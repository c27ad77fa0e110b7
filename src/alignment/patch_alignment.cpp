// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The inverse compositional Gauss-Newton method for an affine warp (Baker and Matthews,
// "Lucas-Kanade 20 Years On"), on patches of mean 0 and deviation 1. Lengths are in samples.

#include "../precomp.hpp"

#include "tracker.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Of the Gaussian weights, which leave the patch's rim little influence.
const float WINDOW_SIGMA = HALF_PATCH / 2;

//! Neighbouring residuals are correlated, so a patch counts as this many independent ones.
const float INDEPENDENT_SAMPLES = 30;

//! Interpolation alone leaves this share of a patch's variance unexplained.
const float MIN_MISFIT = 0.005f;

//! The squared central difference of noise of variance 1, which interpolation has halved.
const float NOISE_GRADIENT = 0.25f;

//! How far the start's place is expected to be off, as its shape is by BENDING. These priors hold
//! what the texture leaves free, such as the place along an edge.
const float TRANSLATION_DEVIATION = 2;

//! A patch is given up unless its correlation rises to SIMILARITY within half as many steps.
const int MAX_STEPS = 8;

//! The correlation from which patches are aligned, and below which they disagree.
const float AGREEMENT = 0.8f, SIMILARITY = 0.6f;

//! A patch's deviation, as a share of its image's contrast. Under a grey level of 255 it is blank.
//! Under four it may be noise alone, and so cannot disagree.
const float BLANK = 0.003f;
const float FAINT = 0.015f;

//! The share of a patch's weight that must lie in both images: under that of a match in a corner.
const float MIN_INSIDE = 0.2f;

//! Samples may lie this many pixels of a level apart. Photographs are soft enough to bear that, and
//! the next level would blur this patch more than the other.
const float MAX_LEVEL_STEP = 1.75f;

//! A Laplacian is blur only to the first order, so only this share of what it explains is no error.
const float BLUR_TRUST = 0.5f;

//! A map that stretches or shrinks more is degenerate.
const float MAX_SCALE = 64;

//! A sample's gradient and interpolation read the pixels this many samples around it.
const float SAMPLE_REACH = 3;

PatchWindow makeWindow()
{
    PatchWindow window = {};
    const float middle = (PATCH_SIDE - 1) / 2.f;
    float total = 0;
    for (int i = 0; i < PATCH_SIZE; ++i)
    {
        const int column = i % PATCH_SIDE, row = i / PATCH_SIDE;
        const float x = window.x[i] = static_cast<float>(column) - middle;
        const float y = window.y[i] = static_cast<float>(row) - middle;
        if (std::max(std::abs(x), std::abs(y)) < middle)
            total += window.weight[i] = std::exp(-(x * x + y * y) / (2 * square(WINDOW_SIGMA)));
    }
    for (float& weight : window.weight)
        weight /= total;
    return window;
}

//! The window without the samples that would read masked pixels: itself if there are none near,
//! and else `copy`. The centre lies in the image.
const PatchWindow& unmasked(const PatchWindow& window, const Mat1b& clearance,
                            const Point2f& centre, const Matx22f& axes, PatchWindow& copy)
{
    if (clearance.empty())
        return window;
    const float step = std::sqrt(axes.dot(axes) / 2);
    const float margin = clamped(SAMPLE_REACH * step, SAMPLE_REACH, UCHAR_MAX - 1);
    // Rounding may add a pixel along each axis.
    if (clearance(Point(centre)) > margin + HALF_PATCH * norm(axes, NORM_L1) + 2)
        return window;
    copy = window;
    const Point2f last = Point(clearance.cols - 1, clearance.rows - 1);
    for (int i = 0; i < PATCH_SIZE; ++i)
    {
        const Point2f at = centre + axes * Point2f(window.x[i], window.y[i]);
        if (clearance(cvRound(clamped(at.y, 0, last.y)), cvRound(clamped(at.x, 0, last.x))) <=
            margin)
            copy.weight[i] = 0;
    }
    return copy;
}

//! On the level that suits samples `step` pixels apart. The arguments are in the caller's pixels.
inline PatchPlace placeOn(const Pyramid& image, float step, const Point2f& at, const Matx22f& axes)
{
    int level = 0;
    float scale = 1;
    for (; step * scale > MAX_LEVEL_STEP && level + 1 < image.levels(); ++level)
        scale /= 2;
    const Matx22f a = axes * scale;
    return {image.level(level), a(0, 0), a(0, 1), at.x * scale, a(1, 0), a(1, 1), at.y * scale};
}

//! The six parameters of a warp are three vectors: the displacement is translation + x perX + y
//! perY.
struct Parameters
{
    Vec2f translation, perX, perY;

    Parameters minus(float factor, const Parameters& other) const
    {
        return {translation - factor * other.translation, perX - factor * other.perX,
                perY - factor * other.perY};
    }
};

//! The weighted mean of each steepest-descent image times (scale v - offset), from the sums of v.
Parameters descentOf(const PatchTemplate& source, const PatchSums& sums, float scale, float offset)
{
    const auto term = [&](int k) { return scale * sums.descent[k] - offset * source.descent[k]; };
    return {{term(0), term(3)}, {term(1), term(4)}, {term(2), term(5)}};
}

//! The mean and deviation of a patch, in grey levels.
struct Brightness
{
    Brightness(const PatchSums& sums, float perWeight)
        : mean(sums.value * perWeight),
          deviation(std::sqrt(std::max(sums.square * perWeight - mean * mean, 1e-6f)))
    {
    }

    float mean, deviation;
};

inline Matx22f plusDiagonal(const Matx22f& a, float value)
{
    return {a(0, 0) + value, a(0, 1), a(1, 0), a(1, 1) + value};
}

//! A patch of image 2, normalised, as correlation x the template + blur x its Laplacian + a rest.
struct Comparison
{
    float correlation, blur;
    float deviation;    //!< before the normalisation, in grey levels
    Parameters descent; //!< of the rest
};

//! The changes of a template that are no motion: bias, gain and blur. Left in, a difference in
//! sharpness would displace every patch whose texture is not symmetric.
class Appearance
{
public:
    explicit Appearance(const PatchTemplate& source)
        : source_(source), perWeight_(1 / source.totalWeight), own_(source.own, perWeight_)
    {
        // Gram-Schmidt: each of the three is the rest that the earlier ones leave.
        biasDescent = descentOf(source, source.own, 0, -perWeight_ / own_.deviation);
        gainDescent = compare(source.own).descent;
        const Comparison laplacian = compare(source.blur);
        overlap_ = laplacian.correlation * laplacian.deviation;
        // A prior of one sample keeps the blur small where the template is too smooth to tell it.
        perBlur_ = 1 / std::sqrt(std::max(square(laplacian.deviation) - square(overlap_), 0.f) +
                                 square(own_.deviation) / INDEPENDENT_SAMPLES);
        blurDescent = Parameters().minus(-laplacian.deviation * perBlur_, laplacian.descent);
    }

    Comparison compare(const PatchSums& sums) const
    {
        const Brightness patch(sums, perWeight_);
        const float perPatch = perWeight_ / patch.deviation, scale = perPatch / own_.deviation;
        const float correlation = (sums.product - patch.mean * source_.own.value) * scale;
        const float blur =
            ((sums.blur - patch.mean * source_.blur.value) * perPatch - overlap_ * correlation) *
            perBlur_;
        return {correlation, blur, patch.deviation,
                descentOf(source_, sums, scale, scale * patch.mean)
                    .minus(correlation, gainDescent)
                    .minus(blur, blurDescent)};
    }

    //! Of the template, in grey levels.
    float deviation() const { return own_.deviation; }

    Parameters biasDescent, gainDescent, blurDescent;

private:
    const PatchTemplate& source_;
    float perWeight_;
    Brightness own_;
    float overlap_ = 0, perBlur_ = 0;
};

//! The Gauss-Newton matrix of a template with its appearance projected out, in blocks of 2 x 2.
class Hessian
{
public:
    Hessian(const PatchTemplate& source, const Appearance& appearance)
    {
        const float scale = 1 / (source.totalWeight * square(appearance.deviation()));
        const auto block = [&](int moment, Vec2f Parameters::*row, Vec2f Parameters::*column) {
            const auto outer = [=](const Parameters& p) { return p.*row * (p.*column).t(); };
            const float xy = source.tensor[1][moment];
            return Matx22f(source.tensor[0][moment], xy, xy, source.tensor[2][moment]) * scale -
                   outer(appearance.biasDescent) - outer(appearance.gainDescent) -
                   outer(appearance.blurDescent);
        };
        ss_ = block(0, &Parameters::translation, &Parameters::translation);
        sx_ = block(1, &Parameters::translation, &Parameters::perX);
        sy_ = block(2, &Parameters::translation, &Parameters::perY);
        xx_ = block(3, &Parameters::perX, &Parameters::perX);
        xy_ = block(4, &Parameters::perX, &Parameters::perY);
        yy_ = block(5, &Parameters::perY, &Parameters::perY);
    }

    //! The step, given the variance of a residual and the warp so far, which the priors pull back.
    //! The shape is eliminated first, which leaves the covariance of the translation.
    Parameters solve(const Parameters& descent, float noise, const Parameters& warp,
                     Matx22f& covariance) const
    {
        const float shapePrior = noise * (2 / square(BENDING)); // two entries share it
        const float translationPrior = noise * (1 / square(TRANSLATION_DEVIATION));
        const Matx22f inverseY = plusDiagonal(yy_, shapePrior).inv();
        const Matx22f xByY = xy_ * inverseY, sByY = sy_ * inverseY;
        const Matx22f inverseX = (plusDiagonal(xx_, shapePrior) - xByY * xy_.t()).inv();
        const Matx22f sx = sx_ - sByY * xy_.t(), sByX = sx * inverseX;
        const Matx22f inverseS =
            (plusDiagonal(ss_, translationPrior) - sByY * sy_.t() - sByX * sx.t()).inv();
        covariance = inverseS * noise;

        const Vec2f y = descent.perY + shapePrior * warp.perY;
        const Vec2f x = descent.perX + shapePrior * warp.perX - xByY * y;
        Parameters step;
        step.translation = inverseS * (descent.translation + translationPrior * warp.translation -
                                       sByY * y - sByX * x);
        step.perX = inverseX * x - sByX.t() * step.translation;
        step.perY = inverseY * y - sByY.t() * step.translation - xByY.t() * step.perX;
        return step;
    }

private:
    Matx22f ss_, sx_, sy_, xx_, xy_, yy_;
};

Matx22f linearPartOf(const Parameters& warp)
{
    return {1 + warp.perX[0], warp.perY[0], warp.perX[1], 1 + warp.perY[1]};
}

float deformation2Of(const Parameters& warp)
{
    return warp.perX.dot(warp.perX) + warp.perY.dot(warp.perY);
}

Parameters composeWithInverse(const Parameters& warp, const Parameters& step)
{
    const Matx22f a = linearPartOf(warp) * linearPartOf(step).inv();
    return {
        warp.translation - a * step.translation, {a(0, 0) - 1, a(1, 0)}, {a(0, 1), a(1, 1) - 1}};
}

//! The variance of the mean residual.
float noiseOf(const Comparison& patch)
{
    const float explained = square(patch.correlation) + BLUR_TRUST * square(patch.blur);
    return std::max(1 - explained, MIN_MISFIT) / INDEPENDENT_SAMPLES;
}

//! Where the steps ended.
struct Fit
{
    Parameters warp;
    Matx22f covariance;
    float correlation = 0;
    float noise = 0;
    float deviation = 0; //!< of the patch in image 2, in grey levels
    bool settled = false;
};

//! `compare` gives the Comparison under a warp.
template <typename Compare>
Fit fitWarp(const Hessian& hessian, const Compare& compare)
{
    Fit fit;
    for (int steps = 0; steps < MAX_STEPS && !fit.settled; ++steps)
    {
        const Comparison patch = compare(fit.warp);
        fit.correlation =
            patch.correlation > 0 ? std::sqrt(square(patch.correlation) + square(patch.blur)) : 0;
        fit.deviation = patch.deviation;
        if (fit.correlation <= SIMILARITY * std::min(2.f * steps / MAX_STEPS, 1.f))
            break;
        fit.noise = noiseOf(patch);
        const Parameters step = hessian.solve(patch.descent, fit.noise, fit.warp, fit.covariance);
        fit.warp = composeWithInverse(fit.warp, step);
        // The patch has left its start if it has moved by the window's deviation, or if its
        // deformation has moved a sample at the window's rms radius as far.
        if (!(fit.warp.translation.dot(fit.warp.translation) < square(WINDOW_SIGMA) &&
              2 * deformation2Of(fit.warp) < 1))
            break;

        // A step within half the uncertainty is the last. It leaves a fifth of its length undone.
        const float variance = fit.covariance(0, 0) + fit.covariance(1, 1);
        fit.settled = step.translation.dot(step.translation) + WINDOW_SIGMA * deformation2Of(step) <
                          (variance + square(MIN_DEVIATION)) / 4 &&
                      variance > 0;
    }
    return fit;
}

//! Of the translation, in its worst direction. Noise in the template passes for texture there, even
//! along an edge, so the part of the squared gradient that the misfit accounts for is taken off.
float deviationOf(const Fit& fit)
{
    const float variance = largestEigenvalue(fit.covariance);
    const float gradient2 = fit.noise / variance;
    const float real = 1 - NOISE_GRADIENT * (1 - fit.correlation) / gradient2;
    return std::min(std::sqrt(variance) / std::max(real, FLT_EPSILON), TRANSLATION_DEVIATION);
}

//! Of the translation, with the errors that neighbouring patches share. Texture that is smoother
//! than white noise has fewer independent residuals, and an edge's aliasing passes for texture.
Matx22f sharedCovarianceOf(const Fit& fit, float texture)
{
    const float largest = largestEigenvalue(fit.covariance);
    const float least = std::max(static_cast<float>(trace(fit.covariance)) - largest, FLT_EPSILON);
    const float along2 = fit.noise / largest, across2 = fit.noise / least;
    const float spurious2 =
        NOISE_GRADIENT * (1 - fit.correlation + square(BLANK / texture)) + MIN_MISFIT * across2;
    const float real = std::max(1 - spurious2 / along2, MIN_MISFIT);
    const float stretch =
        (largest / square(real) - largest) / std::max(largest - least, FLT_EPSILON);
    return (fit.covariance + plusDiagonal(fit.covariance, -least) * stretch) *
           clamped(2 * NOISE_GRADIENT / std::sqrt(along2 * across2), 1, INDEPENDENT_SAMPLES);
}

//! The centroid of the squared gradients, where the translation least depends on the shape.
Point2f focusOf(const PatchTemplate& source)
{
    const float *xx = source.tensor[0], *yy = source.tensor[2];
    return Point2f(xx[1] + yy[1], xx[2] + yy[2]) / std::max(xx[0] + yy[0], FLT_MIN);
}

} // namespace

Track alignPatch(const Pyramid& image1, const Pyramid& image2, const Track& start, int octave)
{
    const PatchKernels& kernel = *kernels().patches;
    static const PatchWindow WINDOW = makeWindow();
    Track track = start;
    track.outcome = Outcome::UNTESTED;
    const float scale = start.scale();
    if (!(scale > 1 / MAX_SCALE && start.shape.dot(start.shape) < square(MAX_SCALE)) ||
        !image1.bounds().contains(start.source) || !image2.bounds().contains(start.target))
        return track;

    const float pitch = static_cast<float>(1 << octave), step1 = pitch * std::max(1.f, 1 / scale);
    const Matx22f axes = start.shape * step1;
    const Point2f target = start.target;
    const Matx22f sourceAxes(step1, 0, 0, step1);
    PatchWindow copy;
    const PatchWindow& window =
        unmasked(unmasked(WINDOW, image1.clearance(), start.source, sourceAxes, copy),
                 image2.clearance(), target, axes, copy);
    PatchTemplate source;
    kernel.makeTemplate(window, placeOn(image1, step1, start.source, sourceAxes),
                        placeOn(image2, step1 * scale, target, axes), source);
    if (source.totalWeight < MIN_INSIDE)
        return track;
    const Appearance appearance(source);
    if (appearance.deviation() < BLANK * image1.contrast())
        return track;

    const Fit fit = fitWarp(Hessian(source, appearance), [&](const Parameters& warp) {
        PatchSums sums;
        const Point2f centre = target + Point2f(axes * warp.translation);
        kernel.compare(WINDOW, source,
                       placeOn(image2, step1 * scale, centre, axes * linearPartOf(warp)), sums);
        return appearance.compare(sums);
    });
    const float texture =
        std::min(appearance.deviation() / image1.contrast(), fit.deviation / image2.contrast());
    if (!fit.settled || fit.correlation < AGREEMENT || texture < BLANK)
    {
        if (texture >= FAINT)
            track.outcome = fit.correlation < SIMILARITY ? Outcome::DISAGREES : Outcome::SIMILAR;
        return track;
    }
    track.outcome = Outcome::ALIGNED;
    track.target += Point2d(Point2f(axes * fit.warp.translation));
    track.shape = start.shape * linearPartOf(fit.warp);
    track.correlation = fit.correlation;
    track.deviation = pitch * deviationOf(fit);
    track.covariance = axes * sharedCovarianceOf(fit, texture) * axes.t();
    track.focus = focusOf(source) * step1;
    return track;
}

} // namespace svmcv
} // namespace cv
