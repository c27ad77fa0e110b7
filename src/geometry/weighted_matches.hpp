// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches that the estimator works on, each with its prior.

#ifndef OPENCV_SVMCV_WEIGHTED_MATCHES_HPP
#define OPENCV_SVMCV_WEIGHTED_MATCHES_HPP

#include "../base/pairs.hpp"
#include "../kernels/kernels_geometry.hpp"

namespace cv {
namespace svmcv {

//! With fewer matches than this, chance can hardly be ruled out, and they were likely picked by
//! hand.
const int FEW_MATCHES = 20;

//! No one match is trusted beyond these odds: right-looking matches err together.
const float MAX_ODDS = 400;

//! Student's t at 0, for a noise of 1.
const float PEAK_DENSITY = 0.37f;

//! See WeightedSpan for the arrays.
struct CV_EXPORTS WeightedMatches
{
    Pairs pairs;
    std::vector<float> share, odds, weight, precision;
    std::vector<int> owner;         //!< the piece that holds the match, or NO_PIECE
    std::vector<float> piecePriors; //!< see LocalAffinePredictors; empty if no piece is doubted

    int size() const { return pairs.size(); }

    WeightedSpan span() const
    {
        return {pairs.span(), share.data(), odds.data(), weight.data(), precision.data()};
    }

    //! Makes room for so many matches, and zeroes the arrays.
    void resize(int size);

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

} // namespace svmcv
} // namespace cv

#endif
