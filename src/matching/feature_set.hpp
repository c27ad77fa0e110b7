// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The keypoints and descriptors of one image: checked, and ordered for searches by place.

#ifndef OPENCV_SVMCV_FEATURE_SET_HPP
#define OPENCV_SVMCV_FEATURE_SET_HPP

#include "../base/pairs.hpp"

#include <array>

namespace cv {
namespace svmcv {

//! Features are numbered in the order of a k-d tree, so that a run of numbers is a patch of the
//! image. Those that are not finite are left out.
class FeatureSet
{
public:
    //! Throws unless there is one descriptor for each keypoint. `image` is 1 or 2.
    FeatureSet(const std::vector<KeyPoint>& keypoints, InputArray descriptors, int image);

    //! Throws unless the descriptors of image 2 can be compared with these.
    void checkComparable(const FeatureSet& second) const;

    int size() const { return static_cast<int>(entries_.size()); }
    const std::vector<KeyPoint>& keypoints() const { return keypoints_; }

    //! The place of a feature in the caller's list.
    int row(int i) const { return entries_[i].row; }
    const Point2f& point(int i) const { return entries_[i].point; }
    const uchar* descriptor(int i) const { return descriptors_.ptr(row(i)); }

    //! Compares a descriptor with several. A cost is the Hamming distance, or the square of the L2
    //! distance.
    void measureCosts(const uchar* one, const uchar* const* others, int count, float* costs) const;

    float cost(const uchar* a, const uchar* b) const
    {
        float result = 0;
        measureCosts(a, &b, 1, &result);
        return result;
    }

    //! What DMatch::distance is for that cost.
    float distanceOf(float cost) const { return isBinary() ? cost : std::sqrt(cost); }

    //! Puts the features of a box at the start of `found`, in order, and returns their number. It
    //! stops once it has `most` or a few more.
    int findInBox(const Box& box, int most, std::vector<int>& found) const;

private:
    struct Entry
    {
        Point2f point;
        int row;
    };

    struct Split
    {
        float value;
        bool byX;
    };

    bool isBinary() const { return descriptors_.depth() == CV_8U; }
    void split(size_t node, int begin, int end);

    const std::vector<KeyPoint>& keypoints_;
    Mat descriptors_;
    std::vector<Entry> entries_;
    std::vector<Split> splits_; //!< node n has the children 2n and 2n + 1
};

const int NO_FEATURE = -1;

//! Costs are never negative, so they sort as their bits do.
inline int bitsOf(float cost)
{
    Cv32suf bits;
    bits.f = cost;
    return bits.i;
}

//! The best partner so far of a feature, in the other image.
class Partner
{
public:
    //! The lower number wins a tie, so the order of the offers does not matter.
    void offer(float cost, int feature)
    {
        key_ = std::min(key_,
                        static_cast<uint64>(bitsOf(cost)) << 32 | static_cast<unsigned>(feature));
    }

    int feature() const { return static_cast<int>(key_ & UINT_MAX); }
    bool exists() const { return feature() != NO_FEATURE; }

    float cost() const
    {
        Cv32suf bits;
        bits.u = static_cast<unsigned>(key_ >> 32);
        return bits.f;
    }

private:
    //! The cost above the feature, so that an offer needs no branch.
    uint64 key_ = 0x7f7fffffffffffff; // FLT_MAX and NO_FEATURE
};

//! One for image 1 and one for image 2.
template <typename T>
using Both = std::array<T, 2>;

} // namespace svmcv
} // namespace cv

#endif
