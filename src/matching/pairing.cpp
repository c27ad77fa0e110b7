// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "guided_search.hpp"

#include "../base/assumptions.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A piece is contested if this share of its features is matched elsewhere by stronger pieces, or
//! if it has this many votes against it for each vote for it.
const double CONTESTED_SHARE = 0.2;

//! Only a link with this support, in nats, is voted against. A weaker one may be there by chance.
const float FIRM_SUPPORT = 6;

//! With this many votes a piece is never ambiguous. Facades that are mistaken for each other have a
//! few dozen.
const int DECISIVE_VOTES = 100;

constexpr int NO_LINK = -1;

//! The links of one piece.
struct Claim
{
    std::vector<Link> links;
    Both<double> reused = {{0, 0}}; //!< the share of its features in each image
    int votesFor = 0, votesAgainst = 0;

    bool reuses(int image) const { return reused[image] > CONTESTED_SHARE; }

    //! A repeated pattern matches features of both images a second time. A copy of an object has
    //! its own features in one image.
    bool isRepetition() const { return reuses(0) && reuses(1); }
    bool isCopy() const { return reuses(0) && !reuses(1); }

    //! The ratio test, for a whole piece. A facade that is matched to another like it, or one
    //! period off, overrules many nearest descriptors, and a true surface few.
    bool isAmbiguous() const
    {
        return votesFor < DECISIVE_VOTES && votesAgainst > CONTESTED_SHARE * votesFor;
    }

    //! Leaves the clear blind links, but enough to show the piece.
    void keepClear()
    {
        std::stable_sort(links.begin(), links.end(),
                         [](const Link& a, const Link& b) { return a.ratio < b.ratio; });
        while (links.size() > MIN_MATCHES && links.back().ratio >= CLEAR_RATIO)
            links.pop_back();
    }
};

class Pairer
{
public:
    Pairer(const FeaturePair& features, const GuidedSearch& guided, const Model& model)
        : features_(features), guided_(guided), model_(model), claims_(model.pieces.size())
    {
        for (int image = 0; image < 2; ++image)
            holders_[image].resize(features[image].size());
    }

    Pairing run(const std::vector<Link>& blind)
    {
        for (const Link& link : blind)
            if (link.piece != NO_PIECE)
                claims_[link.piece].links.push_back(link);
        for (const int piece : strongestFirst(model_.pieces))
            follow(piece);
        for (const Link& link : blind)
            if (link.ratio < PLAUSIBLE_RATIO)
                countVote(link);

        Pairing pairing;
        std::vector<Link>& links = pairing.links;
        std::vector<uchar> guiding;
        for (Claim& claim : claims_)
        {
            guiding.push_back(!claim.isAmbiguous());
            if (claim.isRepetition())
                continue;
            if (claim.isAmbiguous())
                claim.keepClear();
            pairing.hasCopies = pairing.hasCopies || claim.isCopy();
            links.insert(links.end(), claim.links.begin(), claim.links.end());
        }
        links = chooseOneToOne(std::move(links));
        if (hasEpipolarLines(model_))
        {
            guided_.followEpipolarLines(guiding, links);
            links = chooseOneToOne(std::move(links));
        }
        std::sort(links.begin(), links.end(), [&](const Link& a, const Link& b) {
            return a.feature[0] != b.feature[0] ? a.feature[0] < b.feature[0]
                                                : sheetOf(a) < sheetOf(b);
        });
        return pairing;
    }

private:
    //! A feature's link of the least cost so far.
    struct Holder
    {
        Neighbour partner;
        int piece = NO_PIECE;
        bool firm = false;
    };

    int sheetOf(const Link& link) const { return model_.pieces[link.piece].sheet; }

    //! Adds a piece's guided links, unless it is a repetition of those before it.
    void follow(int piece)
    {
        Claim& claim = claims_[piece];
        for (int image = 0; image < 2; ++image)
            claim.reused[image] = reusedShare(image, claim.links);
        if (claim.isRepetition())
            return;
        guided_.followView(piece, claim.links);
        hold(claim.links);
    }

    //! A plausible blind link votes for its piece, or against one that matches either of its
    //! features to something less alike.
    void countVote(const Link& voter)
    {
        if (voter.piece != NO_PIECE && !claims_[voter.piece].isRepetition())
        {
            ++claims_[voter.piece].votesFor;
            return;
        }
        for (int image = 0; image < 2; ++image)
        {
            const Holder& holder = holders_[image][voter.feature[image]];
            if (holder.firm && isHeldElsewhere(voter, image) && holder.partner.cost() > voter.cost)
                ++claims_[holder.piece].votesAgainst;
        }
    }

    void hold(const std::vector<Link>& links)
    {
        for (const Link& link : links)
            for (int image = 0; image < 2; ++image)
            {
                Holder& holder = holders_[image][link.feature[image]];
                if (link.cost < holder.partner.cost())
                {
                    holder.partner = Neighbour(link.feature[1 - image], link.cost);
                    holder.piece = link.piece;
                    holder.firm = link.support > FIRM_SUPPORT;
                }
            }
    }

    bool areApart(int image, int first, int second) const
    {
        const Point2f step = guided_.place(image, first) - guided_.place(image, second);
        return step.dot(step) > square(SAME_POINT);
    }

    bool isHeldElsewhere(const Link& link, int image) const
    {
        const Neighbour partner = holders_[image][link.feature[image]].partner;
        return partner.exists() && areApart(1 - image, partner.feature(), link.feature[1 - image]);
    }

    double reusedShare(int image, const std::vector<Link>& links) const
    {
        const auto isHeld = [&](const Link& link) { return isHeldElsewhere(link, image); };
        return static_cast<double>(std::count_if(links.begin(), links.end(), isHeld)) /
               static_cast<double>(links.size());
    }

    //! Both links have the same feature in that image.
    bool mayShare(const Link& a, const Link& b, int image) const
    {
        return sheetOf(a) != sheetOf(b) &&
               (claims_[a.piece].reuses(image) || claims_[b.piece].reuses(image)) &&
               areApart(1 - image, a.feature[1 - image], b.feature[1 - image]);
    }

    //! Greedily, by falling support.
    std::vector<Link> chooseOneToOne(std::vector<Link> links) const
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
        std::stable_sort(links.begin(), links.end(),
                         [](const Link& a, const Link& b) { return a.support > b.support; });
        for (const Link& link : links)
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

    const FeaturePair& features_;
    const GuidedSearch& guided_;
    const Model& model_;
    std::vector<Claim> claims_; //!< of each piece
    Both<std::vector<Holder>> holders_;
};

} // namespace

Pairing pairFeatures(const FeaturePair& features, const GuidedSearch& guided, const Model& model,
                     const std::vector<Link>& blind)
{
    return Pairer(features, guided, model).run(blind);
}

} // namespace svmcv
} // namespace cv
