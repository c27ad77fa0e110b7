// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_PHOTO_SCORES_HPP
#define OPENCV_SVMCV_BENCH_PHOTO_SCORES_HPP

#include "photo_data.hpp"

// How results on photographs are scored. doc/results.md gives the definitions.

namespace svmcv_test {

const double NO_POSE = 180;       //!< The error without a pose, in degrees.
const double POSE_AUC_LIMIT = 10; //!< Degrees.
const double POSE_BLUNDER = 20;   //!< Degrees.
const double PLANE_AUC_LIMIT = 5; //!< Pixels.
const double PLANE_BLUNDER = 10;  //!< Pixels.

//! x2 = R x1 + t. Either may be empty.
struct PoseEstimate
{
    cv::Mat R, t;

    bool found() const { return !R.empty() && !t.empty(); }
};

//! The larger of the angles of rotation and of translation, sign included, in degrees.
double poseErrorOf(const ImagePair& pair, const PoseEstimate& pose);

//! recoverPose() on K2' F K1. The mask, if any, says which matches are inliers. F may be empty.
PoseEstimate poseOfFundamental(const ImagePair& pair, const cv::Mat& F, const PointMatches& matches,
                               const cv::Mat& mask = cv::Mat());

//! The same from an essential matrix.
PoseEstimate poseOfEssential(const ImagePair& pair, const cv::Mat& E, const PointMatches& matches,
                             const cv::Mat& mask = cv::Mat());

//! The peer MAGSAC-F: findFundamentalMat(USAC_MAGSAC, 1, 0.999, 10000). Empty if it fails.
cv::Mat magsacFundamental(const PointMatches& matches, cv::Mat& mask);

//! The peer MAGSAC-E: findEssentialMat(USAC_MAGSAC, 0.999, 1 px, 1000). Empty if it fails.
cv::Mat magsacEssential(const ImagePair& pair, const PointMatches& matches, cv::Mat& mask);

//! MAGSAC-E, then recoverPose().
PoseEstimate magsacPose(const ImagePair& pair, const PointMatches& matches);

//! The Sampson distance of each match from the pair's true geometry, in pixels.
std::vector<double> trueSampsonErrors(const ImagePair& pair, const PointMatches& matches);

//! The distance of each match from the pair's true homography in image 2, in pixels.
std::vector<double> trueTransferErrors(const ImagePair& pair, const PointMatches& matches);

//! The mean of max(0, 1 - error / limit), in percent.
double areaUnderCurve(const std::vector<double>& errors, double limit);

//! The mean distance from the truth over a grid of image 1, where that lands in image 2, in
//! pixels. HUGE_VAL if H is empty.
double planeErrorOf(const ImagePair& pair, const cv::Mat& H, cv::Size size1, cv::Size size2);

//! For each pixel of image 1, where H takes it: CV_32FC2.
cv::Mat mapOfHomography(const cv::Mat& H, cv::Size size1);

struct WarpScore
{
    double ncc;
    bool tears, folds;
};

//! Scores the maps that pull image 2 of a pair into the frame of image 1.
class WarpJudge
{
public:
    //! @param sift Its MAGSAC homography gives the overlap in which images are compared.
    WarpJudge(const ImagePair& pair, const MatchedPair& sift);

    //! @param map For each pixel of image 1, its place in image 2: CV_32FC2.
    WarpScore score(const cv::Mat& map) const;

    cv::Mat image1, image2; //!< Grey.
    cv::Mat homography;

private:
    cv::Mat overlap;
};

//! This thread's processor time, which leaves out what other programs take.
double threadTimeMs();

} // namespace svmcv_test

#endif
