// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"

namespace svmcv_test {
namespace {

Figures scorePlane(const PhotoCase& input, const Answer& answer)
{
    const double error = planeErrorOf(input.pair, answer.H, input.matched.features1.imageSize,
                                      input.matched.features2.imageSize);
    return {{"error", error},
            {"blunders", !answer.H.empty() && error > PLANE_BLUNDER},
            {"no matrix", answer.H.empty()}};
}

void run(Bench& bench)
{
    Contest contest;
    contest.name = "planes";
    contest.title = "Homographies";
    contest.pairs = planePairs(bench.photos.folder);
    contest.detectors = {"sift", "orb"};
    contest.poolsDetectors = true;
    contest.methods = {"filter-h", "match-h", "match-h+align", "points-h", "magsac-h", "ransac-h"};
    contest.score = scorePlane;
    contest.columns = aucColumns(PLANE_AUC_LIMIT);
    contest.columns.insert(contest.columns.end(),
                           {sumColumn("blunders"), sumColumn("no matrix"), meanColumn("ms", -1)});
    contest.loss = "error";
    contest.lossCap = PLANE_BLUNDER;
    contest.draw = [](const Measurement& one) {
        return drawKeptMatches(one, trueTransferErrors(one.pair, one.kept));
    };
    holdContest(bench, contest);

    contest.name = "planes-time";
    contest.title = "The time that a matrix adds to the default method";
    contest.methods = {"filter-sheets", "filter-h", "filter-affine", "filter-similarity"};
    contest.columns = {meanColumn("ms", -1),
                       timeShareColumn("of filter-sheets", {"filter-sheets"})};
    contest.loss.clear();
    // Runs this short take turns badly: the first pays for cold caches.
    Bench warm = bench;
    warm.repeats = std::max(bench.repeats, 3);
    if (bench.photos.methods.empty())
        holdContest(warm, contest);
}

const bool registered = addPhotoSection("planes", "Homographies beside findHomography's", run);

} // namespace
} // namespace svmcv_test
