// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_POSE_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_POSE_HPP

#include "filtering.hpp"
#include "modules.hpp"
#include "warps.hpp"

namespace svmcv_test {

const double FAILED_POSE = 180; // degrees

inline double degreesOfCosine(double cosine)
{
    return std::acos(std::max(-1., std::min(1., cosine))) * 180 / CV_PI;
}

//! The larger of the rotation and translation errors, in degrees, of the pose from F and a mask.
inline double poseError(const Scene& scene, const Mat& F, const Labels& inliers)
{
    if (F.size() != Size(3, 3) || countKept(inliers) == 0)
        return FAILED_POSE;
    const Matx33d K1 = scene.K1, K2 = scene.K2, toRay1 = K1.inv(), toRay2 = K2.inv();
    std::vector<Point2d> rays1, rays2;
    for (int i = 0; i < scene.count(); ++i)
        if (inliers[i] != 0)
        {
            rays1.push_back(project(toRay1, scene.points1[i]));
            rays2.push_back(project(toRay2, scene.points2[i]));
        }
    Mat R, t;
    recoverPose(K2.t() * Matx33d(F) * K1, rays1, rays2, Matx33d::eye(), R, t, 1e4);
    const double rotation = degreesOfCosine((R.dot(scene.R) - 1) / 2);
    const double direction = degreesOfCosine(std::abs(t.dot(scene.t)) / norm(t) / norm(scene.t));
    return std::max(rotation, direction);
}

//! The error of the pose that USAC_MAGSAC finds in all the matches of a scene.
inline double magsacPoseError(const Scene& scene)
{
    std::vector<uchar> mask;
    Mat F;
    try
    {
        F = findFundamentalMat(scene.points1, scene.points2, USAC_MAGSAC, 1.0, 0.999, 1000, mask);
    }
    catch (const Exception&)
    {
        return FAILED_POSE; // Some versions throw on degenerate matches.
    }
    return poseError(scene, F, Labels(mask.begin(), mask.end()));
}

//! The larger of the rotation and translation errors, sign included. A camera that only rotates
//! has no translation to miss.
inline double poseError(const Scene& scene, const Mat& R, const Mat& t)
{
    const double rotation = degreesOfCosine((R.dot(scene.R) - 1) / 2);
    if (norm(scene.t) == 0)
        return rotation;
    return norm(t) > 0
               ? std::max(rotation, degreesOfCosine(t.dot(scene.t) / norm(t) / norm(scene.t)))
               : FAILED_POSE;
}

//! That of the best of several poses, as a plane leaves.
inline double leastPoseError(const Scene& scene, const std::vector<Mat>& rotations,
                             const std::vector<Mat>& translations)
{
    double least = FAILED_POSE;
    for (size_t k = 0; k < rotations.size(); ++k)
        least = std::min(least, poseError(scene, rotations[k], translations[k]));
    return least;
}

inline double poseError(const Scene& scene, const svmcv::CorrespondenceViews& views)
{
    std::vector<Mat> rotations, translations;
    views.getPoses(rotations, translations);
    return leastPoseError(scene, rotations, translations);
}

//! METHOD_RIGID with the scene's cameras.
inline Outcome runWithCameras(const Scene& scene, Entry entry = BY_MATCHES,
                              const Mat& distortion = Mat())
{
    const auto filter = svmcv::CorrespondenceViewFilter::create(svmcv::METHOD_RIGID);
    filter->setCameras(scene.K1, distortion, scene.K2, distortion);
    return runFilter(scene, entry, filter);
}

//! The error of OpenCV's pose from the right matches alone: by findEssentialMat, or if the scene is
//! flat or the camera only rotates, by decomposeHomographyMat.
inline double openCvPoseError(const Scene& whole, bool general)
{
    const Scene scene = selectedIf(whole, [&](int i) { return whole.labels[i] == RIGHT; });
    std::vector<Point2f> rays1, rays2;
    perspectiveTransform(scene.points1, rays1, Mat(scene.K1.inv()));
    perspectiveTransform(scene.points2, rays2, Mat(scene.K2.inv()));
    const double pixel = 1 / scene.K1.at<double>(0, 0);
    std::vector<Mat> rotations(1), translations(1), normals;
    if (!general)
        decomposeHomographyMat(findHomography(rays1, rays2), Matx33d::eye(), rotations,
                               translations, normals);
    else
    {
        const Mat E = findEssentialMat(rays1, rays2, Matx33d::eye(), USAC_MAGSAC, 0.999, pixel);
        if (E.size() != Size(3, 3))
            return FAILED_POSE;
        recoverPose(E, rays1, rays2, Matx33d::eye(), rotations[0], translations[0], 1e4);
    }
    return leastPoseError(scene, rotations, translations);
}

//! One pose's share of the area under the accuracy curve, up to 10 degrees.
inline double poseScore(double error)
{
    return std::max(0., 1 - error / 10);
}

//! The mean score of USAC_MAGSAC's pose over shuffles of the kept matches.
inline double poseAucOfMask(const Scene& scene, const Labels& found, int shuffles = 10)
{
    const Scene kept = selectedIf(scene, [&](int i) { return found[i] != 0; });
    RNG rng = seededRng(0);
    std::vector<double> scores(shuffles);
    for (double& score : scores)
        score = poseScore(magsacPoseError(shuffled(kept, rng)));
    return meanOf(scores);
}

} // namespace svmcv_test

#endif
