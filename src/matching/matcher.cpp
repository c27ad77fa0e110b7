// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "matcher.hpp"

#include "../base/sampling.hpp"
#include "pairing.hpp"

namespace cv {
namespace svmcv {
namespace {

//! At most so many features of an image are sought blindly, so that the time grows linearly beyond.
const int MAX_QUERIES = 1 << 17;

//! A runner-up is evidence of a copy if its distance is under this share of the shortlist's last.
const float COPY_RATIO = 0.6f;

//! A match that is not mutual is evidence only under this ratio. The rest are hardly ever right.
const float ONE_WAY_RATIO = 0.85f;

//! Blind matches, with Lowe's ratio as their distance.
struct Evidence
{
    std::vector<DMatch> matches;
    std::vector<float> costs;

    void add(int source, int target, float cost, float ratio)
    {
        matches.emplace_back(source, target, 0, ratio);
        costs.push_back(cost);
    }
};

//! Views are learnt from blind matches alone: a guided one agrees with them by construction.
class Matcher
{
public:
    Matcher(const FeaturePair& features, const Settings& settings, Learner learn)
        : features_(features), settings_(settings), learn_(learn),
          queries_(evenSample(features[0].usable, MAX_QUERIES)),
          shortlists_(searchBlindly(features, 0, queries_)),
          rarity_(features, shortlists_, queries_)
    {
    }

    Model run(std::vector<DMatch>& matches)
    {
        gatherEvidence();
        Pairing pairing = learnAndPair();
        if (pairing.hasCopies)
        {
            seekCopies(pairing.links);
            pairing = learnAndPair();
        }
        matches.clear();
        matches.reserve(pairing.links.size());
        for (const Link& link : pairing.links)
            matches.emplace_back(link.feature[0], link.feature[1], 0,
                                 features_.distanceOf(link.cost));
        if (settings_.method == METHOD_GLOBAL && !matches.empty())
            learnGlobalViews(matches);
        return std::move(model_);
    }

private:
    float ratioOf(float cost, float otherCost) const
    {
        return cost < otherCost ? features_.distanceOf(cost) / features_.distanceOf(otherCost) : 1;
    }

    void gatherEvidence()
    {
        std::vector<Neighbour> nearestSources(features_[1].size());
        for (const int i : queries_)
            for (const Neighbour& target : shortlists_[i])
                nearestSources[target.feature()].offer(Neighbour(i, target.cost()));
        for (const int i : queries_)
        {
            const Shortlist& list = shortlists_[i];
            const auto isMutual = [&](const Neighbour& target) {
                return nearestSources[target.feature()].feature() == i;
            };
            const float ratio = ratioOf(list[0].cost(), list[1].cost());
            if (isMutual(list[0]) || ratio < ONE_WAY_RATIO)
                evidence_.add(i, list[0].feature(), list[0].cost(), ratio);
            for (int rank = 1; rank < SHORTLIST - 1; ++rank)
                if (isMutual(list[rank]) &&
                    ratioOf(list[rank].cost(), list.back().cost()) < COPY_RATIO)
                    evidence_.add(i, list[rank].feature(), list[rank].cost(), 1);
        }
    }

    //! A shortlist holds a few copies of a feature. Any number show from image 2's side.
    void seekCopies(const std::vector<Link>& links)
    {
        std::vector<uchar> known(features_[1].size());
        for (const Link& link : links)
            known[link.feature[1]] = 1;
        std::vector<int> open;
        for (const int j : features_[1].usable)
            if (!known[j])
                open.push_back(j);
        open = evenSample(open, MAX_QUERIES);
        const std::vector<Shortlist> reverse = searchBlindly(features_, 1, open);
        for (const DMatch& match : evidence_.matches)
            known[match.trainIdx] |= reverse[match.trainIdx][0].feature() == match.queryIdx;
        for (const int j : open)
            if (!known[j])
                evidence_.add(reverse[j][0].feature(), j, reverse[j][0].cost(),
                              ratioOf(reverse[j][0].cost(), reverse[j][1].cost()));
    }

    Model learnFrom(const std::vector<DMatch>& matches, const Settings& settings) const
    {
        return learn_(makeMatches(features_[0].keypoints, features_[1].keypoints, matches),
                      settings);
    }

    //! Leaves in model_ what is learnt from the evidence, with the links as its input.
    Pairing learnAndPair()
    {
        // The paper's method has no test for unrelated images, and tolerates too much to guide.
        Settings guiding = settings_;
        if (guiding.method == METHOD_GLOBAL)
            guiding.method = METHOD_SHEETS;
        model_ = learnFrom(evidence_.matches, guiding);
        if (model_.sheets == 0)
        {
            model_ = Model();
            return Pairing();
        }

        std::vector<Link> kept(model_.keptRow.size());
        for (size_t k = 0; k < kept.size(); ++k)
        {
            const DMatch& match = evidence_.matches[model_.keptRow[k]];
            const float cost = evidence_.costs[model_.keptRow[k]];
            kept[k] = {{{match.queryIdx, match.trainIdx}},
                       cost,
                       model_.keptPiece[k],
                       rarity_.of(match.queryIdx, cost),
                       0};
        }
        const GuidedSearch guided(features_, rarity_, model_, settings_.threshold);
        Pairing pairing = pairFeatures(features_, guided, model_, kept);
        makeInput(pairing.links, guided.pairsOf(pairing.links));
        return pairing;
    }

    //! Makes the links the model's input, all kept.
    void makeInput(const std::vector<Link>& links, Pairs pairs)
    {
        model_.inputSize = pairs.size();
        model_.kept = std::move(pairs);
        model_.keptRow.resize(links.size());
        std::iota(model_.keptRow.begin(), model_.keptRow.end(), 0);
        model_.keptPiece.clear();
        float error2 = 0;
        for (const Link& link : links)
        {
            model_.keptPiece.push_back(link.piece);
            error2 = std::max(error2, link.error2);
        }
        if (!model_.geometry.binding)
            model_.threshold =
                std::max(model_.threshold, std::sqrt(error2) * model_.frame2.unit * (1 + 1e-6));
        std::vector<Piece> pieces;
        pieces.swap(model_.pieces);
        keepUsedPieces(pieces, model_);
    }

    //! Learns the paper's views from the matches, and drops those that they reject.
    void learnGlobalViews(std::vector<DMatch>& matches)
    {
        model_ = learnFrom(matches, settings_);
        for (size_t k = 0; k < model_.keptRow.size(); ++k)
            matches[k] = matches[model_.keptRow[k]];
        matches.resize(model_.keptRow.size());
        model_.inputSize = static_cast<int>(matches.size());
        std::iota(model_.keptRow.begin(), model_.keptRow.end(), 0);
    }

    const FeaturePair& features_;
    const Settings& settings_;
    Learner learn_;
    std::vector<int> queries_;          //!< the features of image 1 that were sought blindly
    std::vector<Shortlist> shortlists_; //!< of all features of image 1
    Rarity rarity_;
    Evidence evidence_;
    Model model_;
};

} // namespace

Model matchFeatures(const FeatureSet& first, const FeatureSet& second, const Settings& settings,
                    Learner learn, std::vector<DMatch>& matches)
{
    const FeaturePair features(first, second);
    if (std::min(first.usable.size(), second.usable.size()) < MIN_MATCHES)
    {
        matches.clear();
        return Model();
    }
    return Matcher(features, settings, learn).run(matches);
}

} // namespace svmcv
} // namespace cv
