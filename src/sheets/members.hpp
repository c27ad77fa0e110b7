// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// One round's look at the pool: how well a view fits, and which matches belong to it.

#ifndef OPENCV_SVMCV_MEMBERS_HPP
#define OPENCV_SVMCV_MEMBERS_HPP

#include "../base/model.hpp"
#include "patches.hpp"

namespace cv {
namespace svmcv {

//! *Members* are more likely right than wrong. *Plausible* matches would be if the surface curved
//! more than the view knows: the next view is learnt from both, and so explores.
class Membership
{
public:
    //! `minNoise` is what rounding alone would cause.
    explicit Membership(float minNoise) : minNoise2_(minNoise * minNoise) {}

    //! Starts with the members of a patch, and gives the view its homography and noise.
    void start(const SeedPatch& patch, View& view);

    //! Estimates the piece's forward tolerance, cues and near misses, and finds the members and the
    //! plausible. `scale2` is the square of the ratio of lengths in image 2 to those in image 1.
    void update(const Pool& pool, Piece& piece, float scale2, int maxSample);

    //! The places in the pool of all members as of the last update().
    const int* listMembers(const Pool& pool, const Piece& piece, int& count);

    //! The plausible matches or a sample of them, with their errors and weights.
    PairSpan sample() const { return sample_.span(); }
    const Errors& errors() const { return errors_; }

    float members = 0, plausible = 0; //!< how many
    float candidates = 0;             //!< matches with a source among the anchors

    //! The squared noise as neighbours' errors differ by it, which the view's misfit does not sway.
    float localNoise2 = 0;

private:
    void gatherNear(const Pool& pool, const View& view, int maxSample);
    void calibrate(const Pool& pool, Piece& piece);
    void weigh(const Pool& pool, const Piece& piece, const Tolerance& tolerance, const int* places);
    float leastStep2(int member, int neighbours) const;
    void estimateLocalNoise();
    float nearMissShare() const;
    void keepPlausible(const Pool& pool, const Piece& piece);

    float minNoise2_;
    float scale2_ = 1;
    float radius2_ = 0;         //!< the tolerance at an anchor
    float seen_ = 0;            //!< no error within it is missed
    Array<int> near_, thinned_; //!< places in the pool: all that are near, and the sample
    int nearCount_ = 0;
    bool thin_ = false;   //!< the sample left some of them out
    Array<int> accepted_; //!< places in the sample
    int acceptedCount_ = 0;
    Array<int> memberPlaces_, kept_;
    Array<float> memberWeight_;
    Pairs sample_;
    Errors errors_;
};

} // namespace svmcv
} // namespace cv

#endif
