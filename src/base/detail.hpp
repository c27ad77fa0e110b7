// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns what a smooth view leaves, such as waves, creases and parallax, from coarse to fine. Small
// regressions are blended by a partition of unity, so the time is linear in the matches.

#ifndef OPENCV_SVMCV_DETAIL_HPP
#define OPENCV_SVMCV_DETAIL_HPP

#include "view.hpp"

namespace cv {
namespace svmcv {

//! What a caller asks of the detail.
struct DetailGoal
{
    float spacing;   //!< of the coarsest anchors, in the source's working units
    float tolerable; //!< a misfit of this rms along an axis needs no finer ones
    bool nearMisses; //!< up to half of the matches may be wrong, and not just a few
};

//! What the view's matches prove of its misfit: the errors of right neighbours agree, and those of
//! wrong ones, however large, do not. Its offsets are empty if they prove none.
Mesh learnDetail(const PairSpan& matches, const View& view, const DetailGoal& goal);

//! Gives a view without a mesh that one, unless it is empty.
void addMesh(Mesh mesh, View& view);

} // namespace svmcv
} // namespace cv

#endif
