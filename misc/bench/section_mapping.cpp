// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../../test/support/few_matches.hpp"
#include "bench.hpp"
#include "photos.hpp"

#include "opencv2/imgproc.hpp"
#include "opencv2/shape.hpp"

#include <set>

namespace svmcv_test {
namespace {

Cells generatedRow(const std::string& name, const std::function<Scene(int)>& make)
{
    std::vector<double> coarse, fine, back, valid, peer;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = make(seed);
        const Overlap overlap(scene);
        const Views views = viewsOf(scene), refined = views->refine();
        const Registration result(*refined, overlap);
        coarse.push_back(Registration(*views, overlap).error);
        fine.push_back(result.error);
        back.push_back(Registration(*refined->inverse(), overlap.inverse()).error);
        valid.push_back(result.validShare);
        PointVector mapped;
        perspectiveTransform(overlap.sources, mapped,
                             findHomography(scene.points1, scene.points2, RANSAC, 3));
        peer.push_back(overlap.errorOf(mapped, result.valid));
    }
    return {name,
            figure(meanOf(coarse)),
            figure(meanOf(fine)),
            figure(*std::max_element(fine.begin(), fine.end())),
            figure(meanOf(back)),
            percent(meanOf(valid)),
            figure(meanOf(peer))};
}

void reportGenerated(const Bench& bench)
{
    Table table{"mapping-generated",
                "Error of transform where it is valid, px rms",
                {{"scene", "views", "refined", "worst seed", "refined inverse", "valid, %",
                  "findHomography"}}};
    for (const int count : {2000, 200})
    {
        table.rows.push_back(generatedRow(format("waves, %d matches", count), [=](int seed) {
            return standardScene(seed, count, 0.5);
        }));
        table.rows.push_back(generatedRow(format("plane, %d matches", count),
                                          [=](int seed) { return planarScene(seed, count, 0.5); }));
    }
    table.rows.push_back(
        generatedRow("wide lens, 2000 matches", [](int seed) { return lensScene(seed, 2000); }));
    table.rows.push_back(
        generatedRow("crease, 1500 matches", [](int seed) { return creaseScene(seed, 1000); }));
    bench.report(table);
}

void reportFewMatches(const Bench& bench)
{
    Table table{"mapping-few",
                "Error of refine() over the whole image, over that of the best of a similarity, an "
                "affine map and a homography, with 8 / 15 / 50 matches",
                {{"truth", "even", "1 cluster", "2 clusters", "3 clusters"}}};
    const char* const names[] = {"similarity", "affine", "homography", "homography and lens"};
    for (const TrueMap truth : {TRUE_SIMILARITY, TRUE_AFFINE, TRUE_HOMOGRAPHY, TRUE_LENS})
    {
        Cells row = {names[truth]};
        for (int clusters = 0; clusters <= 3; ++clusters)
        {
            const auto ratio = [&](int count) {
                return extrapolationRatio(count, clusters, truth, SEEDS);
            };
            row.push_back(format("%.2f / %.2f / %.2f", ratio(8), ratio(15), ratio(50)));
        }
        table.rows.push_back(row);
    }
    bench.report(table);
}

Cells timesRow(const Bench& bench, const std::string& name, const Scene& scene)
{
    const Views views = viewsOf(scene);
    Mat residuals;
    const auto measure = [&] { views->computeResiduals(scene.points1, scene.points2, residuals); };
    measure();
    const std::vector<double> ms = bench.bestTimes(
        {[&] { viewsOf(scene); }, [&] { views->refine(); }, [&] { views->refine()->inverse(); },
         [&] { views->refine(svmcv::REFINE_SEAMLESS); }, measure});
    Cells row = {name, std::to_string(scene.count()), std::to_string(views->getNumSheets())};
    for (const double time : ms)
        row.push_back(figure(time));
    return row;
}

void reportTimes(const Bench& bench)
{
    bench.report({"mapping-times",
                  "Time of refine() and of computeResiduals(), ms",
                  {{"scene", "matches", "sheets", "filter", "refine", "with inverse", "seamless",
                    "computeResiduals"},
                   timesRow(bench, "plane, half wrong", planarScene(0, 2000, 0.5)),
                   timesRow(bench, "waves, half wrong", standardScene(0, 2000, 0.5)),
                   timesRow(bench, "waves", standardScene(0, 2000, 1)),
                   timesRow(bench, "wide lens", lensScene(0, 2000)),
                   timesRow(bench, "waves, half wrong", standardScene(0, 200000, 0.5)),
                   timesRow(bench, "movers", moversScene(0, 100, 30)),
                   timesRow(bench, "movers", moversScene(0, 300, 30)),
                   timesRow(bench, "movers", moversScene(0, 1000, 30)),
                   timesRow(bench, "movers", moversScene(0, 1000, 200)),
                   timesRow(bench, "movers, half wrong", moversScene(0, 1000, 30, 0.5))}});
}

//! Waves, or a wide-angle lens, after a change of viewpoint.
PhotoPair warpedPhoto(const std::string& name, int seed)
{
    const Size size(800, 600);
    const Point2d centre = centreOf(frameOf(size));
    RNG rng = seededRng(seed);
    const Matx33d view = randomHomography(rng, frameOf(size), centre, rng.uniform(0.8, 1.), 0.15);
    const Warp lens = [=](const Point2d& p) {
        return project(view, p + (p - centre) * (0.5 * (p - centre).dot(p - centre) / size.area()));
    };
    PhotoPair pair;
    pair.image2 = samplePhoto(name, size);
    pair.surfaces = {seed % 4 < 2 ? withWaves(rng, warpOf(view), size) : lens};
    pair.image1 = degraded(pulled(pair.image2, pair.surfaces[0], size), rng, 0.6, 3);
    return pair;
}

void reportPhotos(const Bench& bench)
{
    // The spline takes seconds for all pixels, and the same time for each, so a grid is timed.
    const int step = 8;
    Table table{"mapping-photos",
                "Refined views and the thin plate spline on the same kept matches: px rms where "
                "valid, and ms from matches to map",
                {{"photograph", "features", "kept", "valid, %", "views", "spline", "tuned spline",
                  "views, ms", "spline, ms"}}};
    int seed = 0;
    for (const char* name : {"fruits.jpg", "aero1.jpg", "leuvenB.jpg", "graf1.png", "aloeL.jpg",
                             "Blender_Suzanne1.jpg", "basketball1.png", "stuff.jpg"})
    {
        const PhotoPair pair = warpedPhoto(name, seed);
        const std::string kind = seed++ % 2 ? "orb-ratio" : "sift-ratio";
        const Scene scene = matchPhotos("", pair, kind);
        const Overlap overlap(pair.surfaces[0], scene.size1, scene.size2, step);
        const Views views = viewsOf(scene)->refine();
        const Registration result(*views, overlap);
        Labels mask;
        views->getLabels(mask);
        // Two matches of one source make the spline's system singular, so it gets the first only.
        std::set<std::pair<float, float>> sources;
        const Scene kept = selectedIf(scene, [&](int i) {
            return mask[i] && sources.emplace(scene.points1[i].x, scene.points1[i].y).second;
        });

        Ptr<ThinPlateSplineShapeTransformer> spline;
        PointVector mapped;
        std::vector<DMatch> matches = kept.matches();
        const auto fit = [&](double regularisation) {
            spline = createThinPlateSplineShapeTransformer(regularisation);
            spline->estimateTransformation(Mat(kept.points1).reshape(2, 1),
                                           Mat(kept.points2).reshape(2, 1), matches);
        };
        const auto apply = [&] {
            spline->applyTransformation(Mat(overlap.sources).reshape(2, 1), mapped);
        };
        Mat map;
        const std::vector<double> ms =
            bench.bestTimes({[&] { viewsOf(scene)->refine()->buildMap(scene.size1, map); },
                             [&] { fit(0); }, apply});
        const double plain = overlap.errorOf(mapped, result.valid);
        double tuned = DBL_MAX;
        for (const double regularisation : {1e3, 1e4, 1e5})
        {
            fit(regularisation);
            apply();
            tuned = std::min(tuned, overlap.errorOf(mapped, result.valid));
        }
        const double splineMs =
            ms[1] + ms[2] * scene.size1.area() / static_cast<double>(mapped.size());
        table.rows.push_back({name, kind, std::to_string(countNonZero(mask)),
                              percent(result.validShare, 0), figure(result.error), figure(plain),
                              figure(tuned), figure(ms[0]), figure(splineMs)});
    }
    bench.report(table);
}

Cells mapRow(const Bench& bench, const std::string& name, const Scene& scene, const Mat& image)
{
    const Views views = viewsOf(scene)->refine(), inverse = views->inverse();
    Mat map, valid, warped, mapped;
    const std::vector<double> ms =
        bench.bestTimes({[&] { views->buildMap(image.size(), map); },
                         [&] { inverse->inverse()->buildMap(image.size(), map, valid); },
                         [&] { remap(image, warped, map, noArray(), INTER_LINEAR); }});
    views->transform(pixelsOf(image.size()), mapped);
    return {name,          std::to_string(views->getNumSheets()),
            figure(ms[0]), figure(ms[1]),
            figure(ms[2]), figure(norm(map, mapped.reshape(2, map.rows), NORM_INF))};
}

void reportMaps(const Bench& bench)
{
    const Size size(1920, 1080);
    Mat image;
    cvtColor(samplePhoto("fruits.jpg", size), image, COLOR_GRAY2BGR);
    bench.report(
        {"mapping-maps",
         "A 1920 x 1080 map of refined views, and cv::remap of a colour image",
         {{"scene", "sheets", "buildMap, ms", "first call with valid, ms", "remap, ms",
           "furthest from transform, px"},
          mapRow(bench, "plane", planarScene(0, 2000, 0.5, 1, size), image),
          mapRow(bench, "waves", standardScene(0, 2000, 0.5, 1, size), image),
          mapRow(bench, "waves, 20000 matches", standardScene(0, 20000, 0.5, 1, size), image),
          mapRow(bench, "waves and discs", discsScene(0, 5, size), image),
          mapRow(bench, "small movers", moversScene(0, 150, 30), image)}});
}

void run(Bench& bench)
{
    reportGenerated(bench);
    reportFewMatches(bench);
    reportTimes(bench);
    reportPhotos(bench);
    reportMaps(bench);
}

const bool registered =
    addSection("mapping", "How well and how fast the views register images", run);

} // namespace
} // namespace svmcv_test
