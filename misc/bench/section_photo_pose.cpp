// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"
#include "search_peers.hpp"

// The sections on the calibrated pairs of pose/.

namespace svmcv_test {
namespace {

//! A full image has about as many features as the detectors' limit of 4,000.
const size_t FULL_IMAGE = 3600;

Figures countMatches(const PhotoCase& input, const Answer& answer)
{
    Figures figures = {{"right", 0}, {"wrong", 0}};
    for (const double error : trueSampsonErrors(input.pair, answer.kept))
    {
        figures["right"] += error <= RIGHT_PIXELS;
        figures["wrong"] += error > WRONG_PIXELS;
    }
    return figures;
}

Figures scorePose(const PhotoCase& input, const Answer& answer)
{
    const PoseEstimate pose = answer.poseFor(input.pair);
    Figures figures = countMatches(input, answer);
    figures["error"] = poseErrorOf(input.pair, pose);
    figures["blunders"] = pose.found() && figures["error"] > POSE_BLUNDER;
    figures["no pose"] = !pose.found();
    return figures;
}

void addMatchColumns(Contest& contest)
{
    const auto inexact = [](const Selection& row) {
        return 100 - 100 * row.sum("right") / row.sum("kept");
    };
    const auto wrong = [](const Selection& row) {
        return 100 * row.sum("wrong") / row.sum("kept");
    };
    contest.columns.insert(contest.columns.end(),
                           {meanColumn("right", 0),
                            {format("over %g px, %%", RIGHT_PIXELS), 1, inexact},
                            {format("over %g px, %%", WRONG_PIXELS), 2, wrong}});
}

//! Adds the peers to the methods, and the columns that compare times with theirs.
void addSearchPeers(Contest& contest, bool exactOnly)
{
    Names exact;
    for (const SearchPeer& peer : searchPeers())
    {
        if (peer.exact)
            exact.push_back(peer.name);
        if (peer.exact || !exactOnly)
            contest.methods.push_back(peer.name);
    }
    contest.columns.push_back(meanColumn("ms", -1));
    contest.columns.push_back(timeShareColumn("of the fastest exact search", exact));
    contest.title += " (" + describeSearchKernels() + ")";
}

Contest contestOf(const std::string& name, const std::string& title, const Names& methods)
{
    Contest contest;
    contest.name = name;
    contest.title = title;
    contest.detectors = {"sift", "orb", "aliked"};
    contest.methods = methods;
    contest.draw = [](const Measurement& one) {
        return drawKeptMatches(one, trueSampsonErrors(one.pair, one.kept));
    };
    return contest;
}

void runPose(Bench& bench)
{
    Contest contest = contestOf("pose", "Camera pose",
                                {"filter-e", "match-e", "match-e+align", "points-e", "magsac-e",
                                 "filter-f", "match-f", "magsac-f"});
    contest.pairs = posePairs(bench.photos.folder);
    contest.score = scorePose;
    contest.columns = aucColumns(POSE_AUC_LIMIT);
    contest.columns.insert(contest.columns.end(), {sumColumn("blunders"), sumColumn("no pose")});
    addMatchColumns(contest);
    contest.columns.insert(contest.columns.end(),
                           {meanColumn("ms", -1), timeShareColumn("of magsac-e", {"magsac-e"})});
    contest.loss = "error";
    contest.lossCap = POSE_AUC_LIMIT;
    holdContest(bench, contest);
}

void runSearch(Bench& bench)
{
    Contest contest = contestOf(
        "search", "From descriptors to matches",
        {"match-sheets", "index-sheets", "filter-sheets", "match-e", "index-e", "filter-e"});
    contest.pairs = posePairs(bench.photos.folder);
    contest.score = countMatches;
    addMatchColumns(contest);
    addSearchPeers(contest, false);
    holdContest(bench, contest);
}

void runUnrelated(Bench& bench)
{
    Contest contest = contestOf("unrelated", "Photographs of different scenes",
                                {"match-sheets", "match-e", "filter-sheets", "filter-e", "filter-f",
                                 "filter-h", "filter-affine", "filter-similarity", "points-e",
                                 "points-h", "magsac-e", "magsac-h"});
    contest.pairs = unrelatedPairs(bench.photos.folder);
    contest.score = [](const PhotoCase&, const Answer& answer) {
        return Figures{{"with matches", !answer.kept.points1.empty()}};
    };
    contest.columns = {sumColumn("with matches"), meanColumn("kept", 1), meanColumn("ms", -1)};
    contest.loss = "kept";
    contest.draw = [](const Measurement& one) {
        return drawKeptMatches(one, std::vector<double>(one.kept.points1.size(), HUGE_VAL));
    };
    holdContest(bench, contest);

    contest.name = "unrelated-time";
    contest.title = "Those of them with about 4,000 features in both images";
    contest.methods = {"match-sheets", "index-sheets", "match-e", "index-e"};
    contest.takes = [](const PhotoCase& input) {
        return std::min(input.matched.features1.keypoints.size(),
                        input.matched.features2.keypoints.size()) >= FULL_IMAGE;
    };
    contest.columns.clear();
    contest.loss.clear();
    addSearchPeers(contest, true);
    holdContest(bench, contest);
}

const bool registered =
    addPhotoSection("pose", "The camera's motion, with cameras and without", runPose) &&
    addPhotoSection("search", "match() beside the fastest exact searches", runSearch) &&
    addPhotoSection("unrelated", "Pairs that must give nothing, and soon", runUnrelated);

} // namespace
} // namespace svmcv_test
