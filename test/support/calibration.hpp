// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Compares the errors that views predict with their true ones.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_CALIBRATION_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_CALIBRATION_HPP

#include "registration.hpp"
#include "rigid_scenes.hpp"
#include "sweep.hpp"

namespace svmcv_test {

//! The predicted rms errors of a pose's rotation and translation, in degrees.
inline Vec2d poseDeviations(const svmcv::CorrespondenceViews& views)
{
    const Matx66d c = views.getPoseCovariance();
    return Vec2d(std::sqrt(c(0, 0) + c(1, 1) + c(2, 2)), std::sqrt(c(3, 3) + c(4, 4) + c(5, 5))) *
           (180 / CV_PI);
}

//! Collects true errors, each divided by the predicted one.
struct Calibration
{
    //! Adds the rotation and, if there is one, the translation.
    void addPose(const Scene& scene, const Views& views)
    {
        const Mat R = views->getRotation(), t = views->getTranslation();
        if (R.empty())
            return;
        const Vec2d predicted = poseDeviations(*views);
        ratios.push_back(degreesOfCosine((R.dot(scene.R) - 1) / 2) / predicted[0]);
        if (!t.empty() && norm(scene.t) > 0)
            ratios.push_back(degreesOfCosine(t.dot(scene.t) / norm(scene.t)) / predicted[1]);
    }

    //! Adds a grid over image 1, and `margin` times its size around it.
    void addMap(const Scene& scene, const Views& views, double margin = 0)
    {
        const int side = 12;
        std::vector<Point2d> points, mapped;
        for (int i = 0; i < side * side; ++i)
        {
            const Point2d unit =
                (Point2d(Point(i % side, i / side)) + Point2d(0.5, 0.5)) / side * (1 + 2 * margin);
            points.emplace_back((unit.x - margin) * scene.size1.width,
                                (unit.y - margin) * scene.size1.height);
        }
        std::vector<float> deviations;
        views->transform(points, mapped);
        views->computeDeviations(points, deviations);
        for (size_t i = 0; i < points.size() && !views->empty(); ++i)
            ratios.push_back(norm(mapped[i] - scene.warp(points[i])) / deviations[i]);
    }

    double shareWithinTwice() const
    {
        return countNonZero(Mat(ratios) <= 2) / static_cast<double>(ratios.size());
    }

    double median() const
    {
        std::vector<double> sorted = ratios;
        std::sort(sorted.begin(), sorted.end());
        return sorted[sorted.size() / 2];
    }

    std::vector<double> ratios;
};

//! Parallax over rough ground: waves from 1,500 px long down to 100, the shorter the lower.
inline Scene terrainScene(int seed, int count)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    std::vector<Point3d> waves(30);
    for (size_t k = 0; k < waves.size(); ++k)
    {
        const Point2d frequency = gaussianStep(builder.rng, 0.004 * std::pow(1.1, k));
        waves[k] = Point3d(frequency.x, frequency.y, builder.rng.uniform(0., CV_2PI));
    }
    const Warp ground = [=](Point2d p) {
        double height = 0;
        for (size_t k = 0; k < waves.size(); ++k)
            height += 5 / std::pow(1.1, k) * std::sin(waves[k].dot(Point3d(p.x, p.y, 1)));
        return p + Point2d(1, 0.1) * height;
    };
    builder.addSurface(count, evenIn(frameOf(STANDARD_SIZE)), ground, 0.5);
    builder.addEvenClutter(count / 2);
    return builder.finish();
}

struct CalibrationKind
{
    std::string result, name;
    int seeds; //!< that give a steady figure
    std::function<void(int seed, Calibration&)> add;
};

inline std::vector<CalibrationKind> calibrationKinds()
{
    std::vector<CalibrationKind> kinds;
    const auto addPoses = [&](const std::string& name, const std::function<Scene(int)>& make) {
        kinds.push_back({"pose", name, 40, [=](int seed, Calibration& calibration) {
                             const Scene scene = make(seed);
                             calibration.addPose(scene, runWithCameras(scene, BY_POINTS).views);
                         }});
    };
    addPoses("sweep", poseCase);
    addPoses("courtyard", [](int seed) { return courtyardScene(seed); });
    addPoses("forward", forwardScene);
    addPoses("short_baseline", shortBaselineScene);
    addPoses("ten_matches", [](int seed) { return sparseScene(seed, 10); });
    addPoses("plane", [](int seed) { return wallScene(seed, 0, 0); });
    addPoses("rotation", [](int seed) { return tripodScene(seed, 0.15); });
    for (const int margin : {0, 1})
        kinds.push_back({"matrix", margin ? "sweep_outside" : "sweep", 300,
                         [=](int seed, Calibration& calibration) {
                             const SweepCase sweep = mapCase(seed);
                             calibration.addMap(sweep, solve(sweep), margin / 2.);
                         }});

    const auto addViews = [&](const std::string& name, const std::function<Scene(int)>& make,
                              double margin) {
        for (const bool refined : {false, true})
            kinds.push_back({refined ? "refined views" : "views", name, 10,
                             [=](int seed, Calibration& calibration) {
                                 const Scene scene = make(seed);
                                 const Views views = viewsOf(scene);
                                 calibration.addMap(scene, refined ? views->refine() : views,
                                                    margin);
                             }});
    };
    addViews("sweep", mapCase, 0);
    addViews(
        "plane", [](int seed) { return planarScene(seed, 600, 0.5); }, 0);
    addViews(
        "few_waves", [](int seed) { return standardScene(seed, 80, 0.75); }, 0);
    addViews(
        "waves", [](int seed) { return standardScene(seed, 1000, 0.5); }, 0);
    addViews(
        "dense_waves", [](int seed) { return standardScene(seed, 10000, 0.8, 0.3); }, 0);
    addViews(
        "waves_outside", [](int seed) { return standardScene(seed, 1000, 0.5); }, 0.3);
    addViews(
        "lens", [](int seed) { return lensScene(seed, 500); }, 0);
    addViews(
        "crease", [](int seed) { return creaseScene(seed, 1000); }, 0);
    addViews(
        "parallax", [](int seed) { return parallaxScene(seed, 1000, 5); }, 0);
    addViews(
        "terrain", [](int seed) { return terrainScene(seed, 2000); }, 0);
    return kinds;
}

} // namespace svmcv_test

#endif
