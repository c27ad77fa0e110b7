// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/map_scenes.hpp"
#include "../../test/support/pose.hpp"
#include "../../test/support/rigid_scenes.hpp"

// METHOD_RIGID and the three matrix methods, beside OpenCV's estimators.

namespace svmcv_test {
namespace {

void measureRigidScenes(const Bench& bench)
{
    Table calibrated(
        "rigid-cameras",
        "METHOD_RIGID with cameras on generated scenes. OpenCV gets the right matches alone",
        {"scenes", "right geometry, %", "pose AUC", "points: right geometry, %", "pose AUC",
         "OpenCV's pose AUC", "F1"});
    Table uncalibrated("rigid-matrices", "METHOD_RIGID without cameras on generated scenes",
                       {"scenes", "a matrix, %", "pose AUC", "F1", "points: a matrix, %",
                        "pose AUC", "F1", "MAGSAC's pose AUC"});
    for (const RigidKind& kind : rigidKinds())
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Case input = kind.make(seed);
            const bool general = kind.geometry == svmcv::GEOMETRY_GENERAL;
            const auto f1 = [&](const Result& r) { return percent(scoreOf(input, r.labels).f1()); };
            const Result poses[] = {runMethod("filter-e", input), runMethod("points-e", input)};
            Row row = {kind.name};
            for (const Result& result : poses)
                row = joined(row, {percent(result.views->getGeometry() == kind.geometry),
                                   percent(poseScore(poseError(input, *result.views)))});
            calibrated.add(
                joined(row, {percent(poseScore(openCvPoseError(input, general))), f1(poses[0])}));

            row = {kind.name};
            for (const Result& result :
                 {runMethod("filter-f", input), runMethod("points-f", input)})
            {
                const double error = general ? poseError(input, result.F, result.labels) : HUGE_VAL;
                row = joined(row,
                             {percent(!result.F.empty()), percent(poseScore(error)), f1(result)});
            }
            uncalibrated.add(
                joined(row, {percent(general ? poseScore(magsacPoseError(input)) : 0)}));
        }
    bench.report(calibrated);
    bench.report(uncalibrated);
}

void measureRigidCases(const Bench& bench)
{
    Table table("rigid-cases", "METHOD_RIGID without cameras, by family",
                {"family", "cases", "general", "planar", "F1", "default's F1", "pose AUC"});
    for (const Scene& scene : bench.cases())
    {
        const Result rigid = runMethod("rigid", scene), sheets = runMethod("sheets", scene);
        const int geometry = rigid.views->getGeometry();
        table.add({scene.family, total(1), total(geometry == svmcv::GEOMETRY_GENERAL),
                   total(geometry == svmcv::GEOMETRY_PLANAR),
                   percent(scoreOf(scene, rigid.labels).f1()),
                   percent(scoreOf(scene, sheets.labels).f1()),
                   scene.R.empty() ? Cell()
                                   : percent(poseScore(poseError(scene, rigid.F, rigid.labels)))});
    }
    bench.report(table);
}

void timeRigid(const Bench& bench)
{
    Table table("rigid-times", "Milliseconds on the courtyard, half wrong",
                {"matches", "with cameras", "without", "the default method"});
    for (const int count : {100, 4000, 100000, 1000000})
    {
        const std::vector<Result> results = bench.run({"points-e", "points-f", "points-sheets"},
                                                      courtyardScene(0, count / 2, count / 2));
        table.add({count, results[0].ms, results[1].ms, results[2].ms});
    }
    bench.report(table);
}

void measureMatrices(const Bench& bench)
{
    Table table("maps",
                "Mean error in px, at most 10, of the matrix methods and of OpenCV's counterparts",
                {"matches", "wrong, %", "homography", "findHomography", "affine",
                 "estimateAffine2D", "similarity", "estimateAffinePartial2D"});
    const int fewestRight = 4;
    for (const int count : {4, 6, 10, 20, 50, 200, 2000, 100000})
        for (const int wrong : {0, 50, 90})
        {
            const int seeds = count * (100 - wrong) / 100 < fewestRight ? 0
                              : count > 2000                            ? 3
                                                                        : SEEDS;
            for (int seed = 0; seed < seeds; ++seed)
            {
                Row row = {count, wrong};
                for (const int method : MATRIX_METHODS)
                {
                    const Scene scene = mapScene(method, seed, count, 1 - wrong / 100.);
                    const auto views =
                        svmcv::findCorrespondenceViews(scene.points1, scene.points2, method);
                    for (const Mat& matrix : {views->getHomography(), openCvMap(method, scene)})
                        row.push_back(average(mapError(matrix, scene.H, scene.size1), 3));
                }
                table.add(row);
            }
        }
    bench.report(table);
}

//! How far svmcv's similarity and OpenCV's move the corners of an image.
Row cornerMoves(Row row, const Scene& scene, Size size)
{
    for (const Mat& matrix :
         {runMethod("filter-similarity", scene).H, openCvMap(svmcv::METHOD_SIMILARITY, scene)})
    {
        double move = 0;
        for (const Point2d& corner : cornersOf(frameOf(size)))
            move = std::max(move,
                            matrix.empty() ? FAILED_MAP : norm(project(matrix, corner) - corner));
        row = joined(row, {average(move, 3), maximum(move, 3)});
    }
    return row;
}

void measureStillCamera(const Bench& bench)
{
    Table table("still",
                "How far the still camera of vtest.avi is moved between frames, in px at a corner",
                {"from", "frames", "METHOD_SIMILARITY: mean", "largest",
                 "estimateAffinePartial2D: mean", "largest"});
    SamplePair pair;
    forEachVideoFrame([&](int number, const Mat& frame) {
        pair = SamplePair("", pair.image2, frame);
        if (number == 0)
            return;
        const Features orb = pair.detect("orb", 1000);
        std::vector<DMatch> matches;
        BFMatcher(NORM_HAMMING).match(orb.descriptors1, orb.descriptors2, matches);
        table.add(cornerMoves({"tracks", total(1)}, pair.track(5), frame.size()));
        table.add(cornerMoves({"ORB", total(1)}, sceneOf(orb, matches), frame.size()));
    });
    bench.report(table);
}

const bool registered =
    addSection("rigid", "METHOD_RIGID's geometry and poses beside OpenCV's",
               {measureRigidScenes, measureRigidCases, timeRigid}) &&
    addSection("maps", "The three matrix methods beside OpenCV's estimators", {measureMatrices}) &&
    addSection("still", "METHOD_SIMILARITY on the video of a still camera", {measureStillCamera});

} // namespace
} // namespace svmcv_test
