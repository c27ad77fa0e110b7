// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The odds that each match is right, before any geometry is known. The sheets are a prior on all
// matches, and no gate: they miss right ones, and keep near misses.

#ifndef OPENCV_SVMCV_MATCH_PRIOR_HPP
#define OPENCV_SVMCV_MATCH_PRIOR_HPP

#include "../base/model.hpp"
#include "weighted_matches.hpp"

namespace cv {
namespace svmcv {

//! Descriptor distances are told apart by this many octaves of their rank.
const int GRADES = 8;

//! Sets 1 / the variance of each listed match, relative to a typical one. Large keypoints are
//! placed roughly. Without sizes or deviations it is 1.
void estimatePrecisions(const Matches& matches, const std::vector<int>& list, float* precision);

//! Naive Bayes on histograms, learnt from the matches that the sheets kept and rejected. It refines
//! the pieces' KeypointPrior, whose usual angle it shares. A cue that is noise looks alike on both,
//! and so counts for little. For bare points every answer is 1.
class AppearancePrior
{
public:
    //! `members` lists matches that have an owner, and `others` some that have none. Without
    //! members, only the descriptors count, as they usually do.
    AppearancePrior(const Matches& matches, const Verdict& sheets, const std::vector<int>& members,
                    const std::vector<int>& others);

    //! The likelihood ratio of the match's descriptors, if it is right against if it is wrong.
    float descriptorRatio(int i) const { return grades_.empty() ? 1 : ratios_[GRADE][grades_[i]]; }

    //! The same of its keypoints' rotation, if it is near the piece.
    float angleRatio(int i, int piece) const
    {
        return matches_.list ? ratios_[ROTATION][angleBin(i, piece)] : 1;
    }

private:
    enum Cue
    {
        ROTATION,
        GRADE,
        CUES
    };
    static const int BINS = 2 * GRADES;

    int angleBin(int i, int piece) const
    {
        const ushort usual = sheets_.pieces[piece].keypointPrior.usualAngle;
        const int angle = matches_.cues.empty() ? 0 : static_cast<short>(matches_.cues[i] - usual);
        return std::min(std::abs(angle) * BINS / SHRT_MAX, BINS - 1);
    }

    const Matches& matches_;
    const Verdict& sheets_;
    const std::vector<uchar> grades_;
    float ratios_[CUES][BINS] = {};
};

inline std::vector<int> listByOwner(const Array<int>& owner, bool owned)
{
    const int* own = owner.data();
    return listWhere(static_cast<int>(owner.size()),
                     [=](int i) { return (own[i] != NO_PIECE) == owned; });
}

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
