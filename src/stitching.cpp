// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "opencv2/svmcv/stitching.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "stitching_rotation.hpp"

#include "opencv2/stitching/detail/autocalib.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Brown and Lowe, "Automatic Panoramic Image Stitching using Invariant Features", accept a pair
//! with more inliers than 8 + 0.3 x its matches. cv::Stitcher's confidence is the ratio of the two.
double confidenceOf(int inliers, size_t matches)
{
    return inliers / (8 + 0.3 * static_cast<double>(matches));
}

Point2d middleOf(const detail::ImageFeatures& features)
{
    return Point2d(features.img_size) / 2;
}

Matx33d shiftBy(const Point2d& step)
{
    return {1, 0, step.x, 0, 1, step.y, 0, 0, 1};
}

//! Whether the focal length that the stitcher reads from a homography is too short for any lens.
bool impliesNoLens(const Matx33d& homography, double diagonal)
{
    double focal1 = 0, focal2 = 0;
    bool known1 = false, known2 = false;
    detail::focalsFromHomography(Mat(homography), focal1, focal2, known1, known2);
    return known1 && known2 && std::sqrt(focal1 * focal2) < MIN_FOCAL_LENGTH * diagonal;
}

//! Whether the matches span under half of the image either way. A homography's perspective is then
//! a guess, and the rotations that the stitcher chains from it can derail its bundle adjustment.
bool isNarrow(const std::vector<CentredMatch>& matches, Size size)
{
    Point2d low(DBL_MAX, DBL_MAX), high = -low;
    for (const CentredMatch& match : matches)
    {
        low = Point2d(std::min(low.x, match.source.x), std::min(low.y, match.source.y));
        high = Point2d(std::max(high.x, match.source.x), std::max(high.y, match.source.y));
    }
    return 2 * (high.x - low.x) < size.width || 2 * (high.y - low.y) < size.height;
}

//! The cameras of a panorama have their origin in the middle, and only rotate.
void adaptToPanorama(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
                     detail::MatchesInfo& info)
{
    const Point2d middle1 = middleOf(features1), middle2 = middleOf(features2);
    std::vector<CentredMatch> inliers(info.matches.size());
    for (int i = 0; i < info.num_inliers; ++i)
        inliers[i] = {Point2d(features1.keypoints[info.matches[i].queryIdx].pt) - middle1,
                      Point2d(features2.keypoints[info.matches[i].trainIdx].pt) - middle2, i};
    Matx33d homography = shiftBy(-middle2) * Matx33d(info.H) * shiftBy(middle1), rotation;
    const double diagonal = 2 * norm(middle1);
    if (diagonal > 0 && fitRotation(inliers, diagonal, rotation) &&
        (inliers.size() < info.matches.size() || impliesNoLens(homography, diagonal) ||
         isNarrow(inliers, features1.img_size)))
    {
        homography = rotation;
        info.num_inliers = static_cast<int>(inliers.size());
        info.inliers_mask.assign(info.matches.size(), 0);
        for (const CentredMatch& inlier : inliers)
            info.inliers_mask[inlier.row] = 1;
    }
    info.H = Mat(homography * (homography(2, 2) != 0 ? 1 / homography(2, 2) : 1));
}

class StitchingMatcher CV_FINAL : public detail::FeaturesMatcher
{
public:
    explicit StitchingMatcher(int method)
        : FeaturesMatcher(true), filter_(CorrespondenceViewFilter::create(method))
    {
    }

protected:
    using FeaturesMatcher::match;

    void match(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
               detail::MatchesInfo& info) CV_OVERRIDE
    {
        const Mat homography = filter_
                                   ->match(features1.keypoints, features1.descriptors,
                                           features2.keypoints, features2.descriptors, info.matches)
                                   ->getHomography();
        if (homography.empty())
            info.matches.clear();
        info.inliers_mask.assign(info.matches.size(), 1);
        info.num_inliers = static_cast<int>(info.matches.size());
        info.confidence = confidenceOf(info.num_inliers, info.matches.size());
        info.H = homography;
        if (!homography.empty() && filter_->getMethod() == METHOD_HOMOGRAPHY)
            adaptToPanorama(features1, features2, info);
    }

private:
    const Ptr<CorrespondenceViewFilter> filter_;
};

} // namespace

Ptr<detail::FeaturesMatcher> createStitchingMatcher(int method)
{
    if (method != METHOD_HOMOGRAPHY && method != METHOD_AFFINE && method != METHOD_SIMILARITY)
        CV_Error_(Error::StsOutOfRange, ("method is %d; expected METHOD_HOMOGRAPHY (5), "
                                         "METHOD_AFFINE (6) or METHOD_SIMILARITY (7)",
                                         method));
    return makePtr<StitchingMatcher>(method);
}

} // namespace svmcv
} // namespace cv

#endif
