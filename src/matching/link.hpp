// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_LINK_HPP
#define OPENCV_SVMCV_LINK_HPP

#include "../base/piece.hpp"
#include "feature_set.hpp"

namespace cv {
namespace svmcv {

const float NO_RATIO = 2;

//! A match of two features: a source in image 1 and a target in image 2.
struct Link
{
    Both<int> feature;
    float cost;
    int piece;     //!< or NO_PIECE
    float ratio;   //!< Lowe's, of a blind match; NO_RATIO for a guided one
    float support; //!< in nats: the cost's rarity, less a penalty for the error
    float error2;  //!< from the prediction, in working units
};

inline bool isGuided(const Link& link)
{
    return link.ratio == NO_RATIO;
}

} // namespace svmcv
} // namespace cv

#endif
