// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches that are found without regard to place. Views are learnt from these alone, since a
// guided match agrees with them by construction.

#ifndef OPENCV_SVMCV_BLIND_SEARCH_HPP
#define OPENCV_SVMCV_BLIND_SEARCH_HPP

#include "../base/piece.hpp"
#include "feature_set.hpp"

namespace cv {
namespace svmcv {

//! Above this Lowe's ratio, a match is hardly ever right unless it is mutual, and proves no sheet.
//! Up to the second, it still speaks against another match of its features.
const float CLEAR_RATIO = 0.85f, PLAUSIBLE_RATIO = 0.9f;
const float NO_RATIO = 2;

//! With this support, in nats, the descriptors alone carry a match.
const float SURE_SUPPORT = 4.5f;

//! A match of two features: a source in image 1 and a target in image 2.
struct Link
{
    Both<int> feature;
    float cost;
    int piece;     //!< or NO_PIECE
    float ratio;   //!< Lowe's, of a blind match; NO_RATIO for a guided one
    float support; //!< in nats: the cost's rarity, less a penalty for the error
};

inline bool isGuided(const Link& link)
{
    return link.ratio == NO_RATIO;
}

//! How unlikely a cost is between unrelated descriptors.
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

    float medianCost() const { return medianCost_; }

private:
    const std::vector<Shortlist>& shortlists_;
    float lastRarity_, exponent_, typicalLastCost_, medianCost_;
};

class BlindSearch
{
public:
    //! Seeks the partners of image 1's features: of a sample, if there are very many.
    explicit BlindSearch(const FeaturePair& features);

    const std::vector<Link>& links() const { return links_; }
    const Rarity& rarity() const { return rarity_; }

    //! The distance at which descriptors that have nothing to do with a source begin.
    float unrelatedDistance(int source) const;

    //! Seeks the features beyond the sample that are in none of the links. False if none is worth
    //! it.
    bool seekRest(const std::vector<Link>& explained);

    //! The same for those of image 2. A shortlist holds only a few copies of a feature, but any
    //! number show from this side.
    void seekCopies(const std::vector<Link>& explained);

private:
    float ratioOf(float cost, float otherCost) const;
    void add(int source, int target, float cost, float ratio);
    void listLinks();
    std::vector<int> listOpen(int image, const std::vector<Link>& explained) const;

    const FeaturePair& features_;
    std::vector<int> sought_;           //!< features of image 1, in order
    std::vector<Shortlist> shortlists_; //!< of all features of image 1
    Rarity rarity_;
    std::vector<Link> links_;
};

} // namespace svmcv
} // namespace cv

#endif
