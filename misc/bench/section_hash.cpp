// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/jobs.hpp"
#include "../../test/support/rigid_scenes.hpp"

// Equal hashes before and after a change prove that it alters no result. They hold for one
// compiler, OpenCV and instruction set.

namespace svmcv_test {
namespace {

//! Refining is slow, so it is hashed on each REFINE_EVERY-th scene, of at most MAX_REFINED matches.
const int REFINE_EVERY = 4, MAX_REFINED = 20000;

//! The 32-bit FNV-1a hash.
struct Hash
{
    unsigned value = 2166136261u;

    void add(const void* data, size_t size)
    {
        for (size_t i = 0; i < size; ++i)
            value = (value ^ static_cast<const uchar*>(data)[i]) * 16777619u;
    }

    void add(const Mat& matrix)
    {
        add(&matrix.rows, sizeof(matrix.rows));
        add(matrix.data, matrix.total() * matrix.elemSize());
    }

    std::string text() const { return format("%08x", value); }
};

struct Hashes
{
    Hash labels, matrices, queries, saved, refined;
    int scenes = 0;

    void add(const Scene& scene, const svmcv::CorrespondenceViews& views)
    {
        labels.add(Mat(labelsOf(views), true));
        matrices.add(views.getFundamentalMat());
        for (const Mat& matrix :
             {views.getHomography(), views.getRotation(), views.getTranslation()})
            if (!matrix.empty())
                matrices.add(matrix);
        addQueries(queries, scene, views);
        FileStorage file(".yml", FileStorage::WRITE | FileStorage::MEMORY);
        views.write(file);
        const std::string text = file.releaseAndGetString();
        saved.add(text.data(), text.size());
        if (scenes++ % REFINE_EVERY == 0 && scene.count() <= MAX_REFINED)
            addQueries(refined, scene, *views.refine());
    }

    Row row(const std::string& input, const std::string& method) const
    {
        return {input,           method,         scenes,       labels.text(),
                matrices.text(), queries.text(), saved.text(), refined.text()};
    }

    static void addQueries(Hash& hash, const Scene& scene, const svmcv::CorrespondenceViews& views)
    {
        const int most = 2000;
        const Range rows(0, std::min(scene.count(), most));
        const Mat points1 = Mat(scene.points1).rowRange(rows);
        Mat mapped, valid, residuals;
        views.transform(points1, mapped, valid);
        views.computeResiduals(points1, Mat(scene.points2).rowRange(rows), residuals);
        for (const Mat& result :
             {mapped, valid, residuals, Mat(Vec2d(views.getThreshold(), views.getSignificance()))})
            hash.add(result);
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

Hashes hashFiltering(const Scenes& scenes, int method, Entry entry)
{
    const auto filter = svmcv::CorrespondenceViewFilter::create(method);
    Hashes hashes;
    for (const Scene& scene : scenes)
        if (entry == BY_POINTS || scene.hasKeypoints())
            hashes.add(scene, *runFilter(scene, entry, filter).views);
    return hashes;
}

Hashes hashPoses(const Scenes& scenes)
{
    Hashes hashes;
    for (const Scene& scene : scenes)
        if (!scene.K1.empty())
            hashes.add(scene, *svmcv::findRelativePose(scene.points1, scene.points2, scene.K1,
                                                       noArray(), scene.K2, noArray()));
    return hashes;
}

Hashes hashMatching(int method)
{
    const auto filter = svmcv::CorrespondenceViewFilter::create(method);
    Hashes hashes;
    for (const int type : {CV_32F, CV_8U})
        for (const Scene& scene : {standardScene(1, 300, 0.7), standardScene(2, 3000, 0.5),
                                   courtyardScene(3), moversScene(4, 12, 60), randomSet(5, true)})
        {
            std::vector<DMatch> matches;
            hashes.add(scene, *described(scene, type, hashes.scenes).match(*filter, matches));
            hashes.labels.add(matches.data(), matches.size() * sizeof(DMatch));
        }
    return hashes;
}

void hashResults(const Bench& bench)
{
    std::vector<std::pair<std::string, Scenes>> inputs = {{"generated", generatedScenes()}};
    if (!bench.folder.empty())
        inputs.emplace_back("corpus", readCorpus(bench.folder));
    const std::vector<std::pair<std::string, int>> methods = {
        {"sheets", svmcv::METHOD_SHEETS}, {"global", svmcv::METHOD_GLOBAL},
        {"rigid", svmcv::METHOD_RIGID},   {"homography", svmcv::METHOD_HOMOGRAPHY},
        {"affine", svmcv::METHOD_AFFINE}, {"similarity", svmcv::METHOD_SIMILARITY}};
    Table table("hash", "Hashes of the results",
                {"input", "method", "scenes", "labels", "matrices", "queries", "saved", "refined"});
    for (const auto& method : methods)
    {
        for (const auto& input : inputs)
            for (const Entry entry : {BY_POINTS, BY_MATCHES})
                if (entry == BY_POINTS || method.second != svmcv::METHOD_GLOBAL)
                    table.add(
                        hashFiltering(input.second, method.second, entry)
                            .row(input.first + (entry == BY_POINTS ? " points" : " keypoints"),
                                 method.first));
        table.add(hashMatching(method.second).row("match()", method.first));
    }
    for (const auto& input : inputs)
        table.add(hashPoses(input.second).row(input.first + " points", "pose"));
    bench.report(table);
}

const bool registered =
    addSection("hash", "Hashes that prove that no result has changed", {hashResults});

} // namespace
} // namespace svmcv_test
