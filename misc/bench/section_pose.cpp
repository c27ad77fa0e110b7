// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/pose.hpp"

// The sections on the calibrated pairs of pose/.

namespace svmcv_test {
namespace {

const double POSE_AUC_LIMIT = 10; // degrees

//! A full image has about as many features as the detectors' limit of 4,000.
const int FULL_IMAGE = 3600;

const Row MATCH_COLUMNS = {"right", format("over %g px, %%", RIGHT_PIXELS),
                           format("over %g px, %%", WRONG_PIXELS)};

//! Of the method's own pose, or else of recoverPose() on its matrix and inliers. NaN without one.
double foundPoseError(const Case& input, const Result& result)
{
    Mat R = result.views ? result.views->getRotation() : Mat();
    Mat t = result.views ? result.views->getTranslation() : Mat();
    const Mat E =
        result.F.size() == Size(3, 3) ? Mat(input.K2.t() * result.F * input.K1) : result.E;
    if (R.empty() && E.size() == Size(3, 3) && result.inliers.count() > 0)
        recoverPose(E, normalised(result.inliers.points1, input.K1),
                    normalised(result.inliers.points2, input.K2), Matx33d::eye(), R, t);
    return R.empty() || t.empty() ? NAN : poseError(input, R, t);
}

double countWithin(double pixels, const Case& input, const Scene& matches)
{
    const std::vector<double> errors = trueErrors(input, matches);
    return std::count_if(errors.begin(), errors.end(), [=](double e) { return e <= pixels; });
}

Row scoreMatches(const Case& input, const Result& result)
{
    const double kept = result.inliers.count();
    const double right = countWithin(RIGHT_PIXELS, input, result.inliers);
    const double wrong = kept - countWithin(WRONG_PIXELS, input, result.inliers);
    return {average(right, 0), onlyIf(kept > 0, ratio(100 * (kept - right), kept, 1)),
            onlyIf(kept > 0, ratio(100 * wrong, kept, 2))};
}

void measurePose(const Bench& bench)
{
    Comparison poses("pose", "Camera pose",
                     {"filter-e", "match-e", "match-e+align", "points-e", "magsac-e", "filter-f",
                      "match-f", "magsac-f", "images-e"});
    poses.columns = joined({"AUC", "set aside", "blunders", "no pose"}, MATCH_COLUMNS);
    poses.score = [](const Case& input, const Result& result) {
        const double error = foundPoseError(input, result);
        return joined(scoreError(input, !std::isnan(error), error, POSE_AUC_LIMIT),
                      scoreMatches(input, result));
    };
    poses.referenceColumn = "of magsac-e";
    poses.references = {"magsac-e"};
    poses.loss = [](const Case& input, const Result& result) {
        return std::fmin(foundPoseError(input, result), FAILED_POSE);
    };
    poses.lossCap = POSE_AUC_LIMIT;
    poses.run(bench, photoPairs(bench.folder, "pose"));
}

// A wrong match that happens to lie on its epipolar line counts as right, so an F1 of 100 is far
// out of reach: the figures serve to compare.
void measureMask(const Bench& bench)
{
    Comparison masks("mask", "The mask, by the true epipolar geometry", {"filter-sheets"});
    masks.columns = {"F1", "F1, set aside", "right", "wrong"};
    masks.score = [](const Case& input, const Result& result) -> Row {
        const double all = countWithin(RIGHT_PIXELS, input, sceneOf(input.features, input.nearest));
        const Scene& kept = result.inliers;
        const double right = countWithin(RIGHT_PIXELS, input, kept);
        const double wrong = kept.count() - countWithin(WRONG_PIXELS, input, kept);
        const Cell f1 = percent(share(2 * right, all + right + wrong));
        return {f1, onlyIf(isSetAside(input.family), f1), average(right, 0), average(wrong, 1)};
    };
    masks.run(bench, photoPairs(bench.folder, "pose"));
}

//! Adds the peers to the methods, and the column that compares times with theirs.
void addSearchPeers(Comparison& comparison, bool exactOnly)
{
    for (const SearchPeer& peer : searchPeers())
    {
        if (peer.exact)
            comparison.references.push_back(peer.name);
        if (peer.exact || !exactOnly)
            comparison.methods.push_back(peer.name);
    }
    comparison.referenceColumn = "of the fastest exact search";
    comparison.title += " (" + describeSearchKernels() + ")";
}

void measureSearch(const Bench& bench)
{
    Comparison searches(
        "search", "From descriptors to matches",
        {"match-sheets", "index-sheets", "filter-sheets", "match-e", "index-e", "filter-e"});
    searches.columns = MATCH_COLUMNS;
    searches.score = scoreMatches;
    addSearchPeers(searches, false);
    searches.run(bench, photoPairs(bench.folder, "pose"));
}

//! Two images of different scenes for each two scenes, twice. They have no truth.
std::vector<Case> unrelatedPairs(const std::string& folder)
{
    std::map<std::string, Case> firsts;
    for (const Case& pair : photoPairs(folder, "pose"))
        firsts.emplace(pair.family, pair);
    std::vector<Case> pairs;
    for (const auto& one : firsts)
        for (const auto& other : firsts)
        {
            Case pair = one.second;
            pair.name = "with-" + other.first;
            pair.path2 = other.second.path2;
            pair.K2 = other.second.K2;
            pair.R = pair.t = Mat();
            if (one.first != other.first)
                pairs.push_back(pair);
        }
    return pairs;
}

void measureUnrelated(const Bench& bench)
{
    Comparison all("unrelated", "Photographs of different scenes",
                   {"match-sheets", "match-e", "filter-sheets", "filter-e", "filter-f", "filter-h",
                    "filter-affine", "filter-similarity", "points-e", "points-h", "magsac-e",
                    "magsac-h"});
    all.columns = {"with matches", "kept"};
    all.score = [](const Case&, const Result& result) {
        return Row{total(result.inliers.count() > 0), average(result.inliers.count(), 1)};
    };
    all.lossName = "kept";
    all.loss = [](const Case&, const Result& result) { return result.inliers.count(); };
    all.run(bench, unrelatedPairs(bench.folder));

    Comparison full("unrelated-time", "Those of them with about 4,000 features in both images",
                    {"match-sheets", "index-sheets", "match-e", "index-e"});
    full.minFeatures = FULL_IMAGE;
    addSearchPeers(full, true);
    full.run(bench, unrelatedPairs(bench.folder));
}

const bool registered =
    addSection("pose", "The camera's motion, with cameras and without", {measurePose},
               PHOTOGRAPHS) &&
    addSection("mask", "The default method's mask on pose/", {measureMask}, PHOTOGRAPHS) &&
    addSection("search", "match() beside the fastest exact search", {measureSearch}, PHOTOGRAPHS) &&
    addSection("unrelated", "Pairs that must give nothing, soon", {measureUnrelated}, PHOTOGRAPHS);

} // namespace
} // namespace svmcv_test
