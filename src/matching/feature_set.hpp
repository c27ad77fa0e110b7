// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The keypoints and descriptors of one image, checked, and those of two images under one norm,
// with each feature's nearest in the other.

#ifndef OPENCV_SVMCV_FEATURE_SET_HPP
#define OPENCV_SVMCV_FEATURE_SET_HPP

#include "../base/pairs.hpp"
#include "../base/parallel.hpp"
#include "../base/point_list.hpp"
#include "../kernels/kernels_descriptors.hpp"

#include <array>

namespace cv {
namespace svmcv {

//! A block of features fills whole tiles of every kernel.
constexpr Blocks FEATURE_BLOCKS = {256, 4};

//! Tells bytes that are numbers (SIFT as CV_8U) from bytes that are bits (ORB). In a bit string no
//! bit of a byte matters more than another, so reversing each byte's bits changes no statistic.
//! Numbers lie close to others of their kind, and reversed they scatter.
struct ByteStatistics
{
    //! Sums of |a - b| over pairs of bytes, as they are and reversed.
    struct Differences
    {
        int64 plain = 0, reversed = 0;
    };

    Differences inColumns; //!< between two descriptors
    Differences inRows;    //!< between neighbours in one; this catches sorted bytes, as in LUCID
};

//! One for image 1 and one for image 2.
template <typename T>
using Both = std::array<T, 2>;

//! A feature's number is its row in the caller's lists.
struct FeatureSet
{
    KeypointList keypoints;

    //! CV_8U or CV_32F, and maybe the caller's own. Floats that are all whole numbers from 0 to
    //! 255, as SIFT's are, become bytes.
    Mat descriptors;
    int givenType = CV_8U;

    int normType = 0;          //!< 0 if it is left to the statistics
    ByteStatistics statistics; //!< of bytes without a norm

    std::vector<int> usable; //!< the features whose place and descriptor are finite, in order

    int size() const { return static_cast<int>(keypoints.size()); }
};

//! Throws unless there is one descriptor for each keypoint, of a type that suits the norm. In its
//! messages `suffix` follows the arguments' names. The result refers to the arguments.
FeatureSet makeFeatureSet(const KeypointList& keypoints, InputArray descriptors, int normType,
                          const char* suffix);

//! Images are numbered 0 and 1 here. A cost is the Hamming distance of two descriptors, or the
//! square of their L2 distance.
class FeaturePair
{
public:
    //! Throws unless the descriptors can be compared. It refers to both sets.
    FeaturePair(const FeatureSet& first, const FeatureSet& second);

    const FeatureSet& operator[](int image) const { return *sets_[image]; }

    Element element() const { return element_; }
    int width() const { return descriptors_[0].cols; }
    const uchar* descriptor(int image, int feature) const
    {
        return descriptors_[image].ptr(feature);
    }

    //! The costs of `count` pairs. pairOf(k) gives the features of one in both images.
    template <typename Pair>
    Array<float> costsOf(int count, const Pair& pairOf) const
    {
        Array<const uchar*> first(count), second(count);
        for (int k = 0; k < count; ++k)
        {
            const Both<int> pair = pairOf(k);
            first[k] = descriptor(0, pair[0]);
            second[k] = descriptor(1, pair[1]);
        }
        Array<float> costs(count);
        kernels().descriptors->costs[element_](first.data(), second.data(), count, width(),
                                               costs.data());
        return costs;
    }

    //! What DMatch::distance is for that cost.
    float distanceOf(float cost) const
    {
        return normType_ == NORM_L2 ? std::sqrt(cost) : normType_ == NORM_HAMMING ? cost : cost / 2;
    }

private:
    Both<const FeatureSet*> sets_;
    Both<Mat> descriptors_;
    int normType_;
    Element element_;
};

//! A feature of the other image, with its cost.
class Neighbour
{
public:
    Neighbour() = default;
    Neighbour(int feature, float cost)
    {
        Cv32suf bits;
        bits.f = cost;
        key_ = static_cast<uint64>(bits.u) << 32 | static_cast<unsigned>(feature);
    }

    int feature() const { return static_cast<int>(key_ & UINT_MAX); }
    bool exists() const { return feature() >= 0; }

    float cost() const
    {
        Cv32suf bits;
        bits.u = static_cast<unsigned>(key_ >> 32);
        return bits.f;
    }

    //! Keeps the nearer one. The lower number wins a tie, so the order of offers does not matter.
    void offer(Neighbour other) { key_ = std::min(key_, other.key_); }

    //! The same, and leaves the farther one in `other`.
    void exchange(Neighbour& other)
    {
        const uint64 both = key_ ^ other.key_;
        offer(other);
        other.key_ = both ^ key_;
    }

private:
    //! Costs are never negative, so they sort as their bits do, and an offer needs no branch.
    uint64 key_ = 0x7f7fffffffffffff; // a cost of FLT_MAX, and a negative feature
};

//! The nearest first.
using Shortlist = std::array<Neighbour, SHORTLIST>;

//! A shortlist for each feature of `image`. Those of the queries hold their nearest in the other
//! image, which has at least SHORTLIST usable features. Short codes choose them, and the
//! descriptors give their costs and order.
std::vector<Shortlist> findShortlists(const FeaturePair& features, int image,
                                      const std::vector<int>& queries);

} // namespace svmcv
} // namespace cv

#endif
