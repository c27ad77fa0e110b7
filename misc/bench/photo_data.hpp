// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_PHOTO_DATA_HPP
#define OPENCV_SVMCV_BENCH_PHOTO_DATA_HPP

#include "opencv2/core.hpp"

#include <string>
#include <vector>

// Reads a folder of photographs with ground truth, laid out as doc/results.md describes, and their
// features and matches. Those are cached under $SVMCV_CACHE (~/.cache/svmcv), by the images'
// content. It needs nothing but OpenCV, so that a program of a few lines can use it.

namespace svmcv_test {

//! Two photographs of one scene, and what is known of them.
struct ImagePair
{
    std::string scene, name;
    std::string path1, path2;
    cv::Matx33d K1, K2, R; //!< In pose/, where x2 = R x1 + t.
    cv::Vec3d t;
    cv::Matx33d H; //!< In planes/, from image 1 to image 2.
};

//! The photographs of one panorama.
struct ImageSet
{
    std::string scene;
    std::vector<std::string> paths;
};

//! Whether a folder holds photographs, as opposed to a corpus of matches.
bool isPhotoFolder(const std::string& folder);

std::vector<ImagePair> posePairs(const std::string& folder);
std::vector<ImagePair> planePairs(const std::string& folder);
std::vector<ImagePair> parallaxPairs(const std::string& folder);
std::vector<ImageSet> panoramaSets(const std::string& folder);

//! Two images of different scenes for each two scenes of pose/, twice. They have no truth.
std::vector<ImagePair> unrelatedPairs(const std::string& folder);

//! Whether a scene is among the quarter that nothing is tuned on.
bool isSetAside(const std::string& scene);

//! Throws if the image cannot be read.
cv::Mat readGrey(const std::string& path);

struct ImageFeatures
{
    std::vector<cv::KeyPoint> keypoints; //!< ALIKED's have size 1 and angle -1.
    cv::Mat descriptors;                 //!< CV_32F, but CV_8U for ORB.
    cv::Size imageSize;
};

//! @param detector "sift", "orb" or, in pose/, "aliked".
ImageFeatures loadFeatures(const std::string& imagePath, const std::string& detector);

//! Pairs of points, as OpenCV's estimators take them.
struct PointMatches
{
    std::vector<cv::Point2f> points1, points2;
};

//! The features of a pair, and the nearest neighbour in image 2 of each one in image 1.
struct MatchedPair
{
    ImageFeatures features1, features2;
    std::vector<cv::DMatch> nearest; //!< In the order of image 1, with Lowe's ratio as distance.
    std::vector<uchar> mutual;       //!< For each of them, whether it is the nearest both ways.

    //! What a peer gets: the mutual matches whose ratio is under the limit, best first.
    std::vector<cv::DMatch> ratioTested(float limit = 0.85f) const;

    PointMatches pointsOf(const std::vector<cv::DMatch>& matches) const;
};

MatchedPair loadMatches(const ImagePair& pair, const std::string& detector);

} // namespace svmcv_test

#endif
