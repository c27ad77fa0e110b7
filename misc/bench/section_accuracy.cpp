// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/jobs.hpp"
#include "../../test/support/pose.hpp"
#include "../../test/support/rigid_scenes.hpp"

// The results on the labelled matches of a corpus or of the sample images: scores, and hashes.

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

// Equal hashes before and after a change prove that it alters no result. They hold for one
// compiler, OpenCV and instruction set.

//! Refining is slow, so it is hashed on each REFINE_EVERY-th scene, of at most MAX_REFINED matches.
const int REFINE_EVERY = 4, MAX_REFINED = 20000;

//! The bytes of several results.
struct Digest
{
    void add(const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); }

    void add(const Mat& matrix)
    {
        add(&matrix.rows, sizeof(matrix.rows));
        add(matrix.data, matrix.total() * matrix.elemSize());
    }

    void addQueries(const Scene& scene, const svmcv::CorrespondenceViews& views)
    {
        const int most = 2000;
        const Range rows(0, std::min(scene.count(), most));
        const Mat points1 = Mat(scene.points1).rowRange(rows);
        Mat mapped, valid, residuals;
        views.transform(points1, mapped, valid);
        views.computeResiduals(points1, Mat(scene.points2).rowRange(rows), residuals);
        for (const Mat& result :
             {mapped, valid, residuals, Mat(Vec2d(views.getThreshold(), views.getSignificance()))})
            add(result);
    }

    std::string bytes;
};

struct Hashes
{
    Digest labels, matrices, queries, saved, refined;
    int scenes = 0;

    void add(const Scene& scene, const svmcv::CorrespondenceViews& views)
    {
        labels.add(Mat(labelsOf(views), true));
        matrices.add(views.getFundamentalMat());
        for (const Mat& matrix :
             {views.getHomography(), views.getRotation(), views.getTranslation()})
            if (!matrix.empty())
                matrices.add(matrix);
        queries.addQueries(scene, views);
        FileStorage file(".yml", FileStorage::WRITE | FileStorage::MEMORY);
        views.write(file);
        saved.bytes += file.releaseAndGetString();
        if (scenes++ % REFINE_EVERY == 0 && scene.count() <= MAX_REFINED)
            refined.addQueries(scene, *views.refine());
    }

    Row row() const
    {
        Row cells = {scenes};
        for (const Digest* digest : {&labels, &matrices, &queries, &saved, &refined})
            cells.push_back(format("%08x", fnv1a(digest->bytes, 2166136261u, 16777619u)));
        return cells;
    }
};

Scenes generatedScenes()
{
    Scenes scenes;
    for (int seed = 0; seed < 2; ++seed)
    {
        for (const int count : {12, 50, 400, 2000, 10000})
            for (const double rightShare : {0.9, 0.5, 0.1})
                scenes.push_back(standardScene(seed, count, rightShare));
        for (const RigidKind& kind : rigidKinds())
            scenes.push_back(kind.make(seed));
        for (const Job& job : generatedJobs())
            if (seed < job.seeds)
                scenes.push_back(job.make(seed));
        for (const Shape& shape : timingShapes())
            scenes.push_back(shape.make(seed == 0 ? 300 : 3000));
    }
    return scenes;
}

//! Leaves out the scenes that lack the keypoints or the cameras that the method needs.
Row hashFiltering(const Scenes& scenes, const std::string& route, const std::string& model)
{
    const std::string method = route + "-" + model;
    Hashes hashes;
    for (const Case input : scenes)
        if ((route == "points" || input.hasKeypoints()) && (model != "e" || !input.K1.empty()))
            hashes.add(input, *runMethod(method, input).views);
    return hashes.row();
}

Row hashMatching(const std::string& model)
{
    Hashes hashes;
    for (const int type : {CV_32F, CV_8U})
        for (Case input : {standardScene(1, 300, 0.7), standardScene(2, 3000, 0.5),
                           courtyardScene(3), moversScene(4, 12, 60), randomSet(5, true)})
        {
            input.features = described(input, type, hashes.scenes);
            const Result result = runMethod("match-" + model, input);
            hashes.add(input, *result.views);
            hashes.labels.add(result.matches.data(), result.matches.size() * sizeof(DMatch));
        }
    return hashes.row();
}

void hashResults(const Bench& bench)
{
    std::vector<std::pair<std::string, Scenes>> inputs = {{"generated", generatedScenes()}};
    if (!bench.folder.empty())
        inputs.emplace_back("corpus", readCorpus(bench.folder));
    Table table("hash", "Hashes of the results",
                {"input", "method", "scenes", "labels", "matrices", "queries", "saved", "refined"});
    for (const std::string model :
         {"sheets", "global", "rigid", "homography", "affine", "similarity"})
    {
        for (const auto& input : inputs)
        {
            table.add(joined({input.first + " points", model},
                             hashFiltering(input.second, "points", model)));
            if (model != "global")
                table.add(joined({input.first + " keypoints", model},
                                 hashFiltering(input.second, "filter", model)));
        }
        table.add(joined({"match()", model}, hashMatching(model)));
    }
    for (const auto& input : inputs)
        table.add(
            joined({input.first + " points", "pose"}, hashFiltering(input.second, "points", "e")));
    bench.report(table);
}

const bool registered =
    addSection("accuracy", "F1, pose and time beside the peers", {measureAccuracy}) &&
    addSection("labels", "How well the sheets separate moving objects", {measureLabels}) &&
    addSection("simd", "The widest instruction set against the baseline", {measureSimd}) &&
    addSection("hash", "Hashes that prove that no result has changed", {hashResults});

} // namespace
} // namespace svmcv_test
