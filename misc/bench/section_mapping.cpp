// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/few_matches.hpp"

#include "opencv2/shape.hpp"

namespace svmcv_test {
namespace {

void measureTransform(const Bench& bench)
{
    Table table("mapping-generated", "Error of transform where it is valid, px rms",
                {"scene", "views", "refined", "worst seed", "refined inverse", "valid, %",
                 "findHomography"});
    const auto add = [&](const std::string& name, const Scene& scene) {
        const Overlap overlap(scene);
        const Views views = viewsOf(scene), refined = views->refine();
        const Registration result(*refined, overlap);
        PointVector mapped;
        perspectiveTransform(overlap.sources, mapped, runMethod("ransac-h", scene, 3).H);
        table.add({name, average(Registration(*views, overlap).error), average(result.error),
                   maximum(result.error),
                   average(Registration(*refined->inverse(), overlap.inverse()).error),
                   percent(result.validShare), average(overlap.errorOf(mapped, result.valid))});
    };
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        for (const int count : {2000, 200})
        {
            add(format("waves, %d matches", count), standardScene(seed, count, 0.5));
            add(format("plane, %d matches", count), planarScene(seed, count, 0.5));
        }
        add("wide lens, 2000 matches", lensScene(seed, 2000));
        add("crease, 1500 matches", creaseScene(seed, 1000));
    }
    bench.report(table);
}

void measureFewMatches(const Bench& bench)
{
    Table table("mapping-few",
                "Error of refine() over the whole image, over that of the best of a similarity, an "
                "affine map and a homography, with 8 / 15 / 50 matches",
                {"truth", "even", "1 cluster", "2 clusters", "3 clusters"});
    const char* const names[] = {"similarity", "affine", "homography", "homography and lens"};
    for (const TrueMap truth : {TRUE_SIMILARITY, TRUE_AFFINE, TRUE_HOMOGRAPHY, TRUE_LENS})
    {
        Row row = {names[truth]};
        for (int clusters = 0; clusters <= 3; ++clusters)
            row.push_back(format("%.2f / %.2f / %.2f",
                                 extrapolationRatio(8, clusters, truth, SEEDS),
                                 extrapolationRatio(15, clusters, truth, SEEDS),
                                 extrapolationRatio(50, clusters, truth, SEEDS)));
        table.add(row);
    }
    bench.report(table);
}

void timeRefinement(const Bench& bench)
{
    Table table("mapping-times", "Time of refine() and of computeResiduals(), ms",
                {"scene", "matches", "sheets", "filter", "refine", "with inverse", "seamless",
                 "computeResiduals"});
    const auto add = [&](const std::string& name, const Scene& scene) {
        const Views views = viewsOf(scene);
        Mat errors;
        const auto measure = [&] { views->computeResiduals(scene.points1, scene.points2, errors); };
        measure();
        const std::vector<double> ms = bench.bestTimes(
            {[&] { viewsOf(scene); }, [&] { views->refine(); }, [&] { views->refine()->inverse(); },
             [&] { views->refine(svmcv::REFINE_SEAMLESS); }, measure});
        table.add(joined({name, scene.count(), views->getNumSheets()}, Row(ms.begin(), ms.end())));
    };
    add("plane, half wrong", planarScene(0, 2000, 0.5));
    add("waves, half wrong", standardScene(0, 2000, 0.5));
    add("waves", standardScene(0, 2000, 1));
    add("wide lens", lensScene(0, 2000));
    add("waves, half wrong", standardScene(0, 200000, 0.5));
    for (const int objects : {100, 300, 1000})
        add("movers", moversScene(0, objects, 30));
    add("movers", moversScene(0, 1000, 200));
    add("movers, half wrong", moversScene(0, 1000, 30, 0.5));
    bench.report(table);
}

//! Waves, or a wide-angle lens, after a change of viewpoint.
SamplePair warpedPhoto(const std::string& name, int seed)
{
    const Size size(800, 600);
    const Point2d centre = centreOf(frameOf(size));
    RNG rng = seededRng(seed);
    const Matx33d view = randomHomography(rng, frameOf(size), centre, rng.uniform(0.8, 1.), 0.15);
    const Warp lens = [=](const Point2d& p) {
        return project(view, p + (p - centre) * (0.5 * (p - centre).dot(p - centre) / size.area()));
    };
    SamplePair pair(name, Mat(), samplePhoto(name, size));
    pair.surfaces = {seed % 4 < 2 ? withWaves(rng, warpOf(view), size) : lens};
    pair.image1 = degraded(pulled(pair.image2, pair.surfaces[0], size), rng, 0.6, 3);
    return pair;
}

Row compareWithSpline(const Bench& bench, const SamplePair& pair, const std::string& kind)
{
    // The spline takes seconds for all pixels, and the same time for each, so a grid is timed.
    const int step = 8;
    const Scene scene = pair.match("", kind);
    const Overlap overlap(pair.surfaces[0], scene.size1, scene.size2, step);
    const Views views = viewsOf(scene)->refine();
    const Registration result(*views, overlap);
    const Labels labels = labelsOf(*views);
    // Two matches of one source make the spline's system singular, so it gets the first only.
    std::set<std::pair<float, float>> sources;
    const Scene kept = selectedIf(scene, [&](int i) {
        return labels[i] && sources.emplace(scene.points1[i].x, scene.points1[i].y).second;
    });

    Ptr<ThinPlateSplineShapeTransformer> spline;
    std::vector<DMatch> matches = kept.matches();
    const auto fit = [&](double regularisation) {
        spline = createThinPlateSplineShapeTransformer(regularisation);
        spline->estimateTransformation(Mat(kept.points1).reshape(2, 1),
                                       Mat(kept.points2).reshape(2, 1), matches);
    };
    const auto apply = [&] {
        PointVector mapped;
        spline->applyTransformation(Mat(overlap.sources).reshape(2, 1), mapped);
        return overlap.errorOf(mapped, result.valid);
    };
    Mat map;
    const std::vector<double> ms = bench.bestTimes(
        {[&] { viewsOf(scene)->refine()->buildMap(scene.size1, map); }, [&] { fit(0); }, apply});
    const double plain = apply(), pixelsPerSample = share(map.total(), overlap.sources.size());
    double tuned = DBL_MAX;
    for (const double regularisation : {1e3, 1e4, 1e5})
    {
        fit(regularisation);
        tuned = std::min(tuned, apply());
    }
    return joined({pair.name, kind, countKept(labels), percent(result.validShare, 0)},
                  {result.error, plain, tuned, ms[0], ms[1] + ms[2] * pixelsPerSample});
}

void measureWarpedPhotos(const Bench& bench)
{
    Table table("mapping-photos",
                "Refined views and the thin plate spline on the same kept matches: px rms where "
                "valid, and ms from matches to map",
                {"photograph", "features", "kept", "valid, %", "views", "spline", "tuned spline",
                 "views, ms", "spline, ms"});
    const Names photos = {"fruits.jpg",      "aero1.jpg", "leuvenB.jpg",
                          "graf1.png",       "aloeL.jpg", "Blender_Suzanne1.jpg",
                          "basketball1.png", "stuff.jpg"};
    for (int seed = 0; seed < static_cast<int>(photos.size()); ++seed)
        table.add(compareWithSpline(bench, warpedPhoto(photos[seed], seed),
                                    seed % 2 ? "orb-ratio" : "sift-ratio"));
    bench.report(table);
}

void timeMaps(const Bench& bench)
{
    Table table("mapping-maps",
                "A 1920 x 1080 map of refined views, and cv::remap of a colour image",
                {"scene", "sheets", "buildMap, ms", "first call with valid, ms", "remap, ms",
                 "furthest from transform, px"});
    const Size size(1920, 1080);
    Mat image;
    cvtColor(samplePhoto("fruits.jpg", size), image, COLOR_GRAY2BGR);
    const auto add = [&](const std::string& name, const Scene& scene) {
        const Views views = viewsOf(scene)->refine(), inverse = views->inverse();
        Mat map, valid, warped, mapped;
        const std::vector<double> ms =
            bench.bestTimes({[&] { views->buildMap(size, map); },
                             [&] { inverse->inverse()->buildMap(size, map, valid); },
                             [&] { remap(image, warped, map, noArray(), INTER_LINEAR); }});
        views->transform(pixelsOf(size), mapped);
        table.add({name, views->getNumSheets(), ms[0], ms[1], ms[2],
                   norm(map, mapped.reshape(2, map.rows), NORM_INF)});
    };
    add("plane", planarScene(0, 2000, 0.5, 1, size));
    add("waves", standardScene(0, 2000, 0.5, 1, size));
    add("waves, 20000 matches", standardScene(0, 20000, 0.5, 1, size));
    add("waves and discs", discsScene(0, 5, size));
    add("small movers", moversScene(0, 150, 30));
    bench.report(table);
}

const bool registered = addSection(
    "mapping", "How well and how fast the views register images",
    {measureTransform, measureFewMatches, timeRefinement, measureWarpedPhotos, timeMaps});

} // namespace
} // namespace svmcv_test
