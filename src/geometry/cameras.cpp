// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "cameras.hpp"

#include "../base/box.hpp"
#include "epipolar.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Focal lengths are tried in these steps, in octaves, around the diagonal of the matches.
const double FOCAL_STEP = 1. / 3;

//! How far the singular values of an essential matrix differ, as a share, if the principal points
//! are only roughly known.
const double USUAL_ASYMMETRY = 0.1;

//! Votes per unit of log likelihood. Matches err together, so their votes overstate the evidence.
const double PRIOR_WEIGHT = 20;

//! In votes: about six matches.
const double MAX_PENALTY = 40;

//! The middle of the points, wild ones aside, and their diagonal.
Vec3d spreadOf(const float* x, const float* y, int size, const Frame& frame)
{
    // A frame is centred on a small sample of its points, which may well miss the image's edges.
    const Box box = kernels().bounds(x, y, size);
    const float width = frame.extent.width, height = frame.extent.height;
    const Box tame = {std::max(box.left, -width), std::max(box.top, -height),
                      std::min(box.right, width), std::min(box.bottom, height)};
    return Vec3d((tame.left + tame.right) / 2, (tame.top + tame.bottom) / 2, diagonal(tame));
}

//! The sums of squares of the top left block, the rest of the last row and column, and the corner.
Vec3d blockSums(const Matx33d& m)
{
    return Vec3d(square(m(0, 0)) + square(m(0, 1)) + square(m(1, 0)) + square(m(1, 1)),
                 square(m(0, 2)) + square(m(1, 2)) + square(m(2, 0)) + square(m(2, 1)),
                 square(m(2, 2)));
}

} // namespace

CameraPrior::CameraPrior(const Matches& matches)
{
    const PairSpan pairs = matches.pairs.span();
    const Vec3d a = spreadOf(pairs.x, pairs.y, pairs.size, matches.frame1);
    const Vec3d b = spreadOf(pairs.u, pairs.v, pairs.size, matches.frame2);
    const double focal = (a[2] + b[2]) / 2;
    fromRay1_ = Matx33d(focal, 0, a[0], 0, focal, a[1], 0, 0, 1);
    fromRay2_ = Matx33d(focal, 0, b[0], 0, focal, b[1], 0, 0, 1);
    for (int k = 0; k < FOCALS; ++k)
    {
        const double octaves = (k - (FOCALS - 1) / 2.) * FOCAL_STEP;
        focal2_[k] = std::exp2(2 * octaves);
        rarity_[k] = std::exp(square(octaves));
    }
}

float CameraPrior::penaltyOf(const Matx33d& fundamental) const
{
    // With singular values s and t, the norms of E and its cofactors are s^2 + t^2 and (s t)^2.
    const Matx33d essential = fromRay2_.t() * fundamental * fromRay1_;
    const Vec3d e = blockSums(essential), c = blockSums(cofactors(essential));
    double least = DBL_MAX;
    for (int k = 0; k < FOCALS; ++k)
    {
        const double f = focal2_[k];
        const double asymmetry2 =
            1 - 4 * f * f * (c[0] + f * (c[1] + f * c[2])) / square(e[2] + f * (e[1] + f * e[0]));
        least = std::min(least, (1 + std::abs(asymmetry2) / square(USUAL_ASYMMETRY)) * rarity_[k]);
    }
    return static_cast<float>(std::min(PRIOR_WEIGHT * std::log(least), MAX_PENALTY));
}

} // namespace svmcv
} // namespace cv
