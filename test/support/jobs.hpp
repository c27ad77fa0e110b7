// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_JOBS_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_JOBS_HPP

#include "job_scenes.hpp"
#include "modules.hpp"
#include "scores.hpp"

#include <map>

// The everyday jobs, and what counts as their right result on generated matches and photographs.

namespace svmcv_test {

using Measure = std::function<double(const Scene&, const Labels&)>;

//! A figure, and the range in which it is right.
struct Goal
{
    std::string figure;
    Measure measure;
    double least, most;

    bool isMetBy(double value) const { return value >= least && value <= most; }
};

inline Labels firstSheetOf(Labels found)
{
    std::replace_if(
        found.begin(), found.end(), [](int label) { return label > 1; }, 0);
    return found;
}

//! How far a homography fitted to sheet 1 is from the true one at the image's corners, in pixels.
inline double cornerErrorOfFirstSheet(const Scene& scene, const Labels& found)
{
    const Scene first = selectedIf(scene, [&](int i) { return found[i] == 1; });
    const Mat H = first.count() < 4 ? Mat() : findHomography(first.points1, first.points2);
    if (H.empty())
        return HUGE_VAL;
    double worst = 0;
    for (const Point2d& corner : cornersOf(frameOf(scene.size1)))
        worst = std::max(worst, norm(project(H, corner) - project(scene.H, corner)));
    return worst;
}

//! Counts the matches of sheet 1 that are at least a narrow window's width from the truth.
inline double windowsOffInFirstSheet(const Scene& scene, const Labels& found)
{
    const double window = 15; // px
    const Matx33d H = scene.H;
    int count = 0;
    for (int i = 0; i < scene.count(); ++i)
        count += found[i] == 1 &&
                 norm(project(H, scene.points1[i]) - Point2d(scene.points2[i])) > window;
    return count;
}

//! The goals of each family. The first is the job's own; the others stop a trivial answer.
inline std::map<std::string, std::vector<Goal>> jobGoals()
{
    const auto recall = [](double least) {
        return Goal{"recall",
                    [](const Scene& s, const Labels& f) { return scoreOf(s, f).recall(); }, least,
                    1};
    };
    const Measure precision = [](const Scene& s, const Labels& f) {
        return scoreOf(s, f).precision();
    };
    const Measure wrongKept = [](const Scene& s, const Labels& f) {
        const Score score = scoreOf(s, f);
        return share(score.keptWrong, score.wrong);
    };
    const Measure kept = [](const Scene&, const Labels& f) { return countKept(f); };
    const Measure sheets = [](const Scene&, const Labels& f) {
        return *std::max_element(f.begin(), f.end());
    };
    const Measure firstRecall = [](const Scene& s, const Labels& f) {
        return scoreOf(s, firstSheetOf(f)).recall();
    };
    const Goal clean{"precision", precision, 0.9, 1};
    const Goal apart{"least share in own sheet", leastShareInOwnSheet, 0.9, 1};
    return {{"job-small-object", {recall(0.95), clean}},
            {"job-clutter", {recall(0.9), clean}},
            {"job-copies", {apart, clean}},
            {"job-small-mover", {apart, clean}},
            {"job-many-movers", {recall(0.9), clean}},
            {"job-stabilise", {{"corner error, px", cornerErrorOfFirstSheet, 0, 0.2}}},
            {"job-precise", {{"share of wrong kept", wrongKept, 0, 0.02}, recall(0.9)}},
            {"job-scene-cut", {{"kept", kept, 0, 0}}},
            {"job-rough-stereo", {recall(0.95)}},
            {"job-facade",
             {{"a window off in sheet 1", windowsOffInFirstSheet, 0, 0},
              {"recall of sheet 1", firstRecall, 0.9, 1}}},
            {"job-one-surface", {{"sheets", sheets, 1, 1}, recall(0.97)}},
            {"job-two-layers", {apart, clean}},
            {"job-few-matches", {recall(1)}},
            {"job-dense", {recall(0.9)}}};
}

//! Names the goals that an answer misses, with their figures. Empty for the right result.
inline std::string missedGoals(const std::string& family, const Scene& scene, const Labels& found)
{
    const std::vector<Goal> goals = jobGoals().at(family);
    std::string missed;
    for (const Goal& goal : goals)
    {
        const double value = goal.measure(scene, found);
        if (!goal.isMetBy(value))
            missed += format("%s%s %.3g (right: %g to %g)", missed.empty() ? "" : "; ",
                             goal.figure.c_str(), value, goal.least, goal.most);
    }
    return missed;
}

struct Job
{
    std::string family; //!< A key of jobGoals().
    std::string name;
    int seeds; //!< How many make a quick check.
    std::function<Scene(int seed)> make;
};

inline std::vector<Job> generatedJobs()
{
    using std::placeholders::_1;
    const auto small = [](Direction way) {
        return std::bind(templateScene, _1, way, 1, 0.35, 0.5);
    };
    const auto copies = [](Direction way, int count) {
        return std::bind(templateScene, _1, way, count, 0.7, 1.);
    };
    const auto movers = [](int count) {
        return [count](int seed) { return moversScene(seed, count, 10, seed % 2 * 0.2); };
    };
    const Sampler window = evenIn(Rect2d(-15, -15, 30, 30));
    const Sampler disc = avoiding(window, [](const Point2d& step) { return norm(step) > 15; });
    const Sampler jitter = [](RNG& rng) { return gaussianStep(rng, 20); };
    const auto few = [](int count) {
        return [count](int seed) { return planarScene(seed, count, 1, 0.5); };
    };
    return {{"job-small-object", "small_object_from_template", 6, small(FROM_TEMPLATE)},
            {"job-small-object", "small_object_from_scene", 6, small(FROM_SCENE)},
            {"job-clutter", "object_in_clutter", 6, clutterScene},
            {"job-copies", "two_copies_from_template", 4, copies(FROM_TEMPLATE, 2)},
            {"job-copies", "two_copies_from_scene", 4, copies(FROM_SCENE, 2)},
            {"job-copies", "four_copies_from_template", 4, copies(FROM_TEMPLATE, 4)},
            {"job-copies", "four_copies_from_scene", 4, copies(FROM_SCENE, 4)},
            {"job-copies", "twelve_copies_from_scene", 2, shelfScene},
            {"job-small-mover", "mover_of_12", 6, std::bind(smallMoverScene, _1, 12)},
            {"job-small-mover", "mover_of_40", 6, std::bind(smallMoverScene, _1, 40)},
            {"job-small-mover", "mover_of_160", 6, std::bind(smallMoverScene, _1, 160)},
            {"job-many-movers", "30_movers", 4, movers(30)},
            {"job-many-movers", "100_movers", 4, movers(100)},
            {"job-stabilise", "walkers", 6, walkersScene},
            {"job-precise", "near_misses", 6, nearMissScene},
            {"job-scene-cut", "search_within_15_px", 6, std::bind(sceneCut, _1, disc)},
            {"job-scene-cut", "even_jitter_of_20_px", 6,
             std::bind(sceneCut, _1, evenIn(Rect2d(-20, -20, 40, 40)))},
            {"job-scene-cut", "gaussian_jitter_of_20_px", 6, std::bind(sceneCut, _1, jitter)},
            {"job-rough-stereo", "search_along_rows_is_kept", 4, roughStereoScene},
            {"job-facade", "facade", 6, facadeScene},
            {"job-one-surface", "pixel_grid", 2, pixelGridScene},
            {"job-one-surface", "large_similarity", 1, std::bind(similarityScene, _1, 100000)},
            {"job-two-layers", "text_over_wall", 16, overlayScene},
            {"job-few-matches", "8_matches", 20, few(8)},
            {"job-few-matches", "12_matches", 20, few(12)},
            {"job-dense", "dense_flow", 1, std::bind(denseFlowScene, _1, 57000)},
            {"job-dense", "one_clump", 1, std::bind(clumpScene, _1, 100000)}};
}

} // namespace svmcv_test

#endif
