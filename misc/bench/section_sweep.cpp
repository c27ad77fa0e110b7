// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/calibration.hpp"

// Random ordinary inputs beside OpenCV, and the calibration of the predicted errors.

namespace svmcv_test {
namespace {

//! The tests take the seeds from 0, and these sections others.
const int FIRST_SEED = 10000;

//! Names the range between two of the limits in which a value lies.
std::string rangeOf(double value, double low, double high)
{
    return value < low    ? format("under %g", low)
           : value < high ? format("%g to %g", low, high)
                          : format("from %g", high);
}

//! The properties by which the table splits the cases.
std::vector<Row> propertiesOf(const SweepCase& sweep)
{
    std::vector<Row> rows = {
        {"all", ""},
        {"right matches", rangeOf(sweep.countRight(), 20, 200)},
        {"wrong, %", rangeOf(100 - 100. * sweep.countRight() / sweep.count(), 20, 45)},
        {"noise, px", rangeOf(sweep.noise, 0.3, 1)},
        {"layout", sweep.layout},
        {"rounded", sweep.rounded ? "yes" : "no"}};
    if (sweep.H.empty())
        rows.insert(rows.end(),
                    {Row{"focal length, px", rangeOf(sweep.K1.at<double>(0), 800, 2000)},
                     Row{"depth", sweep.depth}});
    else
        rows.insert(rows.end(),
                    {Row{"width, px", rangeOf(sweep.size1.width, 250, 1200)},
                     Row{"model", sweep.method == svmcv::METHOD_HOMOGRAPHY ? "homography"
                                  : sweep.method == svmcv::METHOD_AFFINE   ? "affine"
                                                                           : "similarity"}});
    return rows;
}

void sweepOver(const Bench& bench, const std::string& name, SweepCase (*make)(int), int seeds)
{
    Table table("sweep-" + name,
                "Random " + name + " that only OpenCV gets right (lost), or only svmcv (won)",
                {"property", "value", "cases", "lost, %", "won, %"});
    Table lost("sweep-lost-" + name, "The first " + name + " that are lost",
               {"seed", "layout", "depth", "matches", "right", "noise", "error", "OpenCV's"});
    for (int seed = FIRST_SEED; seed < FIRST_SEED + seeds; ++seed)
    {
        const SweepCase sweep = make(seed);
        const SweepResult result(sweep);
        for (const Row& property : propertiesOf(sweep))
            table.add(
                joined(property, {total(1), percent(result.lost, 2), percent(result.won, 2)}));
        if (result.lost && static_cast<int>(lost.rows.size()) <= bench.worstCases)
            lost.add({seed, sweep.layout, sweep.depth, sweep.count(), sweep.countRight(),
                      sweep.noise, result.ours, result.peer});
    }
    std::sort(table.rows.begin() + 1, table.rows.end(), [](const Row& a, const Row& b) {
        return a[0].label + a[1].label < b[0].label + b[1].label;
    });
    bench.report(table);
    if (lost.rows.size() > 1)
        bench.report(lost);
}

void measureSweep(const Bench& bench)
{
    sweepOver(bench, "maps", mapCase, 4000);
    sweepOver(bench, "poses", poseCase, 2000);
}

void measureCalibration(const Bench& bench)
{
    Table table("calibration", "True errors over the predicted ones, on generated scenes",
                {"result", "scenes", "within twice, %", "median"});
    const auto addRow = [&](const std::string& result, const std::string& name,
                            const Calibration& of) {
        table.add({result, name, percent(of.shareWithinTwice()), figure(of.median(), 2)});
    };
    std::map<std::string, Calibration> pooled;
    for (const CalibrationKind& kind : calibrationKinds())
    {
        Calibration calibration;
        for (int seed = 0; seed < 4 * kind.seeds; ++seed)
            kind.add(FIRST_SEED + seed, calibration);
        addRow(kind.result, kind.name, calibration);
        std::vector<double>& all = pooled[kind.result].ratios;
        all.insert(all.end(), calibration.ratios.begin(), calibration.ratios.end());
    }
    for (const auto& result : pooled)
        addRow(result.first, "all", result.second);
    bench.report(table);
}

void measureSurePoses(const Bench& bench)
{
    Comparison poses("sure", "Poses that are predicted within 1 degree", {"filter-e"});
    poses.columns = {"poses", "sure, %", "of those over 5 degrees off", "of the others"};
    poses.score = [](const Case& input, const Result& result) -> Row {
        if (!result.views || result.views->getRotation().empty())
            return Row(4);
        const bool sure = norm(poseDeviations(*result.views), NORM_INF) < 1;
        const bool off =
            poseError(input, result.views->getRotation(), result.views->getTranslation()) > 5;
        return {total(1), percent(sure), countOf(sure && off, sure), countOf(!sure && off, !sure)};
    };
    poses.run(bench, photoPairs(bench.folder, "pose"));
}

const bool registered =
    addSection("sweep", "Random ordinary maps and poses, beside OpenCV", {measureSweep}) &&
    addSection("calibration", "Predicted errors beside the true ones", {measureCalibration}) &&
    addSection("sure", "Whether a small covariance means a good pose", {measureSurePoses},
               PHOTOGRAPHS);

} // namespace
} // namespace svmcv_test
