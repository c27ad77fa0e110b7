// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "matcher.hpp"

#include "evidence.hpp"
#include "pairing.hpp"

namespace cv {
namespace svmcv {
namespace {

class Matcher
{
public:
    Matcher(const FeaturePair& features, const Settings& settings, Learner learn)
        : features_(features), settings_(settings), learn_(learn), evidence_(features),
          rarity_(features, evidence_.shortlists(), evidence_.sought())
    {
    }

    Model run(std::vector<DMatch>& matches)
    {
        Pairing pairing = learnAndPair();
        if (evidence_.seekRest(pairing.links))
            pairing = learnAndPair();
        if (pairing.hasCopies)
        {
            evidence_.seekCopies(pairing.links);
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
        std::vector<Link> blind = evidence_.links();
        std::vector<DMatch> ranked;
        ranked.reserve(blind.size());
        for (const Link& link : blind)
            ranked.emplace_back(link.feature[0], link.feature[1], 0, link.ratio);
        model_ = learnFrom(ranked, guiding);
        if (model_.sheets == 0)
        {
            model_ = Model();
            return Pairing();
        }

        for (size_t k = 0; k < model_.keptRow.size(); ++k)
            blind[model_.keptRow[k]].piece = model_.keptPiece[k];
        const GuidedSearch guided(features_, rarity_, model_, blind, settings_.threshold);
        Pairing pairing = pairFeatures(features_, guided, model_, blind);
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
        if (!model_.geometry.binding && settings_.threshold == 0)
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
    Evidence evidence_;
    Rarity rarity_;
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
