// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the descriptors and keypoints of a match tell of it, apart from where it is.

#ifndef OPENCV_SVMCV_APPEARANCE_PRIOR_HPP
#define OPENCV_SVMCV_APPEARANCE_PRIOR_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! Naive Bayes on histograms, learnt from the matches that the sheets kept and rejected. A cue that
//! is noise looks alike on both, and so counts for nothing. For bare points every answer is 1.
class AppearancePrior
{
public:
    //! `members` lists matches that have an owner, and `others` some that have none. Without
    //! members, only the descriptors count, as they usually do.
    AppearancePrior(const Matches& matches, const Verdict& sheets, const std::vector<int>& members,
                    const std::vector<int>& others);

    //! The likelihood ratio of the match's descriptors, if it is right against if it is wrong.
    float descriptorRatio(int i) const { return matches_.list ? ratios_[RANK][rankBin(i)] : 1; }

    //! The same of its keypoints' turn and zoom, if it is near the piece.
    float shapeRatio(int i, int piece) const;

private:
    enum Cue
    {
        TURN,
        ZOOM,
        RANK,
        CUES
    };
    static const int BINS = 16, LEVELS = 256;

    //! What the keypoints of a piece's matches have in common.
    struct UsualShape
    {
        ushort turn = 0;
        float zoom = 0; //!< in octaves
    };

    void rankDistances();
    void learnShapes(const Array<int>& owner, const std::vector<int>& members);
    void learnRatios(const Array<int>& owner, const std::vector<int>& members,
                     const std::vector<int>& others);
    const DMatch& entry(int i) const { return matches_.list[matches_.row[i]]; }
    Vec2i shapeBins(int i, int piece) const;
    int levelOf(float distance) const;

    //! The octave of the distance's rank, and whether its target has a closer match.
    int rankBin(int i) const
    {
        const DMatch& match = entry(i);
        const bool beaten = match.distance > leastDistanceOfTarget_[match.trainIdx];
        return octaveOfLevel_[levelOf(match.distance)] + (beaten ? BINS / 2 : 0);
    }

    const Matches& matches_;
    std::vector<UsualShape> shapes_;
    std::vector<float> leastDistanceOfTarget_;
    float leastDistance_ = FLT_MAX, levelsPerDistance_ = 0;
    uchar octaveOfLevel_[LEVELS] = {};
    float ratios_[CUES][BINS] = {};
};

inline int AppearancePrior::levelOf(float distance) const
{
    return static_cast<int>(
        clamped((distance - leastDistance_) * levelsPerDistance_, 0, LEVELS - 1));
}

} // namespace svmcv
} // namespace cv

#endif
