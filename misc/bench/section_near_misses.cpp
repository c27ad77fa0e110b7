// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../src/base/view.hpp"
#include "../../test/support/near_misses.hpp"
#include "../../test/support/registration.hpp"

#include "opencv2/video.hpp"

// Curved surfaces whose wrong matches are near misses, and what the regressions add there.

namespace svmcv_test {
namespace {

const Size FRAME(800, 600);
const int MARGIN = 30, GRID = 12;     // px
const double BEND = 20, RATE = 0.012; // px, and radians per px
const double GOOD = 1, DRIFTED = 3;   // px
const Names PHOTOS = {"building.jpg", "home.jpg", "messi5.jpg", "fruits.jpg", "leuvenA.jpg"};

//! Follows points of the first image by "lk", "dis" (its medium preset), "dis-fast" or "farneback".
PointVector track(const std::string& tracker, const Mat& from, const Mat& to,
                  const PointVector& points)
{
    PointVector moved;
    Mat flow, status;
    if (tracker == "lk")
    {
        calcOpticalFlowPyrLK(from, to, points, moved, status, noArray(), Size(11, 11));
        return moved;
    }
    if (tracker == "farneback")
        calcOpticalFlowFarneback(from, to, flow, 0.5, 4, 15, 3, 5, 1.2, 0);
    else
        DISOpticalFlow::create(tracker == "dis" ? DISOpticalFlow::PRESET_MEDIUM
                                                : DISOpticalFlow::PRESET_FAST)
            ->calc(from, to, flow);
    const Mat2f field = flow;
    for (const Point2f& p : points)
        moved.push_back(p + Point2f(field(std::min(std::max(cvRound(p.y), 0), flow.rows - 1),
                                          std::min(std::max(cvRound(p.x), 0), flow.cols - 1))));
    return moved;
}

//! Tracks on a photograph that waves.
struct Tracks : Scene
{
    Tracks(int seed, const std::string& tracker, int step)
    {
        RNG rng = seededRng(seed);
        const Point2d phase = evenPoint(rng, Rect2d(0, 0, CV_2PI, CV_2PI));
        warp = [=](const Point2d& p) {
            return p +
                   BEND * Point2d(std::sin(RATE * p.y + phase.x), std::sin(RATE * p.x + phase.y));
        };
        const Mat photo = samplePhoto(PHOTOS[seed % PHOTOS.size()], FRAME);
        remap(photo, image1, mapOf(warp, FRAME), noArray(), INTER_CUBIC, BORDER_REFLECT);
        image1 = degraded(image1, rng, 0, 2);
        image2 = degraded(photo, rng, 0, 2);
        for (int y = MARGIN; y < FRAME.height - MARGIN; y += step)
            for (int x = MARGIN; x < FRAME.width - MARGIN; x += step)
                points1.push_back(Point(x, y));
        points2 = track(tracker, image1, image2, points1);
        for (size_t i = 0; i < points1.size(); ++i)
        {
            const double error = norm(Point2d(points2[i]) - warp(points1[i]));
            labels.push_back(error < GOOD ? RIGHT : error > DRIFTED ? WRONG : UNDECIDED);
        }
    }

    Mat image1, image2;
};

Row keptShares(const Scene& scene, const Labels& found)
{
    const Score score = scoreOf(scene, found);
    return {percent(score.recall()),
            onlyIf(score.wrong > 0, percent(share(score.keptWrong, score.wrong)))};
}

void measureNearMisses(const Bench& bench)
{
    Table table("near-misses", "Waves, half of whose matches are 4 to 20 px off",
                {"matches", "bend, px", "F1", "worst seed", "ms"});
    for (const int count : {500, 1500, 6000})
        for (const int bend : {15, 30, 50})
            for (int seed = 0; seed < SEEDS; ++seed)
            {
                const Case input = nearMissWaves(seed, count, bend);
                const Result result = bench.run({"sheets-points"}, input)[0];
                const double f1 = scoreOf(input, result.labels).f1();
                table.add({count, bend, percent(f1), minimum(100 * f1, 1), average(result.ms)});
            }
    bench.report(table);
}

void measureTracks(const Bench& bench)
{
    Table table("tracks",
                "Tracks on a photograph that waves, beside a forward-backward check at 1 px",
                {"tracker", "px apart", "good kept, %", "drifted kept, %", "of the tracker's time",
                 "check: good kept, %", "check: drifted kept, %"});
    for (const auto& kind : std::vector<std::pair<std::string, int>>{
             {"lk", GRID}, {"dis", GRID}, {"dis", 1}, {"dis-fast", GRID}, {"farneback", GRID}})
        for (int seed = 0; seed < SEEDS / 2; ++seed)
        {
            const Tracks tracks(seed, kind.first, kind.second);
            Views views;
            PointVector back;
            const std::vector<double> ms = bench.bestTimes(
                {[&] { views = viewsOf(tracks); },
                 [&] { back = track(kind.first, tracks.image2, tracks.image1, tracks.points2); }});
            Labels returned;
            for (size_t i = 0; i < back.size(); ++i)
                returned.push_back(norm(back[i] - tracks.points1[i]) < GOOD);
            table.add(joined(
                joined(joined({kind.first, kind.second}, keptShares(tracks, labelsOf(*views))),
                       {ratio(ms[0], ms[1], 2)}),
                keptShares(tracks, returned)));
        }
    bench.report(table);
}

void measureRegressions(const Bench& bench)
{
    Table table("regressions",
                "With the support vector regressions, and with the homographies alone",
                {"measure", "with", "without"});
    const auto add = [&](const std::string& name, const std::function<Cell()>& measure) {
        Row row = {name, measure()};
        svmcv::regressionsEnabled = false;
        row.push_back(measure());
        svmcv::regressionsEnabled = true;
        table.add(row);
    };
    std::map<std::string, int> sizes;
    for (const Scene& scene : bench.cases())
        ++sizes[scene.family];
    const auto addF1 = [&](const std::string& name, const std::string& method, const Case& input,
                           double weight) {
        add(name, [&] {
            return ratio(100 * weight * scoreOf(input, runMethod(method, input).labels).f1(),
                         weight, 2);
        });
    };
    for (const Scene& scene : bench.cases())
        if (isScoredByF1(scene))
            addF1("F1 on matches of features", "sheets", scene, 1. / sizes[scene.family]);
    for (int seed = 0; seed < SEEDS / 2; ++seed)
    {
        const Tracks tracks(seed, "lk", GRID);
        const Scene waves = standardScene(seed, 2000, 0.5);
        addF1("F1 on near misses", "sheets-points", nearMissWaves(seed, 2000, 40), 1);
        add("good tracks kept, %",
            [&] { return keptShares(tracks, labelsOf(*viewsOf(tracks)))[0]; });
        add("drifted tracks kept, %",
            [&] { return keptShares(tracks, labelsOf(*viewsOf(tracks)))[1]; });
        add("error of a refined warp, px", [&] {
            return average(Registration(*viewsOf(waves)->refine(), Overlap(waves)).error, 2);
        });
        addF1("F1 of the paper's method", "global", standardScene(seed, 399, 0.564), 1);
    }
    bench.report(table);
}

const bool registered =
    addSection("near-misses", "Near misses and drifting tracks on curved surfaces",
               {measureNearMisses, measureTracks}) &&
    addSection("regressions", "What is lost without cv::ml::SVM", {measureRegressions});

} // namespace
} // namespace svmcv_test
