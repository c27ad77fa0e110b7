// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"

#include "opencv2/imgproc.hpp"

namespace svmcv_test {
namespace {

//! Without an answer, image 2 stays where it is.
Mat mapOf(const Answer& answer, Size size)
{
    if (!answer.views)
        return mapOfHomography(answer.H.empty() ? Mat(Matx33d::eye()) : answer.H, size);
    Mat map;
    answer.views->buildMap(size, map);
    return map;
}

Figures scoreWarp(const PhotoCase& input, const Answer& answer)
{
    const WarpJudge judge(input.pair, input.matched);
    const WarpScore score = judge.score(mapOf(answer, judge.image1.size()));
    return {{"NCC", score.ncc},
            {"1 - NCC", 1 - score.ncc},
            {"tears", score.tears},
            {"folds", score.folds}};
}

//! Image 1 in magenta and the pulled image 2 in green: grey where they agree.
Mat drawOverlay(const Bench& bench, const Measurement& one)
{
    const PhotoCase input = {one.pair, one.detector, loadMatches(one.pair, one.detector)};
    const Mat image1 = readGrey(one.pair.path1);
    const Mat map = mapOf(runPhotoMethod(bench, one.method, input), image1.size());
    Mat pulled, overlay;
    remap(readGrey(one.pair.path2), pulled, map, noArray(), INTER_LINEAR);
    merge(std::vector<Mat>{image1, pulled, image1}, overlay);
    return overlay;
}

void run(Bench& bench)
{
    Contest contest;
    contest.name = "parallax";
    contest.title = "Warps for stitching";
    contest.pairs = parallaxPairs(bench.photos.folder);
    contest.detectors = {"sift"};
    contest.methods = {"match-sheets+align+seamless",  "match-sheets+seamless",
                       "filter-sheets+align+seamless", "filter-sheets+seamless",
                       "filter-sheets+refine",         "magsac-h4"};
    contest.score = scoreWarp;
    contest.columns = {
        meanColumn("NCC", 3),
        {"set aside", 3, [](const Selection& row) { return row.setAside().mean("NCC"); }},
        sumColumn("tears"),
        sumColumn("folds"),
        meanColumn("ms", -1)};
    contest.loss = "1 - NCC";
    contest.draw = [&](const Measurement& one) { return drawOverlay(bench, one); };
    holdContest(bench, contest);
}

const bool registered = addPhotoSection("parallax", "How well warps fit, and if they tear", run);

} // namespace
} // namespace svmcv_test
