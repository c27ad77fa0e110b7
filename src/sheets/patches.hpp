// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Where a piece starts: a seed, and the patch of its neighbours that follow one map.

#ifndef OPENCV_SVMCV_PATCHES_HPP
#define OPENCV_SVMCV_PATCHES_HPP

#include "../base/view.hpp"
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

//! A small region in which the matches follow one homography.
struct SeedPatch
{
    Pairs members;
    Matx33f homography;
    float radius2 = 0;      //!< the members' squared errors are within it
    float significance = 0; //!< -ln NFA
};

//! Tests whether the neighbours of a seed follow one map more closely than chance would have them.
class CV_EXPORTS PatchFinder
{
public:
    //! Returns false unless the seed has a patch whose significance is above `required`.
    bool find(const Pool& pool, const Seed& seed, const Neighbourhood& neighbourhood,
              float required, SeedPatch& patch);

    //! The same for a patch of which only some members are known.
    bool confirm(const Pool& pool, const Seed& seed, float required, SeedPatch& patch);

private:
    void gatherAround(const Pool& pool, const Seed& seed, const SeedPatch& patch);
    bool chooseMembers(const Pool& pool, SeedPatch& patch);
    bool refit(SeedPatch& patch);
    float strictSignificance(const Pool& pool, const SeedPatch& patch) const;
    float significanceOf(const Pool& pool, float hits, float trials, float radius2,
                         float density) const;

    Pairs neighbours_;
    float area_ = 0; //!< over which the neighbours' targets could fall
    std::vector<int> indices_;
    std::vector<float> ones_;
    Errors errors_;
};

} // namespace svmcv
} // namespace cv

#endif
