// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/generated.hpp"
#include "../../test/support/pose.hpp"
#include "../../test/support/rigid_scenes.hpp"

#include <map>

namespace svmcv_test {
namespace {

Outcome runRigid(const Scene& scene, Entry entry)
{
    return runFilter(scene, scene.hasKeypoints() ? entry : BY_POINTS,
                     svmcv::CorrespondenceViewFilter::create(svmcv::METHOD_RIGID));
}

//! The mean of each of a few figures over the seeds of a kind.
Cells meansOver(const RigidKind& kind,
                const std::function<std::vector<double>(const Scene&)>& measure)
{
    std::vector<double> sums;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const std::vector<double> values = measure(kind.make(seed));
        sums.resize(values.size());
        for (size_t k = 0; k < values.size(); ++k)
            sums[k] += values[k];
    }
    Cells row = {kind.name};
    for (const double sum : sums)
        row.push_back(percent(sum / SEEDS));
    return row;
}

Table tableWithCameras()
{
    Table table{
        "rigid-cameras",
        "METHOD_RIGID with cameras on generated scenes. OpenCV gets the right matches alone",
        {{"scenes", "right geometry, %", "pose AUC", "points: right geometry, %", "pose AUC",
          "OpenCV's pose AUC", "F1"}}};
    for (const RigidKind& kind : rigidKinds())
        table.rows.push_back(meansOver(kind, [&](const Scene& scene) {
            std::vector<double> values;
            const Outcome outcomes[] = {runWithCameras(scene), runWithCameras(scene, BY_POINTS)};
            for (const Outcome& outcome : outcomes)
                values.insert(values.end(), {double(outcome.views->getGeometry() == kind.geometry),
                                             poseScore(poseError(scene, *outcome.views))});
            values.push_back(
                poseScore(openCvPoseError(scene, kind.geometry == svmcv::GEOMETRY_GENERAL)));
            values.push_back(scoreOf(scene, outcomes[0].kept).f1());
            return values;
        }));
    return table;
}

Table tableWithoutCameras()
{
    Table table{"rigid-matrices",
                "METHOD_RIGID without cameras on generated scenes",
                {{"scenes", "a matrix, %", "pose AUC", "F1", "points: a matrix, %", "pose AUC",
                  "F1", "MAGSAC's pose AUC"}}};
    for (const RigidKind& kind : rigidKinds())
        table.rows.push_back(meansOver(kind, [&](const Scene& scene) {
            const bool general = kind.geometry == svmcv::GEOMETRY_GENERAL;
            std::vector<double> values;
            for (const Entry entry : {BY_MATCHES, BY_POINTS})
            {
                const Outcome outcome = runRigid(scene, entry);
                const Mat F = outcome.views->getFundamentalMat();
                values.insert(values.end(),
                              {double(!F.empty()),
                               general ? poseScore(poseError(scene, F, outcome.kept)) : 0,
                               scoreOf(scene, outcome.kept).f1()});
            }
            values.push_back(general ? poseScore(magsacPoseError(scene)) : 0);
            return values;
        }));
    return table;
}

Table tableOfCases(Bench& bench)
{
    Table table{"rigid-cases",
                "METHOD_RIGID without cameras, by family",
                {{"family", "cases", "general", "planar", "F1", "default's F1", "pose AUC"}}};
    std::map<std::string, std::vector<Scene>> families;
    for (const Scene& scene : bench.cases())
        families[scene.family].push_back(scene);
    for (const auto& family : families)
    {
        int kinds[4] = {};
        std::vector<double> rigid, usual, poses;
        for (const Scene& scene : family.second)
        {
            const Outcome outcome = runRigid(scene, BY_MATCHES);
            ++kinds[outcome.views->getGeometry()];
            rigid.push_back(scoreOf(scene, outcome.kept).f1());
            usual.push_back(
                scoreOf(scene,
                        svmcvContestant("sheets", svmcv::METHOD_SHEETS, true).labelsFor(scene))
                    .f1());
            if (!scene.R.empty())
                poses.push_back(
                    poseScore(poseError(scene, outcome.views->getFundamentalMat(), outcome.kept)));
        }
        table.rows.push_back({family.first, std::to_string(family.second.size()),
                              std::to_string(kinds[svmcv::GEOMETRY_GENERAL]),
                              std::to_string(kinds[svmcv::GEOMETRY_PLANAR]), percent(meanOf(rigid)),
                              percent(meanOf(usual)), poses.empty() ? "" : percent(meanOf(poses))});
    }
    return table;
}

Table tableOfTimes(const Bench& bench)
{
    Table table{"rigid-times",
                "Milliseconds on the courtyard, half wrong",
                {{"matches", "with cameras", "without", "the default method"}}};
    for (const int count : {100, 4000, 100000, 1000000})
    {
        const Scene scene = courtyardScene(0, count / 2, count / 2);
        Cells row = {std::to_string(count)};
        for (const double ms : bench.bestTimes(
                 {[&] {
                      svmcv::findRelativePose(scene.points1, scene.points2, scene.K1, noArray(),
                                              scene.K2, noArray());
                  },
                  [&] {
                      svmcv::findCorrespondenceViews(scene.points1, scene.points2,
                                                     svmcv::METHOD_RIGID);
                  },
                  [&] { svmcv::findCorrespondenceViews(scene.points1, scene.points2); }}))
            row.push_back(figure(ms));
        table.rows.push_back(row);
    }
    return table;
}

void run(Bench& bench)
{
    bench.report(tableWithCameras());
    bench.report(tableWithoutCameras());
    bench.report(tableOfCases(bench));
    bench.report(tableOfTimes(bench));
}

void runChance(Bench& bench)
{
    const int sets = 1000;
    Table table{"chance",
                "Of 1,000 random sets of 20 to 3,000 matches, those with any match kept",
                {{"method", "even", "in clumps"}}};
    const Matx33d K(1000, 0, 500, 0, 1000, 375, 0, 0, 1);
    const std::vector<std::pair<std::string, int>> methods = {
        {"sheets", svmcv::METHOD_SHEETS},
        {"rigid", svmcv::METHOD_RIGID},
        {"rigid with cameras", svmcv::METHOD_RIGID},
        {"homography", svmcv::METHOD_HOMOGRAPHY},
        {"affine", svmcv::METHOD_AFFINE},
        {"similarity", svmcv::METHOD_SIMILARITY}};
    for (const auto& method : methods)
    {
        const auto filter = svmcv::CorrespondenceViewFilter::create(method.second);
        if (method.first == "rigid with cameras")
            filter->setCameras(K, noArray(), K, noArray());
        int kept[2] = {};
        for (int seed = 0; seed < 2 * sets; ++seed)
        {
            const int count = cvRound(20 * std::pow(150, seededRng(~seed).uniform(0., 1.)));
            kept[seed % 2] += !runFilter(randomSet(seed, seed % 2 != 0, count),
                                         seed % 4 < 2 ? BY_POINTS : BY_MATCHES, filter)
                                   .views->empty();
        }
        table.rows.push_back({method.first, std::to_string(kept[0]), std::to_string(kept[1])});
    }
    bench.report(table);
}

const bool registered =
    addSection("rigid", "METHOD_RIGID's geometry and poses beside OpenCV's", run) &&
    addSection("chance", "How often each method finds something in random matches", runChance);

} // namespace
} // namespace svmcv_test
