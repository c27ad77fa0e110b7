// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "matcher.hpp"

#include "../base/sampling.hpp"
#include "../geometry/answer.hpp"
#include "pairing.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The first search takes so many features, evenly along the k-d tree.
const int FIRST_QUERIES = 500;

//! More blind matches than this do not improve a piece's view.
const int ENOUGH_EVIDENCE = 500;

//! A quick search gives every feature some partner. One whose cost is not this rare, in nats, is
//! hardly ever right, and would only crowd out small sheets.
const float MIN_RARITY = 5.5f;

//! So many neighbouring features of image 2 without a match are a region that is not explained.
const int MIN_GAP = 8;

//! The quick search stops after so many rounds, or at round n (from 0) if its queries are no more
//! than n times this share of the evidence.
const int MAX_ROUNDS = 5;
const double MIN_GROWTH = 0.05;

//! More evidence should not weaken the views. Below this share of their strength, the old ones
//! stay.
const double MIN_STRENGTH = 0.8;

//! With fewer matches than this, a sheet that the quick search missed would matter.
const int FEW_MATCHES = 100;

//! With more, the full search is made if it takes under this share of all comparisons.
const double FULL_SEARCH_SHARE = 0.05;

double strengthOf(const Model& model)
{
    double strength = 0;
    for (const Piece& piece : model.pieces)
        strength += piece.significance;
    return strength;
}

//! Views are learnt from blind matches alone: a guided one agrees with them by construction.
class Matcher
{
public:
    Matcher(const Both<FeatureSet>& features, Learner learn)
        : features_(features), learn_(learn), blind_(features)
    {
    }

    //! Finds the sheets, at the default settings.
    void explore()
    {
        blind_.search(0, evenSample(everyFeature(), FIRST_QUERIES), DEPTH_QUICK);
        relearn();
        for (int round = 0; round < MAX_ROUNDS; ++round)
        {
            Queries queries = listUnexplained(DEPTH_QUICK);
            addUnconfirmed(queries[0]);
            if (!widen(queries, DEPTH_QUICK,
                       round * MIN_GROWTH * static_cast<double>(evidence_.size())))
                break;
        }
        // Image 2 is searched once there is a sheet, which may take the first of these rounds.
        for (int round = 0; round < 2; ++round)
        {
            const Queries queries = listUnexplained(DEPTH_FULL);
            if (!deservesFullSearch(queries) || !widen(queries, DEPTH_FULL, 0))
                break;
        }
    }

    Model finish(const Settings& settings, std::vector<DMatch>& matches)
    {
        if (settings.method == METHOD_RIGID && model_.sheets > 0)
        {
            // The lone matches that fix a pose may be anywhere.
            blind_.search(0, everyFeature(), DEPTH_QUICK);
            evidence_ = listEvidence();
        }
        // The paper's method has no test for unrelated images, and tolerates too much to guide.
        Settings guiding = settings;
        if (settings.method == METHOD_GLOBAL)
            guiding.method = METHOD_SHEETS;
        if (guiding.method != METHOD_SHEETS || guiding.threshold > 0 || guiding.maxSheets > 0)
            follow(learnFrom(evidence_, guiding), settings.threshold);

        std::vector<Link> links = chooseLinks(features_, model_, pairing_);
        if (settings.method == METHOD_GLOBAL)
        {
            model_ = learnFrom(links, settings);
            links = keptOf(links);
        }
        else if (model_.geometry.binding)
            keepNearEpipolarLines(links);
        else
            for (const Link& link : links)
                model_.threshold = std::max(model_.threshold, link.residual * (1 + 1e-6));
        makeInput(links);
        matches = matchesOf(links);
        return std::move(model_);
    }

private:
    using Queries = Both<std::vector<int>>;

