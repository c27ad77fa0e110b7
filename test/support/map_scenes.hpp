// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Scenes for the matrix methods, and OpenCV's counterparts.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_MAP_SCENES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_MAP_SCENES_HPP

#include "generated.hpp"
#include "modules.hpp"

#include "opencv2/svmcv.hpp"

namespace svmcv_test {

//! Those that have a counterpart.
const int MATRIX_METHODS[] = {svmcv::METHOD_HOMOGRAPHY, svmcv::METHOD_AFFINE,
                              svmcv::METHOD_SIMILARITY};

//! Even points under a random map of the method's kind, among wrong matches.
inline Scene mapScene(int method, int seed, int count, double rightShare, double noise = 1)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    RNG& rng = builder.rng;
    const Rect2d frame = frameOf(STANDARD_SIZE);
    const double scale = rng.uniform(0.7, 1.2),
                 tilt = method == svmcv::METHOD_HOMOGRAPHY ? rng.uniform(0.1, 0.35) : 0;
    Matx33d H = randomHomography(rng, frame, centreOf(frame), scale, tilt);
    if (method == svmcv::METHOD_EUCLIDEAN || method == svmcv::METHOD_TRANSLATION)
    {
        const double angle = method == svmcv::METHOD_EUCLIDEAN ? rng.uniform(-CV_PI, CV_PI) : 0;
        H = similarity(centreOf(frame), centreOf(frame) * scale, angle, 1);
    }
    else if (method != svmcv::METHOD_SIMILARITY)
    {
        const double stretch = rng.uniform(0.7, 1.);
        H = H * Matx33d(stretch, rng.uniform(-0.2, 0.2), 100, 0, 1, 0, 0, 0, 1);
    }
    const int right = cvRound(count * rightShare);
    builder.addPlane(right, evenIn(frame), H, noise);
    builder.addEvenClutter(count - right);
    return builder.finish();
}

//! OpenCV's estimator for a method, by RANSAC, as a 3 x 3 matrix. Empty if it fails.
inline Mat openCvMap(int method, const Scene& scene, double threshold = 3)
{
    if (method == svmcv::METHOD_HOMOGRAPHY)
        return findHomography(scene.points1, scene.points2, RANSAC, threshold);
    Mat map =
        method == svmcv::METHOD_AFFINE
            ? estimateAffine2D(scene.points1, scene.points2, noArray(), RANSAC, threshold)
            : estimateAffinePartial2D(scene.points1, scene.points2, noArray(), RANSAC, threshold);
    if (!map.empty())
        map.push_back(Mat(Matx13d(0, 0, 1)));
    return map;
}

//! A map that is further off than this many pixels has failed, and counts as this.
const double FAILED_MAP = 10;

//! The mean distance from the truth over a grid of image 1.
inline double mapError(const Mat& map, const Matx33d& truth, Size size)
{
    if (map.empty())
        return FAILED_MAP;
    const int side = 8;
    double sum = 0;
    for (int row = 0; row < side; ++row)
        for (int column = 0; column < side; ++column)
        {
            const Point2d point((column + 0.5) * size.width / side,
                                (row + 0.5) * size.height / side);
            sum += norm(project(Matx33d(map), point) - project(truth, point));
        }
    return std::min(FAILED_MAP, sum / (side * side));
}

} // namespace svmcv_test

#endif
