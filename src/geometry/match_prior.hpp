// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The odds that each match is right, before any geometry is known. The sheets are a prior on all
// matches, and no gate: they miss right ones, and keep near misses.

#ifndef OPENCV_SVMCV_MATCH_PRIOR_HPP
#define OPENCV_SVMCV_MATCH_PRIOR_HPP

#include "appearance_prior.hpp"
#include "weighted_matches.hpp"

namespace cv {
namespace svmcv {

struct RatedMatch
{
    int match;
    int piece;  //!< its owner, or the piece that predicts it best, or NO_PIECE without sheets
    float odds; //!< if it lies on its epipolar line, at a noise of 1
};

class MatchPrior
{
public:
    //! There is a match. Both arguments outlive it.
    MatchPrior(const Matches& matches, const Verdict& sheets);

    //! A bounded sample of the matches that could count.
    WeightedMatches weigh() const;

    //! Those of the list whose odds are above `minOdds`.
    std::vector<RatedMatch> rate(const std::vector<int>& list, float minOdds) const;

    //! A few members of each piece, with its slope, predict where the matches around them fall.
    //! Call it again once members have lost their owners.
    void choosePredictors();

    //! How many right matches the odds expect outside the sheets.
    float expectedMisses() const { return missedShare_ * static_cast<float>(others_.size()); }

private:
    const Matches& matches_;
    const Verdict& sheets_;
    const std::vector<int> members_, others_; //!< with an owner, and without
    const float missedShare_;                 //!< the odds that one of the others is right
    const AppearancePrior appearance_;
    std::vector<Predictor> predictors_;
    std::vector<int> pieceOfPredictor_;
};

//! The listed matches, each with MAX_ODDS.
WeightedMatches weighEqually(const Matches& matches, const Array<int>& owner,
                             const std::vector<int>& list);

} // namespace svmcv
} // namespace cv

#endif
