// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches among which sheets are sought: a bounded sample, without copies, in spatial order.

#ifndef OPENCV_SVMCV_POOL_HPP
#define OPENCV_SVMCV_POOL_HPP

#include "../base/curve.hpp"
#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! Trackers and searches in a window or along a row err nearby, so that even their wrong matches
//! follow a translation. The spread of the displacements tells how closely.
class TrackerPrior
{
public:
    TrackerPrior(const Frame& frame1, const Frame& frame2);

    void estimate(const PairSpan& pairs);

    //! The chance that a wrong match falls within a radius of the typical displacement.
    float chanceWithin(float radius2) const
    {
        return std::max(perArea_ * radius2, perLength_ * std::sqrt(radius2));
    }

    //! The same for a band around a line through it. It is blind to searches along rows.
    float chanceWithinBand(float halfWidth) const
    {
        return std::sqrt(perArea_) * 1.15f * halfWidth;
    }

private:
    float unitRatio_; //!< of image 1 to image 2
    //! The smallest window's radius, so that six matches that share one translation are no chance.
    float least_;
    float perArea_ = 0, perLength_ = 0;
};

//! Matches are in the order of a Hilbert curve through image 1, and have a rank along one through
//! image 2. Nearness in order and rank adapts to any density of points: if the images are
//! unrelated, the ranks are a random permutation, however the points clump.
class CV_EXPORTS Pool
{
public:
    //! The most matches in a pool. A sheet with a share of 0.2% still has 16 of them.
    static const int CAPACITY = 8192;

    //! rank() and cues() may be read this far before the first match and after the last.
    static const int MARGIN = 512;

    //! Takes a sample of the listed matches; of all, if there is no list.
    Pool(const Matches& matches, const Array<int>* candidates);

    int size() const { return pairs_.size(); }
    PairSpan pairs() const { return pairs_.span(); }
    const ushort* rank() const { return &rank_[MARGIN]; }
    const ushort* cues() const { return &cues_[MARGIN]; }
    bool hasCues() const { return hasCues_; }

    //! How many candidates each match of the sample stands for.
    float weight() const { return weight_; }

    float sourceArea() const { return sourceArea_; }

    //! The area over which a wrong match may fall in image 2.
    float targetArea() const { return targetArea_; }

    const TrackerPrior& trackerPrior() const { return trackerPrior_; }

    //! As Kernels::selectNear, on the matches that are not claimed.
    int select(const Box& box, const float* homography, float radius2, int* selected,
               int* inBox) const
    {
        return runs_.select(pairs(), box, homography, radius2, selected, inBox);
    }

    //! How many more matches than chance explains lie beside the next one in both images.
    float countCoherent() const;

    //! Hides a match from every search. It keeps its place until compact().
    void claim(int i);
    bool isClaimed(int i) const { return rank()[i] == NO_RANK; }
    int claimed() const { return claimed_; }
    void compact();

private:
    static const ushort NO_RANK = 0x8000;

    void finish(int size);

    Pairs pairs_;
    std::vector<ushort> rank_, cues_;
    RunBoxes runs_;
    bool hasCues_;
    int claimed_ = 0;
    float weight_ = 1, sourceArea_, targetArea_;
    TrackerPrior trackerPrior_;
};

} // namespace svmcv
} // namespace cv

#endif
