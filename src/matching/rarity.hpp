// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How unlikely a cost is between descriptors that are unrelated.

#ifndef OPENCV_SVMCV_RARITY_HPP
#define OPENCV_SVMCV_RARITY_HPP

#include "blind_search.hpp"

namespace cv {
namespace svmcv {

//! The share of image 2's features within a cost of a source is taken as a power of that cost. It
//! passes through the end of the source's shortlist, and its exponent is measured on a sample. So
//! one rule serves descriptors of any kind and width, and plain ones as well as distinctive ones.
class Rarity
{
public:
    //! @param shortlists Of the features of image 1. It refers to them.
    //! @param queries Those that have one.
    Rarity(const FeaturePair& features, const std::vector<Shortlist>& shortlists,
           const std::vector<int>& queries);

    //! -ln of that share, in nats.
    float of(int source, float cost) const
    {
        return lastRarity_ + exponent_ * std::log((lastCost(source) + FLT_MIN) / (cost + FLT_MIN));
    }

    //! The cost that has a rarity, per lastCost().
    float costFactor(float rarity) const { return std::exp((lastRarity_ - rarity) / exponent_); }

    float lastCost(int source) const
    {
        const Neighbour& last = shortlists_[source].back();
        return last.exists() ? last.cost() : typicalLastCost_;
    }

    float typicalLastCost() const { return typicalLastCost_; }

private:
    const std::vector<Shortlist>& shortlists_;
    float lastRarity_, exponent_, typicalLastCost_;
};

} // namespace svmcv
} // namespace cv

#endif
