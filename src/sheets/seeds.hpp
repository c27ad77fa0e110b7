// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Ranks matches as seeds, by how many of their neighbours in image 1 are neighbours in image 2 too:
// the motion statistics of Bian et al. 2017 (GMS), on ranks instead of grid cells.

#ifndef OPENCV_SVMCV_SEEDS_HPP
#define OPENCV_SVMCV_SEEDS_HPP

#include "pool.hpp"

namespace cv {
namespace svmcv {

//! Neighbours are within `places1` along the curve through image 1, and `places2` along the other.
struct Neighbourhood
{
    int places1, places2;
};

struct Seed
{
    int index;
    bool aligned; //!< the neighbours whose keypoints rotate alike are the better evidence
};

//! Returns about `count` of the best seeds, or more if they tie, best first.
CV_EXPORTS std::vector<Seed> rankSeeds(const Pool& pool, const Neighbourhood& neighbourhood,
                                       int count);

//! Under a similarity, the complex ratio of the offsets from a right match in the two images is the
//! same for all right matches. Each of the best seeds in this neighbourhood lets all matches vote
//! on that ratio. Returns the supporters of the clearest winners, best first.
std::vector<Pairs> voteOnSimilarities(const Pool& pool, const Neighbourhood& neighbourhood);

} // namespace svmcv
} // namespace cv

#endif
