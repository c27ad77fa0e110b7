// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../../test/support/image_pairs.hpp"
#include "bench.hpp"
#include "photos.hpp"

#include "opencv2/video/tracking.hpp"

namespace svmcv_test {
namespace {

const char* const PHOTOS[] = {"graf1.png",  "building.jpg", "starry_night.jpg", "home.jpg",
                              "baboon.jpg", "leuvenA.jpg",  "aero1.jpg",        "fruits.jpg"};

//! Sums over the photographs.
struct Totals
{
    double before = 0, after = 0, worst = 0;
    double matches = 0, points = 0, alignMs = 0, trackerMs = 0;
};

//! calcOpticalFlowPyrLK on its defaults follows as many points as `aligned` had for its input. It
//! starts at the answer, which is its best case.
std::function<void()> trackerOn(const WarpedImages& pair, const svmcv::CorrespondenceViews& aligned,
                                int count)
{
    std::vector<Point2d> points1, points2;
    aligned.getPoints(points1, points2);
    std::vector<Point2f> sources(count), starts(count);
    for (int i = 0; i < count; ++i)
    {
        sources[i] = points1.at(i % points1.size());
        starts[i] = points2.at(i % points2.size());
    }
    return [=]() {
        std::vector<Point2f> targets = starts;
        std::vector<uchar> found;
        calcOpticalFlowPyrLK(pair.image1, pair.image2, sources, targets, found, noArray(),
                             Size(21, 21), 3,
                             TermCriteria(TermCriteria::COUNT + TermCriteria::EPS, 30, 0.01),
                             OPTFLOW_USE_INITIAL_FLOW);
    };
}

void measure(const Bench& bench, const WarpedImages& pair, const std::string& detector,
             Totals& totals)
{
    const auto filter = svmcv::CorrespondenceViewFilter::create();
    const auto views = pair.match(*filter, *createDetector(detector, 2000));
    Ptr<svmcv::CorrespondenceViews> aligned;
    const auto align = [&]() { aligned = filter->align(pair.image1, pair.image2, views); };
    align();
    if (aligned->empty())
        throw std::runtime_error("a photograph does not match its warped copy");
    Mat labels;
    aligned->getLabels(labels);
    const std::vector<double> ms = bench.bestTimes({align, trackerOn(pair, *aligned, labels.rows)});

    totals.before += pair.rmsErrorOf(*views);
    totals.after += pair.rmsErrorOf(*aligned);
    totals.worst = std::max(totals.worst, pair.rmsErrorOf(*aligned));
    totals.matches += static_cast<double>(pair.errorsOf(*views).size());
    totals.points += labels.rows;
    totals.alignMs += ms[0];
    totals.trackerMs += ms[1];
}

Cells rowOf(const Bench& bench, bool waves, const std::string& detector)
{
    Totals totals;
    int count = 0;
    for (const char* name : PHOTOS)
    {
        const Mat photo = samplePhoto(name);
        const Rect2d frame = frameOf(photo.size());
        RNG rng = seededRng(++count);
        const Point2d centre = centreOf(frame);
        const Warp warp =
            waves ? withWaves(rng, warpOf(similarity(centre, centre, 0.1, 0.95)), photo.size())
                  : warpOf(randomHomography(rng, frame, centre, 0.9, 0.2));
        measure(bench, WarpedImages(photo, warp, photo.size(), count), detector, totals);
    }
    return {waves ? "waves" : "homography",
            detector,
            figure(totals.matches / count),
            figure(totals.points / count),
            figure(totals.before / count),
            figure(totals.after / count),
            figure(totals.worst),
            figure(1000 * totals.alignMs / totals.points),
            figure(1000 * totals.trackerMs / totals.points),
            figure(totals.alignMs / totals.trackerMs)};
}

void run(Bench& bench)
{
    Table table = {"align",
                   "align on warped sample photographs: rms errors in px, and microseconds a point",
                   {{"warp", "features", "matches", "points", "error before", "after",
                     "on the worst photograph", "align", "calcOpticalFlowPyrLK", "ratio"}}};
    for (const bool waves : {false, true})
        for (const char* detector : {"sift", "orb"})
            table.rows.push_back(rowOf(bench, waves, detector));
    bench.report(table);
}

const bool registered = addSection("align", "Sub-pixel accuracy, and time beside LK's", run);

} // namespace
} // namespace svmcv_test
