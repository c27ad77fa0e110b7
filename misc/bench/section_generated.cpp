// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../src/base/view.hpp"
#include "../../test/support/job_scenes.hpp"
#include "../../test/support/near_misses.hpp"
#include "../../test/support/registration.hpp"

// The filter on generated scenes, random sets and tracks, and what the regressions add there.

namespace svmcv_test {
namespace {

const int RANDOM_SETS = 1000;

//! The experiment of Li, Li and Xu has so many matches, and sets RANSAC to keep as many as they do.
const int PAPER_MATCHES = 399;

double f1Of(const std::string& method, const Case& input, double threshold = 0)
{
    return scoreOf(input, runMethod(method, input, threshold).labels).f1();
}

//! Samples of the F1 from points alone, of its worst, and of the time.
Row scoreAndTime(const Bench& bench, const Case& input)
{
    const Result result = bench.run({"sheets-points"}, input)[0];
    const double f1 = scoreOf(input, result.labels).f1();
    return {percent(f1), minimum(100 * f1, 1), average(result.ms)};
}

void measureStandard(const Bench& bench)
{
    const std::vector<std::pair<int, int>> countsAndRightPercents = {
        {12, 80},   {20, 80},   {50, 50},  {150, 20}, {2000, 90},
        {2000, 50}, {2000, 10}, {2000, 5}, {2000, 2}, {20000, 2}};
    Table table("generated", format("Generated scenes, from points alone, over %d seeds", SEEDS),
                {"matches", "right, %", "F1", "worst seed", "ms"});
    for (const auto& row : countsAndRightPercents)
        for (int seed = 0; seed < SEEDS; ++seed)
            table.add(
                joined({row.first, row.second},
                       scoreAndTime(bench, standardScene(seed, row.first, row.second / 100.))));
    bench.report(table);
}

void measureMovers(const Bench& bench)
{
    Table table("movers", "Objects that each move their own way, among 30% of wrong matches",
                {"objects", "matches each", "sheets", "F1", "ms"});
    for (const int each : {10, 30})
        for (const int objects : {30, 300, 1000, 3000})
        {
            const Scene scene = moversScene(objects, objects, each, 0.3);
            const Result result = bench.run({"sheets-points"}, scene)[0];
            table.add({objects, each, result.views->getNumSheets(),
                       percent(scoreOf(scene, result.labels).f1()), result.ms});
        }
    bench.report(table);
}

Cell falsePositive(const std::string& method, const Scene& scene)
{
    return total(countKept(runMethod(method, scene).labels) > 0);
}

void measureRandom(const Bench& bench)
{
    Table table(
        "random",
        format("Of %d random sets of 10 to 3,000 matches, those with any kept", RANDOM_SETS),
        {"method", "even", "clumped"});
    for (const char* method : {"sheets", "sheets-points"})
        for (int seed = 0; seed < RANDOM_SETS; ++seed)
            table.add({method, falsePositive(method, randomSet(seed, false)),
                       falsePositive(method, randomSet(seed, true))});
    bench.report(table);
}

void measureChance(const Bench& bench)
{
    Table table("chance", "Of 1,000 random sets of 20 to 3,000 matches, those with any match kept",
                {"method", "even", "in clumps"});
    for (int seed = 0; seed < 2 * RANDOM_SETS; ++seed)
    {
        const bool clumped = seed % 2 != 0;
        const int count = cvRound(20 * std::pow(150, seededRng(~seed).uniform(0., 1.)));
        Scene scene = randomSet(seed, clumped, count);
        scene.K1 = scene.K2 = Mat(Matx33d(1000, 0, 500, 0, 1000, 375, 0, 0, 1));
        for (const std::string model :
             {"sheets", "rigid", "e", "homography", "affine", "similarity"})
        {
            const Cell kept = falsePositive((seed % 4 < 2 ? "points-" : "filter-") + model, scene);
            table.add({model == "e" ? "rigid with cameras" : model, onlyIf(!clumped, kept),
                       onlyIf(clumped, kept)});
        }
    }
    bench.report(table);
}

void measureThresholds(const Bench& bench)
{
    const std::vector<double> thresholds = {0, 0.5, 0.75, 1,  1.5, 2,  3,  4,
                                            6, 8,   12,   16, 24,  32, 48, 64}; // px
    Table table("threshold", "F1 with the automatic threshold and with the best fixed one",
                {"scenes", "automatic", "best fixed", "at, px"});
    const auto addRow = [&](const std::string& name, const std::function<Scene(int)>& make) {
        std::vector<double> f1(thresholds.size(), 0);
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Case input = make(seed);
            for (size_t i = 0; i < f1.size(); ++i)
                f1[i] += f1Of("sheets-points", input, thresholds[i]) / SEEDS;
        }
        const size_t best = std::max_element(f1.begin() + 1, f1.end()) - f1.begin();
        table.add({name, percent(f1[0], 2), percent(f1[best], 2), thresholds[best]});
    };
    addRow("0.2 px of noise", [](int seed) { return standardScene(seed, 1000, 0.5, 0.2); });
    addRow("0.2 px, wrong ones 3 to 15 px off", nearMissScene);
    addRow("1 px of noise", [](int seed) { return standardScene(seed, 1000, 0.5); });
    addRow("3 px of noise, 4,000 px images",
           [](int seed) { return standardScene(seed, 1000, 0.5, 3, Size(4000, 3000)); });
    bench.report(table);
}

//! Bisects for the threshold at which RANSAC keeps the nearest to so many matches.
double thresholdKeeping(int wanted, const Case& input)
{
    const int steps = 10;
    double low = 0.1, high = 100; // px
    std::map<int, double> firstByGap;
    for (int step = 0; step < steps && firstByGap.count(0) == 0; ++step)
    {
        const double threshold = std::sqrt(low * high);
        const int kept = countKept(runMethod("ransac-f", input, threshold).labels);
        (kept < wanted ? low : high) = threshold;
        firstByGap.emplace(std::abs(kept - wanted), threshold);
    }
    return firstByGap.begin()->second;
}

void addPaperCase(const Bench& bench, Table& table, const std::string& name, const Case& input)
{
    const double tuned = thresholdKeeping(countKept(runMethod("global", input).labels), input);
    std::vector<Result> results =
        bench.run({"global", "ransac-f", "sheets-points", "ransac-f"}, input, {0, tuned, 0, 0});
    results[1].method += ", keeping as many as global";
    for (const Result& result : results)
    {
        const Score score = scoreOf(input, result.labels);
        table.add({name, percent(1 - share(input.countRight(), input.count())).text(),
                   result.method, average(countKept(result.labels)), percent(score.recall()),
                   percent(score.wrongAmongKept(), 2), percent(score.f1()), average(result.ms)});
    }
}

void measurePaper(const Bench& bench)
{
    Table table("paper", format("The paper's experiment, on %d matches", PAPER_MATCHES),
                {"scenes", "wrong, %", "method", "kept", "right kept, %", "wrong among kept, %",
                 "F1", "ms"});
    const Scene real = graffitiPair().match("", "sift-nn");
    // The paper's table gives the first share, and its text the second.
    for (double wrongShare : {0.436, 0.796})
    {
        for (int seed = 0; seed < SEEDS; ++seed)
            addPaperCase(bench, table, "generated",
                         standardScene(seed, PAPER_MATCHES, 1 - wrongShare));
        // As many of the real pair's nearest neighbours as the paper had, with its share wrong.
        int wrong = cvRound(PAPER_MATCHES * wrongShare), right = PAPER_MATCHES - wrong;
        const auto isNeeded = [&](int i) {
            return real.labels[i] != UNDECIDED && (real.labels[i] == WRONG ? wrong : right)-- > 0;
        };
        addPaperCase(bench, table, "graf 1 to 3", selectedIf(real, isNeeded));
    }
    bench.report(table);
}

const Size FRAME(800, 600);
const int MARGIN = 30, GRID = 12;     // px
const double BEND = 20, RATE = 0.012; // px, and radians per px
const double GOOD = 1, DRIFTED = 3;   // px
const Names PHOTOS = {"building.jpg", "home.jpg", "messi5.jpg", "fruits.jpg", "leuvenA.jpg"};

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
        points2 = follow(tracker, image1, image2, points1);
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
                table.add(
                    joined({count, bend}, scoreAndTime(bench, nearMissWaves(seed, count, bend))));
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
                 [&] { back = follow(kind.first, tracks.image2, tracks.image1, tracks.points2); }});
            Labels returned;
            for (size_t i = 0; i < back.size(); ++i)
                returned.push_back(norm(back[i] - tracks.points1[i]) < GOOD);
            Row row = joined({kind.first, kind.second}, keptShares(tracks, labelsOf(*views)));
            row.push_back(ratio(ms[0], ms[1], 2));
            table.add(joined(row, keptShares(tracks, returned)));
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
        add(name, [&] { return ratio(100 * weight * f1Of(method, input), weight, 2); });
    };
    for (const Scene& scene : bench.cases())
        if (isScoredByF1(scene))
            addF1("F1 on matches of features", "sheets", scene, 1. / sizes[scene.family]);
    for (int seed = 0; seed < SEEDS / 2; ++seed)
    {
        const Tracks tracks(seed, "lk", GRID);
        const Scene waves = standardScene(seed, 2000, 0.5);
        addF1("F1 on near misses", "sheets-points", nearMissWaves(seed, 2000, 40), 1);
        const auto kept = [&] { return keptShares(tracks, labelsOf(*viewsOf(tracks))); };
        add("good tracks kept, %", [&] { return kept()[0]; });
        add("drifted tracks kept, %", [&] { return kept()[1]; });
        add("error of a refined warp, px", [&] {
            return average(Registration(*viewsOf(waves)->refine(), Overlap(waves)).error, 2);
        });
        addF1("F1 of the paper's method", "global", standardScene(seed, 399, 0.564), 1);
    }
    bench.report(table);
}

const bool registered =
    addSection("generated", "Few matches, few right, many objects, and random sets",
               {measureStandard, measureMovers, measureRandom}) &&
    addSection("chance", "How often each method finds something in random sets", {measureChance}) &&
    addSection("threshold", "The automatic threshold against fixed ones", {measureThresholds}) &&
    addSection("paper", "The paper's experiment, beside RANSAC", {measurePaper}) &&
    addSection("near-misses", "Near misses and drifting tracks on curved surfaces",
               {measureNearMisses, measureTracks}) &&
    addSection("regressions", "What is lost without cv::ml::SVM", {measureRegressions});

} // namespace
} // namespace svmcv_test
