// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the descriptors and keypoints of a match tell of it, apart from where it is.

#ifndef OPENCV_SVMCV_GEOMETRY_APPEARANCE_PRIOR_HPP
#define OPENCV_SVMCV_GEOMETRY_APPEARANCE_PRIOR_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The number of grades. See gradeMatches().
const int GRADES = 8;

//! A match of grade g has a descriptor distance among the least 2^-g of all. GRADES is added if its
//! target has a closer match. Empty unless the distances vary.
std::vector<uchar> gradeMatches(const Matches& matches);

//! Sets 1 / the variance of each listed match, relative to a typical one. Large keypoints are
//! placed roughly. Without sizes or deviations it is 1.
void estimatePrecisions(const Matches& matches, const std::vector<int>& list, float* precision);

//! Naive Bayes on histograms, learnt from the matches that the sheets kept and rejected. It refines
//! the pieces' KeypointPrior, whose usual angle it shares. A cue that is noise looks alike on both,
//! and so counts for nothing. For bare points every answer is 1.
class AppearancePrior
{
public:
    //! `members` lists matches that have an owner, and `others` some that have none. Without
    //! members, only the descriptors count, as they usually do.
    AppearancePrior(const Matches& matches, const Verdict& sheets, const std::vector<int>& members,
                    const std::vector<int>& others);

    //! The likelihood ratio of the match's descriptors, if it is right against if it is wrong.
    float descriptorRatio(int i) const { return grades_.empty() ? 1 : ratios_[GRADE][grades_[i]]; }

    //! The same of its keypoints' rotation and scale, if it is near the piece.
    float shapeRatio(int i, int piece) const;

private:
    enum Cue
    {
        ROTATION,
        SCALE,
        GRADE,
        CUES
    };
    static const int BINS = 2 * GRADES;

    void learnRatios(const std::vector<int>& members, const std::vector<int>& others);
    Vec2i shapeBins(int i, int piece) const;

    const Matches& matches_;
    const Verdict& sheets_;
    const std::vector<uchar> grades_;
    std::vector<float> usualOctaves_; //!< of each piece's change of keypoint size
    float ratios_[CUES][BINS] = {};
};

} // namespace svmcv
} // namespace cv

#endif
