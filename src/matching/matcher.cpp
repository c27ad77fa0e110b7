// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "matcher.hpp"

#include "../base/assumptions.hpp"
#include "guided_search.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Makes the kept matches the model's whole input.
void keepWholeInput(Model& model)
{
    model.inputSize = model.kept.size();
    model.keptRow.resize(model.inputSize);
    std::iota(model.keptRow.begin(), model.keptRow.end(), 0);
}

class Matcher
{
public:
    Matcher(const FeaturePair& features, const Settings& settings, Learner learn)
        : features_(features), settings_(settings), learn_(learn), blind_(features)
    {
        // The paper's method has no test for unrelated images, and tolerates too much to guide.
        if (settings.method == METHOD_GLOBAL)
            settings_.method = METHOD_SHEETS;
    }

    Model run(std::vector<DMatch>& matches)
    {
        follow(blind_.links());
        if (blind_.seekRest(firmLinks()))
            refit();
        if (pairing_.hasCopies)
        {
            blind_.seekCopies(pairing_.links);
            follow(blind_.links());
        }
        if (model_.geometry.kind != GEOMETRY_NONE && settings_.method != METHOD_SHEETS)
            refit();

        matches.clear();
        for (const Link& link : pairing_.links)
            matches.emplace_back(link.feature[0], link.feature[1], 0,
                                 features_.distanceOf(link.cost));
        return std::move(model_);
    }

private:
    //! Learns model_ from the links and pairs the features by it. The pairs become its input.
    //! @param overruled Blind links that are not learnt from, but may speak against a piece.
    void follow(std::vector<Link> links, const std::vector<Link>& overruled = {})
    {
        std::vector<DMatch> ranked;
        for (Link& link : links)
        {
            ranked.emplace_back(link.feature[0], link.feature[1], 0,
                                isGuided(link) ? PLAUSIBLE_RATIO : link.ratio);
            link.piece = NO_PIECE;
        }
        model_ =
            learn_(makeMatches(features_[0].keypoints, features_[1].keypoints, ranked), settings_);
        if (!isSupported(links))
        {
            model_ = Model();
            pairing_ = Pairing();
            return;
        }
        for (size_t k = 0; k < model_.keptRow.size(); ++k)
            links[model_.keptRow[k]].piece = model_.keptPiece[k];
        discountGuided(links);
        links.insert(links.end(), overruled.begin(), overruled.end());
        const GuidedSearch guided(features_, blind_.rarity(), model_, links, settings_.threshold);
        pairing_ = pairFeatures(features_, guided, model_, links);
        makeInput(pairing_.links, guided.pairsOf(pairing_.links));
    }

    //! Unrelated images share corners that were found on several levels, and runs of vaguely alike
    //! features along their edges. So the model must keep clear matches at several places.
    bool isSupported(const std::vector<Link>& links) const
    {
        const PairSpan kept = model_.kept.span();
        std::vector<int> places;
        for (int i = 0; i < kept.size && places.size() < MIN_MATCHES; ++i)
        {
            const auto isNear = [&](int j) {
                return std::min(square(kept.x[i] - kept.x[j]) + square(kept.y[i] - kept.y[j]),
                                square(kept.u[i] - kept.u[j]) + square(kept.v[i] - kept.v[j])) <
                       square(SAME_CORNER);
            };
            const Link& link = links[model_.keptRow[i]];
            if (features_.distanceOf(link.cost) <
                    CLEAR_RATIO * blind_.unrelatedDistance(link.feature[0]) &&
                std::none_of(places.begin(), places.end(), isNear))
                places.push_back(i);
        }
        return places.size() == MIN_MATCHES;
    }

    //! Guided links agree with the views by construction, so they add no significance.
    void discountGuided(const std::vector<Link>& links)
    {
        std::vector<float> all(model_.pieces.size()), blind(all.size());
        for (const int row : model_.keptRow)
        {
            ++all[links[row].piece];
            blind[links[row].piece] += isGuided(links[row]) ? 0.f : 1.f;
        }
        for (size_t piece = 0; piece < all.size(); ++piece)
            model_.pieces[piece].significance *= blind[piece] / all[piece];
    }

    std::vector<Link> firmLinks() const
    {
        std::vector<Link> links;
        for (const Link& link : pairing_.links)
            if (!isGuided(link) || link.support > SURE_SUPPORT)
                links.push_back(link);
        return links;
    }

    //! Learns again from the firm pairs, which are more and better placed than the blind ones, and
    //! from the blind links of other features, which may add to the first answer or overrule it.
    void refit()
    {
        std::vector<Link> links = firmLinks(), overruled;
        Both<std::vector<uchar>> used = {
            {std::vector<uchar>(features_[0].size()), std::vector<uchar>(features_[1].size())}};
        for (const Link& link : links)
            used[0][link.feature[0]] = used[1][link.feature[1]] = 1;
        for (const Link& link : blind_.links())
            (used[0][link.feature[0]] || used[1][link.feature[1]] ? overruled : links)
                .push_back(link);

        Model first = std::move(model_);
        Pairing firstPairing = std::move(pairing_);
        follow(std::move(links), overruled);
        if (model_.sheets == 0 ||
            (model_.geometry.kind == GEOMETRY_NONE && first.geometry.kind != GEOMETRY_NONE))
        {
            model_ = std::move(first);
            pairing_ = std::move(firstPairing);
        }
    }

    //! Makes the links the model's input, all kept.
    void makeInput(const std::vector<Link>& links, Pairs pairs)
    {
        model_.kept = std::move(pairs);
        keepWholeInput(model_);
        model_.keptPiece.clear();
        for (const Link& link : links)
            model_.keptPiece.push_back(link.piece);

        std::vector<Piece> pieces;
        pieces.swap(model_.pieces);
        keepUsedPieces(pieces, model_);
    }

    const FeaturePair& features_;
    Settings settings_;
    Learner learn_;
    BlindSearch blind_;
    Model model_;
    Pairing pairing_;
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
    Model model = Matcher(features, settings, learn).run(matches);
    if (settings.method == METHOD_GLOBAL && !matches.empty())
    {
        model = learn(makeMatches(first.keypoints, second.keypoints, matches), settings);
        for (size_t k = 0; k < model.keptRow.size(); ++k)
            matches[k] = matches[model.keptRow[k]];
        matches.resize(model.keptRow.size());
        keepWholeInput(model);
    }
    return model;
}

} // namespace svmcv
} // namespace cv
