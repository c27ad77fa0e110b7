// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds each feature's nearest descriptors, by comparing short codes of all with all.

#ifndef OPENCV_SVMCV_SHORTLISTS_HPP
#define OPENCV_SVMCV_SHORTLISTS_HPP

#include "feature_set.hpp"

namespace cv {
namespace svmcv {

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
