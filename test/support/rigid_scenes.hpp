// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The kinds of scene in which the geometry of two views is sought.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_RIGID_SCENES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_RIGID_SCENES_HPP

#include "modules.hpp"
#include "rigid_builder.hpp"

#include "opencv2/svmcv.hpp"

namespace svmcv_test {

//! A wall, the ground and objects before them, from two places. Movers are objects 2 and up.
inline Scene courtyardScene(int seed, int right = 400, int wrong = 1200, int movers = 0)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.addWall();
    scene.addGround();
    for (int i = 0; i < 3 + movers; ++i)
        scene.addObject(5, 8, 1.3, std::max(RIGHT + i - 2, int(RIGHT)));
    scene.addSurfaces(right - right / 10);
    scene.addLonePoints(right / 10, 0.7, 1);
    return scene.finish(wrong);
}

//! The camera drives down a street, so the epipole is in the image.
inline Scene forwardScene(int seed)
{
    RigidBuilder scene(seed);
    const Vec3d centre = Vec3d(0, 0, scene.rng.uniform(1., 3.)) + scene.jitter(0.1);
    scene.placeCamera(centre, scene.jitter(0.03));
    scene.addWall(40);
    scene.addGround();
    for (const double side : {-1., 1.})
        scene.addPanel(Vec3d(side * scene.rng.uniform(3., 6.), 0, 0), Vec3d(0, CV_PI / 2, 0), 1e3);
    scene.addSurfaces(360);
    scene.addLonePoints(40, 0.6, 1);
    return scene.finish(1200);
}

//! Of 400 right matches, all but the lone ones lie on one wall. Each window adds 25 wrong ones.
inline Scene wallScene(int seed, int lone, int windows)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.addWall();
    scene.addSurfaces(400 - lone);
    scene.addLonePoints(lone, 0.7, 0.97);
    scene.addRepeats(windows, 25);
    return scene.finish(1200);
}

//! A wall, and one flat object before it.
inline Scene objectScene(int seed)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.addWall();
    scene.addObject(6.5, 8.5, 2);
    scene.addSurfaces(600);
    return scene.finish(1200);
}

//! No surface at all: each match has a depth of its own.
inline Scene thicketScene(int seed)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.addWall();
    scene.addLonePoints(500, 0.7, 1.2);
    return scene.finish(500);
}

//! The cameras differ, and the second one's axis is far from the middle of its image.
inline Scene croppedScene(int seed)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.zoomAndCrop();
    scene.addWall();
    scene.addSurfaces(370);
    scene.addLonePoints(30, 0.7, 0.97);
    return scene.finish(1200);
}

//! The camera stays where it is, and rotates by about `angle` radians.
inline Scene tripodScene(int seed, double angle, int movers = 0)
{
    RigidBuilder scene(seed);
    scene.placeCamera(Vec3d(), scene.jitter(angle));
    scene.addWall();
    scene.addGround();
    for (int i = 0; i < movers; ++i)
        scene.addObject(5, 8, 1.3, RIGHT + 1 + i);
    scene.addSurfaces(400);
    return scene.finish(1200);
}

//! The camera moves by 10 cm before things that are 5 to 20 m away.
inline Scene shortBaselineScene(int seed)
{
    RigidBuilder scene(seed);
    const Point2d step = randomStep(scene.rng, 0.1, 0.1);
    scene.placeCamera(Vec3d(step.x, step.y, 0), scene.jitter(0.03));
    scene.addPanel(Vec3d(0, 0, 20), Vec3d(), 1e3);
    scene.addLonePoints(500, 0.25, 1);
    return scene.finish(200);
}

//! A few right matches, each at a depth of its own.
inline Scene sparseScene(int seed, int right, int wrong = 0)
{
    RigidBuilder scene(seed);
    scene.stepAside();
    scene.addWall();
    scene.addLonePoints(right, 0.4, 1.2);
    return scene.finish(wrong);
}

//! Both images as a lens of these coefficients would have seen them.
inline Scene withLens(Scene scene, const Mat& distortion)
{
    const auto distort = [&](const Mat& K, std::vector<Point2f>& points,
                             std::vector<KeyPoint>& keypoints) {
        const Matx33d toRay = Matx33d(K).inv();
        std::vector<Point3f> rays;
        rays.reserve(points.size());
        for (const Point2f& point : points)
            rays.emplace_back(Vec3f(toRay * Vec3d(point.x, point.y, 1)));
        projectPoints(rays, Vec3d(), Vec3d(), K, distortion, points);
        for (size_t i = 0; i < points.size(); ++i)
            keypoints[i].pt = points[i];
    };
    distort(scene.K1, scene.points1, scene.keypoints1);
    distort(scene.K2, scene.points2, scene.keypoints2);
    return scene;
}

struct RigidKind
{
    std::string name;
    int geometry; //!< with known cameras
    std::function<Scene(int seed)> make;
};

inline std::vector<RigidKind> rigidKinds()
{
    using namespace cv::svmcv;
    return {
        {"courtyard", GEOMETRY_GENERAL, [](int seed) { return courtyardScene(seed); }},
        {"forward", GEOMETRY_GENERAL, forwardScene},
        {"dominant_plane", GEOMETRY_GENERAL, [](int seed) { return wallScene(seed, 20, 0); }},
        {"one_object", GEOMETRY_GENERAL, objectScene},
        {"repeated", GEOMETRY_GENERAL, [](int seed) { return wallScene(seed, 30, 8); }},
        {"movers", GEOMETRY_GENERAL, [](int seed) { return courtyardScene(seed, 400, 1200, 2); }},
        {"thicket", GEOMETRY_GENERAL, thicketScene},
        {"cropped", GEOMETRY_GENERAL, croppedScene},
        {"short_baseline", GEOMETRY_GENERAL, shortBaselineScene},
        {"sparse", GEOMETRY_GENERAL, [](int seed) { return sparseScene(seed, 30, 20); }},
        {"plane", GEOMETRY_PLANAR, [](int seed) { return wallScene(seed, 0, 0); }},
        {"plane_repeated", GEOMETRY_PLANAR, [](int seed) { return wallScene(seed, 0, 8); }},
        {"rotation", GEOMETRY_ROTATION, [](int seed) { return tripodScene(seed, 0.15); }},
        {"still", GEOMETRY_ROTATION, [](int seed) { return tripodScene(seed, 0); }},
        {"still_movers", GEOMETRY_ROTATION, [](int seed) { return tripodScene(seed, 0, 2); }}};
}

} // namespace svmcv_test

#endif
