// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"

// The default method's mask on the pairs of pose/. A wrong match that happens to lie on its
// epipolar line counts as right, so 100 is far out of reach: the figures serve to compare.

namespace svmcv_test {
namespace {

Figures scoreMask(const PhotoCase& input, const Answer& answer)
{
    const auto countWithin = [&](const PointMatches& matches, double limit) {
        const std::vector<double> errors = trueSampsonErrors(input.pair, matches);
        return static_cast<double>(std::count_if(errors.begin(), errors.end(),
                                                 [&](double error) { return error <= limit; }));
    };
    const double right = countWithin(input.matched.pointsOf(input.matched.nearest), RIGHT_PIXELS),
                 keptRight = countWithin(answer.kept, RIGHT_PIXELS),
                 keptWrong = static_cast<double>(answer.kept.points1.size()) -
                             countWithin(answer.kept, WRONG_PIXELS);
    return {{"F1", 100 * share(2 * keptRight, right + keptRight + keptWrong)},
            {"right", keptRight},
            {"wrong", keptWrong}};
}

void run(Bench& bench)
{
    Contest contest;
    contest.name = "mask";
    contest.title = "The mask, by the true epipolar geometry";
    contest.pairs = posePairs(bench.photos.folder);
    contest.detectors = {"sift", "orb", "aliked"};
    contest.methods = {"filter-sheets"};
    contest.score = scoreMask;
    const auto aside = [](const Selection& row) { return row.setAside().mean("F1"); };
    contest.columns = {meanColumn("F1", 1),
                       {"F1, set aside", 1, aside},
                       meanColumn("right", 0),
                       meanColumn("wrong", 1),
                       meanColumn("ms", -1)};
    holdContest(bench, contest);
}

const bool registered = addPhotoSection("mask", "The default method's mask on pose/", run);

} // namespace
} // namespace svmcv_test
