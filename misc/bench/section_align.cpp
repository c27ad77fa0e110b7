// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/image_pairs.hpp"

#include "opencv2/video/tracking.hpp"

namespace svmcv_test {
namespace {

Row alignPair(const Bench& bench, const WarpedImages& pair, const std::string& detector)
{
    const auto filter = svmcv::CorrespondenceViewFilter::create();
    const auto views = pair.match(*filter, *createDetector(detector, 2000));
    const auto align = [&] { return filter->align(pair.image1, pair.image2, views); };
    const auto aligned = align();
    require(!aligned->empty(), "a photograph does not match its warped copy");

    // calcOpticalFlowPyrLK has its defaults, and starts at the answer, which is its best case.
    std::vector<Point2f> sources, starts;
    aligned->getPoints(sources, starts);
    const size_t count = sources.size();
    const auto track = [&] {
        std::vector<Point2f> targets = starts;
        std::vector<uchar> found;
        calcOpticalFlowPyrLK(pair.image1, pair.image2, sources, targets, found, noArray(),
                             Size(21, 21), 3, {TermCriteria::COUNT + TermCriteria::EPS, 30, 0.01},
                             OPTFLOW_USE_INITIAL_FLOW);
    };
    const std::vector<double> ms = bench.bestTimes({align, track});
    const double before = pair.rmsErrorOf(*views), after = pair.rmsErrorOf(*aligned);
    return joined({average(pair.errorsOf(*views).size()), average(count), average(before),
                   average(after), maximum(after)},
                  {ratio(1000 * ms[0], count), ratio(1000 * ms[1], count), ratio(ms[0], ms[1])});
}

void measureAlignment(const Bench& bench)
{
    const Names photos = {"graf1.png",  "building.jpg", "starry_night.jpg", "home.jpg",
                          "baboon.jpg", "leuvenA.jpg",  "aero1.jpg",        "fruits.jpg"};
    Table table("align",
                "align on warped sample photographs: rms errors in px, and microseconds a point",
                {"warp", "features", "matches", "points", "error before", "after",
                 "on the worst photograph", "align", "calcOpticalFlowPyrLK", "ratio"});
    for (const bool waves : {false, true})
        for (int seed = 1; seed <= static_cast<int>(photos.size()); ++seed)
        {
            const Mat photo = samplePhoto(photos[seed - 1]);
            RNG rng = seededRng(seed);
            const Point2d centre = centreOf(frameOf(photo.size()));
            const Warp warp =
                waves ? withWaves(rng, warpOf(similarity(centre, centre, 0.1, 0.95)), photo.size())
                      : warpOf(randomHomography(rng, frameOf(photo.size()), centre, 0.9, 0.2));
            const WarpedImages pair(photo, warp, photo.size(), seed);
            for (const char* detector : {"sift", "orb"})
                table.add(joined({waves ? "waves" : "homography", detector},
                                 alignPair(bench, pair, detector)));
        }
    bench.report(table);
}

const bool registered =
    addSection("align", "Sub-pixel accuracy, and time beside LK's", {measureAlignment});

} // namespace
} // namespace svmcv_test
