// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the angles, sizes and descriptor distances of matches say about them.

#ifndef OPENCV_SVMCV_HINTS_HPP
#define OPENCV_SVMCV_HINTS_HPP

#include "../base/judge.hpp"
#include "../base/verdict.hpp"

namespace cv {
namespace svmcv {

//! Learnt from the matches that the sheets kept and rejected. A hint that is noise looks alike on
//! both, and so has no say. For bare points every answer is 1.
class Hints
{
public:
    //! `members` lists at least one match that has an owner, and `others` some that have none.
    Hints(const Matches& matches, const Verdict& sheets, const std::vector<int>& members,
          const std::vector<int>& others);

    //! How much likelier the match's hints are if it is right and near the piece, than if it is
    //! wrong.
    float oddsOf(int i, int piece) const;

    //! 1 / the variance of the match, relative to a typical one. Large keypoints are placed
    //! roughly.
    float precisionOf(int i) const;

private:
    static const int KINDS = 3, BINS = 16;

    //! What the keypoints of a piece's matches have in common.
    struct Habit
    {
        ushort turn = 0;
        float zoom = 0; //!< in octaves
    };

    void learnHabits(const Array<int>& owner, const std::vector<int>& members);
    void learnOdds(const Array<int>& owner, const std::vector<int>& members,
                   const std::vector<int>& others);
    const DMatch& entry(int i) const { return matches_.list[matches_.row[i]]; }
    Vec2f sizesOf(int i) const;
    Vec3i binsOf(int i, int piece) const;

    const Matches& matches_;
    std::vector<Habit> habits_;
    float leastDistance_ = FLT_MAX, binsPerDistance_ = 0, typicalSize2_ = 1;
    float odds_[KINDS][BINS] = {};
};

} // namespace svmcv
} // namespace cv

#endif
