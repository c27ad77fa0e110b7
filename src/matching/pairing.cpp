// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "pairing.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Partners further apart than this, in working units, are different places.
const float SAME_PLACE = 4;

//! A piece reuses an image if stronger pieces match this share of its features there elsewhere.
const double REUSED_SHARE = 0.2;

//! Links are ranked in steps of 1/8 nat, up to 32 nats.
const float RANKS_PER_NAT = 8;
constexpr int RANKS = 256;

const int NO_LINK = -1;

//! A stable counting sort by a key from 0 to below `keys`.
template <typename Key>
std::vector<Link> sortedBy(const std::vector<Link>& links, int keys, const Key& keyOf)
{
    std::vector<int> starts(keys + 1);
    for (const Link& link : links)
        ++starts[keyOf(link) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Link> sorted(links.size());
    for (const Link& link : links)
        sorted[starts[keyOf(link)]++] = link;
    return sorted;
}

class Claims
{
public:
    Claims(const FeaturePair& features, const GuidedSearch& guided, const Model& model)
        : features_(features), guided_(guided), model_(model), reuses_(model.pieces.size()),
          settled_(features[0].size())
    {
        for (int image = 0; image < 2; ++image)
            partners_[image].resize(features[image].size());
    }

    //! Takes a piece's blind links and adds its guided ones, unless it is a rival of those before.
    //! A repeated pattern matches features of both images a second time, and guidance would fill it
    //! in as readily as the true surface. A copy of an object has its own features in one image.
    void add(int piece, std::vector<Link>& links, std::vector<Link>& all)
    {
        reuses_[piece] = {{reusesImage(0, links), reusesImage(1, links)}};
        if (reuses_[piece][0] && reuses_[piece][1])
            return;
        offer(links);
        for (const Link& link : links)
            if (partners_[1][link.feature[1]].feature() == link.feature[0])
                settled_[link.feature[0]] = model_.pieces[piece].sheet;
        if (!model_.pieces[piece].rough)
            guided_.followView(piece, settled_, links);
        offer(links);
        all.insert(all.end(), links.begin(), links.end());
    }

    bool hasCopies() const
    {
        return std::any_of(reuses_.begin(), reuses_.end(),
                           [](const Both<bool>& reuses) { return reuses[0] && !reuses[1]; });
    }

    //! Greedily, by falling support.
    std::vector<Link> chooseOneToOne(const std::vector<Link>& links) const
    {
        std::vector<Link> chosen;
        chosen.reserve(links.size());
        // The chosen links of each feature form a list, from the last back.
        Both<std::vector<int>> last, previous;
        for (int image = 0; image < 2; ++image)
            last[image].assign(features_[image].size(), NO_LINK);
        const auto isFree = [&](const Link& link, int image) {
            for (int k = last[image][link.feature[image]]; k != NO_LINK; k = previous[image][k])
                if (!mayShare(link, chosen[k], image))
                    return false;
            return true;
        };
        const auto rankOf = [](const Link& link) {
            return RANKS - 1 -
                   static_cast<int>(clamped(link.support * RANKS_PER_NAT, 0, RANKS - 1));
        };
        for (const Link& link : sortedBy(links, RANKS, rankOf))
        {
            if (!isFree(link, 0) || !isFree(link, 1))
                continue;
            for (int image = 0; image < 2; ++image)
            {
                previous[image].push_back(last[image][link.feature[image]]);
                last[image][link.feature[image]] = static_cast<int>(chosen.size());
            }
            chosen.push_back(link);
        }
        return chosen;
    }

private:
    bool areApart(int image, int first, int second) const
    {
        const Point2f step = guided_.place(image, first) - guided_.place(image, second);
        return step.dot(step) > square(SAME_PLACE);
    }

    bool reusesImage(int image, const std::vector<Link>& links) const
    {
        const auto isTaken = [&](const Link& link) {
            const Neighbour partner = partners_[image][link.feature[image]];
            return partner.exists() &&
                   areApart(1 - image, partner.feature(), link.feature[1 - image]);
        };
        return static_cast<double>(std::count_if(links.begin(), links.end(), isTaken)) >
               REUSED_SHARE * static_cast<double>(links.size());
    }

    //! Both links have the same feature in that image.
    bool mayShare(const Link& a, const Link& b, int image) const
    {
        return model_.pieces[a.piece].sheet != model_.pieces[b.piece].sheet &&
               (reuses_[a.piece][image] || reuses_[b.piece][image]) &&
               areApart(1 - image, a.feature[1 - image], b.feature[1 - image]);
    }

    void offer(const std::vector<Link>& links)
    {
        for (const Link& link : links)
            for (int image = 0; image < 2; ++image)
                partners_[image][link.feature[image]].offer(
                    Neighbour(link.feature[1 - image], link.cost));
    }

    const FeaturePair& features_;
    const GuidedSearch& guided_;
    const Model& model_;
    std::vector<Both<bool>> reuses_;        //!< of each piece, for each image
    Both<std::vector<Neighbour>> partners_; //!< each feature's nearest among its links
    std::vector<int> settled_;              //!< see GuidedSearch::followView
};

} // namespace

Pairing pairFeatures(const FeaturePair& features, const GuidedSearch& guided, const Model& model,
                     const std::vector<Link>& kept)
{
    std::vector<std::vector<Link>> byPiece(model.pieces.size());
    for (const Link& link : kept)
        byPiece[link.piece].push_back(link);
    Claims claims(features, guided, model);
    std::vector<Link> links;
    for (const int piece : strongestFirst(model.pieces))
        claims.add(piece, byPiece[piece], links);
    links = claims.chooseOneToOne(links);
    if (model.geometry.binding && model.geometry.kind == GEOMETRY_GENERAL)
    {
        guided.followLines(links);
        links = claims.chooseOneToOne(links);
    }

    Pairing pairing;
    links = sortedBy(links, model.sheets + 1,
                     [&](const Link& link) { return model.pieces[link.piece].sheet; });
    pairing.links =
        sortedBy(links, features[0].size(), [](const Link& link) { return link.feature[0]; });
    pairing.hasCopies = claims.hasCopies();
    return pairing;
}

} // namespace svmcv
} // namespace cv