    std::vector<int> everyFeature() const
    {
        std::vector<int> all(features_[0].size());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    std::vector<DMatch> matchesOf(const std::vector<Link>& links) const
    {
        std::vector<DMatch> matches;
        matches.reserve(links.size());
        for (const Link& link : links)
            matches.emplace_back(features_[0].row(link.feature[0]),
                                 features_[1].row(link.feature[1]), 0,
                                 features_[0].distanceOf(link.cost));
        return matches;
    }

    Model learnFrom(const std::vector<Link>& links, const Settings& settings) const
    {
        const std::vector<DMatch> list = matchesOf(links);
        return learn_(makeMatches(KeypointList(features_[0].keypoints()),
                                  KeypointList(features_[1].keypoints()), list),
                      settings);
    }

    //! Each blind match once. After a full search all count, as they would for filterMatches().
    std::vector<Link> listEvidence() const
    {
        std::vector<Link> evidence;
        for (int i = 0; i < features_[0].size(); ++i)
        {
            const Partner nearest = blind_.nearest(0, i);
            if (nearest.exists() &&
                (blind_.depth(0, i) == DEPTH_FULL ||
                 blind_.rarity(i, nearest.feature(), nearest.cost()) > MIN_RARITY))
                evidence.push_back({{{i, nearest.feature()}}, nearest.cost(), 0, 0});
        }
        for (int j = 0; j < features_[1].size(); ++j)
        {
            const Partner nearest = blind_.nearest(1, j);
            if (nearest.exists() && blind_.nearest(0, nearest.feature()).feature() != j &&
                blind_.rarity(nearest.feature(), j, nearest.cost()) > MIN_RARITY)
                evidence.push_back({{{nearest.feature(), j}}, nearest.cost(), 0, 0});
        }
        return evidence;
    }

    //! The matches that the model kept, and those whose features have no better use. Repeated
    //! patterns make the rest look promising, and they would tire the search for small sheets.
    std::vector<Link> withoutRepeats(const std::vector<Link>& links, const Model& model) const
    {
        std::vector<uchar> kept(links.size());
        for (const int row : model.keptRow)
            kept[row] = 1;
        std::vector<Link> rest;
        for (size_t k = 0; k < links.size(); ++k)
        {
            const Link& link = links[k];
            const auto isBest = [&](int image) {
                return link.cost <= std::min(blind_.leastCost(image, link.feature[image]),
                                             pairing_.partners[image][link.feature[image]].cost());
            };
            if (kept[k] || (isBest(0) && isBest(1)))
                rest.push_back(link);
        }
        return rest;
    }

    void relearn()
    {
        std::vector<Link> evidence = listEvidence();
        Model model = learnFrom(evidence, Settings());
        if (model_.sheets > 0)
        {
            evidence = withoutRepeats(evidence, model);
            model = learnFrom(evidence, Settings());
        }
        if (strengthOf(model) < MIN_STRENGTH * strengthOf(model_))
            return;
        evidence_.swap(evidence);
        follow(std::move(model), 0);
    }

    //! The model must have been learnt from evidence_.
    void follow(Model model, double threshold)
    {
        model_ = std::move(model);
        pairing_ = pairFeatures(features_, blind_, model_, evidence_,
                                model_.geometry.binding ? 0 : threshold);
    }

    //! What has no match and has not been sought to that depth: any feature of image 1, and the
    //! regions of image 2, since a second copy of an object is unexplained only there.
    Queries listUnexplained(Depth depth) const
    {
        Queries queries;
        for (int image = 0; image < (model_.sheets > 0 ? 2 : 1); ++image)
        {
            const int size = features_[image].size(), gap = image == 0 ? 1 : MIN_GAP;
            for (int start = 0, end = 0; start < size; start = ++end)
            {
                while (end < size && !pairing_.partners[image][end].exists())
                    ++end;
                for (int i = start; i < end && end - start >= gap; ++i)
                    if (blind_.depth(image, i) < depth)
                        queries[image].push_back(i);
            }
        }
        return queries;
    }

    //! Guided matches are where a blind search is likeliest to find a piece more evidence.
    void addUnconfirmed(std::vector<int>& queries) const
    {
        for (size_t piece = 0; piece < pairing_.byPiece.size(); ++piece)
        {
            std::vector<int> guided;
            for (const Link& link : pairing_.byPiece[piece])
                if (blind_.depth(0, link.feature[0]) == DEPTH_NONE)
                    guided.push_back(link.feature[0]);
            guided = evenSample(guided, ENOUGH_EVIDENCE - pairing_.blindCount[piece]);
            queries.insert(queries.end(), guided.begin(), guided.end());
        }
    }

    bool deservesFullSearch(const Queries& queries) const
    {
        const std::vector<Partner>& partners = pairing_.partners[0];
        const auto exists = [](const Partner& partner) { return partner.exists(); };
        double share = 0;
        for (int image = 0; image < 2; ++image)
            share += static_cast<double>(queries[image].size()) / features_[image].size();
        return share < FULL_SEARCH_SHARE ||
               std::count_if(partners.begin(), partners.end(), exists) < FEW_MATCHES;
    }

    //! Searches and learns again, if there are more queries than `least`.
    bool widen(const Queries& queries, Depth depth, double least)
    {
        if (static_cast<double>(queries[0].size() + queries[1].size()) <= least)
            return false;
        for (int image = 0; image < 2; ++image)
            blind_.search(image, queries[image], depth);
        relearn();
        return true;
    }

    std::vector<Link> keptOf(const std::vector<Link>& links) const
    {
        std::vector<Link> kept;
        for (const int row : model_.keptRow)
        {
            kept.push_back(links[row]);
            kept.back().piece = 0;
        }
        return kept;
    }

    Pairs pairsOf(const std::vector<Link>& links) const
    {
        Pairs pairs;
        pairs.resize(static_cast<int>(links.size()));
        for (int k = 0; k < pairs.size(); ++k)
        {
            const Point2f p = model_.frame1.toWorking(features_[0].point(links[k].feature[0]));
            const Point2f q = model_.frame2.toWorking(features_[1].point(links[k].feature[1]));
            pairs.set(k, p.x, p.y, q.x, q.y);
        }
        return pairs;
    }

    void keepNearEpipolarLines(std::vector<Link>& links) const
    {
        std::vector<float> errors(links.size());
        measureResiduals(pairsOf(links).span(), model_.geometry, model_.frame1, model_.frame2,
                         errors.data());
        size_t count = 0;
        for (size_t k = 0; k < links.size(); ++k)
            if (errors[k] <= model_.threshold)
                links[count++] = links[k];
        links.resize(count);
    }

    //! Makes these matches the model's input, all kept.
    void makeInput(const std::vector<Link>& links)
    {
        model_.inputSize = static_cast<int>(links.size());
        model_.kept = pairsOf(links);
        model_.keptRow.resize(links.size());
        std::iota(model_.keptRow.begin(), model_.keptRow.end(), 0);
        model_.keptPiece.clear();
        for (const Link& link : links)
            model_.keptPiece.push_back(link.piece);
        std::vector<Piece> pieces;
        pieces.swap(model_.pieces);
        keepUsedPieces(pieces, model_);
    }

    const Both<FeatureSet>& features_;
    Learner learn_;
    BlindSearch blind_;
    std::vector<Link> evidence_; //!< the input of model_
    Model model_;
    Pairing pairing_;
};

} // namespace

Model matchFeatures(const std::vector<KeyPoint>& keypoints1, InputArray descriptors1,
                    const std::vector<KeyPoint>& keypoints2, InputArray descriptors2,
                    const Settings& settings, Learner learn, std::vector<DMatch>& matches)
{
    const Both<FeatureSet> features = {
        {FeatureSet(keypoints1, descriptors1, 1), FeatureSet(keypoints2, descriptors2, 2)}};
    features[0].checkComparable(features[1]);
    if (std::min(features[0].size(), features[1].size()) < MIN_MATCHES)
    {
        matches.clear();
        return Model();
    }
    Matcher matcher(features, learn);
    matcher.explore();
    return matcher.finish(settings, matches);
}

} // namespace svmcv
} // namespace cv
