// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches that the estimator works on, each with its prior.

#ifndef OPENCV_SVMCV_WEIGHTED_MATCHES_HPP
#define OPENCV_SVMCV_WEIGHTED_MATCHES_HPP

#include "../base/grid.hpp"
#include "../base/matches.hpp"
#include "../base/parallel.hpp"
#include "../base/piece.hpp"
#include "../base/sampling.hpp"
#include "../kernels/kernels_geometry.hpp"

namespace cv {
namespace svmcv {

//! The sample size of a test on the errors of one hypothesis.
const int PROBES = 128;

//! The sample size of a fit whose error should be well under the noise.
const int FITTED_MATCHES = 512;

//! From this many inliers on, a motion is well established.
const int MANY_INLIERS = 56;

//! No one match is trusted beyond these odds: right-looking matches err together. It is about
//! the density of an error on its line against that across an image.
const float MAX_ODDS = 400;

//! Student's t at 0, for a noise of 1.
const float PEAK_DENSITY = 0.37f;

//! The diagonal of an ordinary image, in pixels.
const float ORDINARY_DIAGONAL = 1300;

//! In working units: a pixel of an ordinary image with this frame's extent. The estimator's lengths
//! are multiples of it, so they do not depend on the caller's unit.
float pixelOf(const Frame& frame);

//! The deviation that rounding causes in the finer of the two images, in working units of image 2.
float roundingNoise(const Matches& matches);

//! An image is divided into `count` places. The n members of a piece in one place count as
//! 1 + extra (1 - 1 / n), so a caption or a small mover counts for its area.
struct Places
{
    size_t count;
    float extra;
};

//! Crowded matches still tell an epipolar matrix of depth, but a map only what one of them does.
const Places LINE_PLACES = {300, 1}, MAP_PLACES = {150, 0.5f};

//! See WeightedSpan for the arrays.
struct CV_EXPORTS WeightedMatches
{
    Pairs pairs;
    std::vector<float> share, odds, weight, precision;
    std::vector<int> owner;     //!< the piece that holds the match, or NO_PIECE
    float targetArea = FLT_MAX; //!< over which a wrong match may fall
    float pixel = 1;            //!< of image 2

    int size() const { return pairs.size(); }

    WeightedSpan span() const
    {
        return {pairs.span(), share.data(), odds.data(), weight.data(), precision.data()};
    }

    //! Makes room for `size` matches, and zeroes the arrays.
    void resize(int size);

    //! The indices of the matches without an owner, then of each piece's.
    std::vector<std::vector<int>> groupByOwner() const;

    void downWeight(int i, float factor)
    {
        share[i] *= factor;
        weight[i] *= factor;
    }

    //! Matches with a point in common are copies or compete, and count once together: each by its
    //! share of their odds, which are positive.
    void shareCommonPoints();

    //! The same matches, counted by the places of image 1 that they cover.
    WeightedMatches countedByPlaces(const Size2f& extent, const Places& division) const;

    //! About `limit` matches by systematic resampling (Kitagawa, 1996), so that a sum over them
    //! estimates the sum over all. A match is drawn in proportion to its importance, and its share
    //! grows by the inverse of that chance. One with no importance is left out.
    WeightedMatches resample(const std::vector<float>& importance, int limit) const;
};

//! Draws minimal samples, each match by the chance that it is right. A large piece tells little
//! more than its plane, so it counts as the square root of its matches.
class WeightedSampler
{
public:
    explicit WeightedSampler(const WeightedMatches& matches);

    //! False if it cannot find as many different matches.
    bool draw(RNG& rng, int count, int* sample) const;

    //! The chance of drawing a match whose squared error is under `radius2`.
    float chanceWithin(const float* error2, float radius2) const;

private:
    static const int SLOTS = 1024;
    int slots_[SLOTS]; //!< the inverse of the cumulative distribution
    std::vector<float> chances_;
};

//! Equal for the sources in one cell of a grid of this side.
inline uint64 cellKey(const PairSpan& pairs, int i, float side)
{
    const float limit = 1 << 30;
    return KeyTable::keyOf(cvRound(clamped(pairs.x[i] / side, -limit, limit)),
                           cvRound(clamped(pairs.y[i] / side, -limit, limit)));
}

} // namespace svmcv
} // namespace cv

#endif
