// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/jobs.hpp"
#include "../../test/support/pose.hpp"

#include <set>

// The sections on the labelled matches of a corpus, or of the sample images.

namespace svmcv_test {
namespace {

const int OUTLIER_BINS = 5;

int outlierBinOf(const Scene& scene)
{
    const Score score = scoreOf(scene, Labels(scene.count()));
    return std::min(OUTLIER_BINS - 1,
                    cvFloor(OUTLIER_BINS * share(score.wrong, score.right + score.wrong)));
}

void measureAccuracy(const Bench& bench)
{
    const Names methods = bench.methods.empty() ? corpusMethods() : bench.methods;
    std::map<std::string, int> familySizes;
    std::set<int> bins;
    for (const Scene& scene : bench.cases())
        if (isScoredByF1(scene))
        {
            ++familySizes[scene.family];
            bins.insert(outlierBinOf(scene));
        }
    Row familyColumns = {"method"}, binColumns = {"method"};
    for (const auto& family : familySizes)
        familyColumns.push_back(family.first);
    for (const int bin : bins)
        binColumns.push_back(
            format("%d to %d%%", 100 * bin / OUTLIER_BINS, 100 * (bin + 1) / OUTLIER_BINS));
    Table accuracy("accuracy",
                   format("F1 by family, and time per case, on %zu cases", bench.cases().size()),
                   joined(familyColumns, {"F1", "worst case", "pose AUC", "unrelated", "ms"}));
    Table byBin("wrong-share", "Mean F1 by the share of wrong matches", binColumns);
    Table worst("worst", "The worst cases of " + methods[0],
                {"case", "matches", "right", "precision", "recall", "F1", "ms"});

    std::multimap<double, Row> casesByF1;
    for (const Scene& scene : bench.cases())
        for (const Result& result : bench.run(methods, scene))
        {
            const Score score = scoreOf(scene, result.labels);
            const double f1 = score.f1();
            const bool scored = isScoredByF1(scene), unrelated = scene.family == "unrelated";
            const double weight = scored ? 1. / familySizes[scene.family] : 0;
            Row familyRow = {result.method}, binRow = familyRow;
            for (const auto& family : familySizes)
                familyRow.push_back(onlyIf(family.first == scene.family, percent(f1)));
            for (const int bin : bins)
                binRow.push_back(onlyIf(scored && bin == outlierBinOf(scene), percent(f1)));
            accuracy.add(joined(
                familyRow,
                {onlyIf(scored, ratio(100 * f1 * weight, weight, 2)),
                 onlyIf(scored, minimum(100 * f1, 1)),
                 scene.family == "pose" ? percent(poseAucOfMask(scene, result.labels)) : Cell(),
                 countOf(unrelated && countKept(result.labels) > 0, unrelated),
                 average(result.ms, 3)}));
            byBin.add(binRow);
            if (scored && result.method == methods[0])
                casesByF1.emplace(f1, Row{scene.family + "/" + scene.name, scene.count(),
                                          score.right, percent(score.precision()),
                                          percent(score.recall()), percent(f1), result.ms});
        }
    for (const auto& entry : casesByF1)
        if (static_cast<int>(worst.rows.size()) <= bench.worstCases)
            worst.add(entry.second);
    bench.report(accuracy);
    bench.report(byBin);
    if (bench.worstCases > 0)
        bench.report(worst);
}

void measureLabels(const Bench& bench)
{
    Table table("labels", "Wrong labels after the best one-to-one pairing of sheets with objects",
                {"family", "cases", "mean, %", "worst, %", "worst case"});
    // The families whose objects move on their own, in the published corpus and the sample images.
    for (const char* family : {"adelaide-f", "objects"})
    {
        std::map<double, std::string> namesByError;
        for (const Scene& scene : bench.cases())
            if (scene.family == family)
            {
                const double error = labelError(scene, runMethod("sheets", scene).labels);
                table.add({family, total(1), percent(error, 2), maximum(100 * error, 2)});
                namesByError[error] = scene.name;
            }
        if (!namesByError.empty())
            table.rows.back().back() = namesByError.rbegin()->second;
    }
    bench.report(table);
}

// A process can only switch between its widest path and the baseline. To time AVX2 on a CPU with
// AVX-512, run again with OPENCV_CPU_DISABLE=AVX512-SKX, and compare the ratios to the baseline.
void measureSimd(const Bench& bench)
{
    Table table("simd", "Time per case by instruction set",
                {"path", "ms", "with setUseOptimized(false), ms", "speed-up"});
    for (const Scene& scene : bench.cases())
    {
        const Case input = scene;
        const Call call = prepareMethod("sheets", input);
        const auto unoptimised = [&] {
            setUseOptimized(false);
            call();
            setUseOptimized(true);
        };
        const std::vector<double> ms = bench.bestTimes({call, unoptimised});
        table.add({instructionSet(), average(ms[0]), average(ms[1]), ratio(ms[1], ms[0])});
    }
    bench.report(table);
}

//! Adds a case to its job's row, and a row to `misses` for each wrong result of svmcv.
void addJobCase(Table& table, Table& misses, const std::string& name, const std::string& family,
                const Scene& scene)
{
    const Goal goal = jobGoals().at(family)[0];
    const std::string range = goal.least == goal.most ? format("%g", goal.most)
                              : goal.least > 0        ? format("%g or more", goal.least)
                                                      : format("at most %g", goal.most);
    Row row = {name, goal.figure + ": " + range};
    for (const std::string method : {"sheets", "sheets-points", "magsac-h"})
    {
        const Labels labels = runMethod(method, scene).labels;
        const std::string missed = missedGoals(family, scene, labels);
        if (!missed.empty() && method != "magsac-h")
            misses.rows.push_back({name, scene.name, method, missed});
        const Cell::Values sample = {goal.measure(scene, labels), double(missed.empty()), 1};
        row.push_back(statistic(sample, [](const Cell::Values& sums) {
            return format("%.3g (%g of %g)", sums[0] / sums[2], sums[1], sums[2]);
        }));
    }
    table.add(row);
}

void measureJobs(const Bench& bench)
{
    const Row columns = {"job", "right result", "sheets", "sheets-points", "magsac-h"};
    const std::string legend = ": the mean figure, and the cases with the right result";
    Table photos("jobs-photographs", "Jobs on photographs" + legend, columns);
    Table generated("jobs-generated", "Jobs on generated matches" + legend, columns);
    Table misses("jobs-missed", "Wrong results", {"job", "case", "method", "figures"});
    for (const Scene& scene : sampleJobs())
        addJobCase(photos, misses, scene.family.substr(scene.family.find('-') + 1), scene.family,
                   scene);
    std::sort(photos.rows.begin() + 1, photos.rows.end(),
              [](const Row& a, const Row& b) { return a[0].label < b[0].label; });
    bench.report(photos);

    const int moreSeeds = 3; // Times as many as the tests take.
    for (const Job& job : generatedJobs())
        for (int seed = 0; seed < moreSeeds * job.seeds; ++seed)
            addJobCase(generated, misses, job.name, job.family, job.make(seed));
    bench.report(generated);
    if (bench.worstCases > 0)
        bench.report(misses);
}

const bool registered =
    addSection("accuracy", "F1, pose and time beside the peers", {measureAccuracy}) &&
    addSection("labels", "How well the sheets separate moving objects", {measureLabels}) &&
    addSection("simd", "The widest instruction set against the baseline", {measureSimd}) &&
    addSection("jobs", "Everyday jobs; --worst=1 lists wrong results", {measureJobs});

} // namespace
} // namespace svmcv_test
