// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "opencv2/svmcv/stitching.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "base/homography.hpp"
#include "geometry/algebra.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In diagonals: a field of view of 136 degrees. No lens that the pinhole model fits is wider.
const double MIN_FOCAL_LENGTH = 0.2;

//! The search multiplies the focal length by this factor, up to 6 diagonals.
const double FOCAL_STEP = 1.4;
const int FOCAL_STEPS = 11;

//! In diagonals. Outliers are ranked by their residuals under this normal lens.
const double NORMAL_FOCAL_LENGTH = 1;

//! Twice the minimal sample of a homography.
const size_t MIN_INLIERS = 8;

//! About this share of the features in a true overlap match, or more. Where two places only look
//! alike, a tenth as many do.
const double MATCHED_SHARE = 0.15;

//! A match in pixels from the centre of each image.
struct CentredMatch
{
    Point2d source, target;
    int row; //!< in the caller's list
};

//! The least-squares rotation between the rays of one focal length (orthogonal Procrustes).
class Rotation
{
public:
    Rotation(const std::vector<CentredMatch>& matches, double focal, double scale)
        : focal1_(focal), focal2_(focal * scale)
    {
        Matx33d correlation;
        for (const CentredMatch& match : matches)
            correlation += rayOf(match.target, focal2_) * rayOf(match.source, focal1_).t();
        matrix_ = nearestRotation(correlation);
        cost_ =
            focal1_ * focal2_ * (static_cast<double>(matches.size()) - matrix_.dot(correlation));
    }

    double cost() const { return cost_; }

    double residualOf(const CentredMatch& match) const
    {
        return norm(rayOf(match.target, focal2_) - matrix_ * rayOf(match.source, focal1_));
    }

    Matx33d homography() const
    {
        return Matx33d::diag(Vec3d(focal2_, focal2_, 1)) * matrix_ *
               Matx33d::diag(Vec3d(1 / focal1_, 1 / focal1_, 1));
    }

private:
    static Vec3d rayOf(const Point2d& point, double focal)
    {
        return normalised(Vec3d(point.x, point.y, focal));
    }

    double focal1_, focal2_, cost_;
    Matx33d matrix_;
};

//! The spread of the targets over that of the sources.
double scaleOf(const std::vector<CentredMatch>& matches)
{
    double spread1 = DBL_MIN, spread2 = DBL_MIN;
    for (size_t i = 0, half = matches.size() / 2; i < half; ++i)
    {
        spread1 += norm(matches[i].source - matches[i + half].source);
        spread2 += norm(matches[i].target - matches[i + half].target);
    }
    return spread2 / spread1;
}

//! Finds the first local minimum of the cost, or the longest lens if the cost falls that far.
//! Returns false if it only rises.
bool searchFocalLength(const std::vector<CentredMatch>& matches, double diagonal, double scale,
                       Matx33d& homography)
{
    double focal = MIN_FOCAL_LENGTH * diagonal, last = -HUGE_VAL;
    bool fell = false;
    for (int step = 0; step < FOCAL_STEPS; ++step)
    {
        const Rotation rotation(matches, focal, scale);
        if (rotation.cost() <= last)
        {
            fell = true;
            homography = rotation.homography();
        }
        else if (fell)
            break;
        last = rotation.cost();
        focal *= FOCAL_STEP;
    }
    return fell;
}

/** cv::detail::BundleAdjusterRay minimises the distances between rays times the focal length. That
cost is 0 at a focal length of 0, and where the camera has moved it may have no other minimum.

This drops the quarter of the matches with the largest residuals until it has one, and gives that
rotation's homography. If it never has one, it returns false and leaves the homography unchanged.
*/
bool fitRotation(std::vector<CentredMatch>& inliers, double diagonal, Matx33d& homography)
{
    for (; inliers.size() >= MIN_INLIERS; inliers.resize(inliers.size() * 3 / 4))
    {
        const double scale = scaleOf(inliers);
        if (searchFocalLength(inliers, diagonal, scale, homography))
            return true;
        const Rotation rotation(inliers, NORMAL_FOCAL_LENGTH * diagonal, scale);
        std::stable_sort(inliers.begin(), inliers.end(),
                         [&](const CentredMatch& a, const CentredMatch& b) {
                             return rotation.residualOf(a) < rotation.residualOf(b);
                         });
    }
    return false;
}

int countLanding(const detail::ImageFeatures& features, const Matx33d& homography, Size size)
{
    int count = 0;
    for (const KeyPoint& keypoint : features.keypoints)
        count += Rect2f(Point2f(), Size2f(size)).contains(project(homography, keypoint.pt));
    return count;
}

//! Brown and Lowe, "Automatic Panoramic Image Stitching using Invariant Features", accept a pair
//! with more inliers than 8 + 0.3 x its matches. cv::Stitcher's confidence is the ratio of the two.
//! All of our matches are inliers, so the features in the overlap tell how many there should be.
double confidenceOf(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
                    const Matx33d& homography, int inliers)
{
    const int shared = std::min(countLanding(features1, homography, features2.img_size),
                                countLanding(features2, homography.inv(), features1.img_size));
    return inliers / (8 + 0.3 * std::max<double>(inliers, MATCHED_SHARE * shared));
}

//! The cameras of a panorama have their origin in the centre, and only rotate. The stitcher starts
//! from the focal length and the rotation that it reads from a homography, which parallax or a
//! narrow overlap would derail. So it gets that of the best rotation, if there is one.
void adaptToPanorama(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
                     detail::MatchesInfo& info)
{
    const Point2d centre1 = Point2d(features1.img_size) / 2;
    const Point2d centre2 = Point2d(features2.img_size) / 2;
    std::vector<CentredMatch> inliers(info.matches.size());
    for (int i = 0; i < info.num_inliers; ++i)
        inliers[i] = {Point2d(features1.keypoints[info.matches[i].queryIdx].pt) - centre1,
                      Point2d(features2.keypoints[info.matches[i].trainIdx].pt) - centre2, i};
    Matx33d homography = Matx33d(1, 0, -centre2.x, 0, 1, -centre2.y, 0, 0, 1) * Matx33d(info.H) *
                         Matx33d(1, 0, centre1.x, 0, 1, centre1.y, 0, 0, 1);
    const double diagonal = 2 * norm(centre1);
    if (diagonal > 0 && fitRotation(inliers, diagonal, homography))
    {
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
        info.confidence = homography.empty()
                              ? 0
                              : confidenceOf(features1, features2, homography, info.num_inliers);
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
    if (method != METHOD_HOMOGRAPHY && method != METHOD_AFFINE && method != METHOD_SIMILARITY &&
        method != METHOD_EUCLIDEAN && method != METHOD_TRANSLATION)
        CV_Error_(Error::StsOutOfRange, ("method is %d; expected METHOD_HOMOGRAPHY (5), "
                                         "METHOD_AFFINE (6), METHOD_SIMILARITY (7), "
                                         "METHOD_EUCLIDEAN (9) or METHOD_TRANSLATION (10)",
                                         method));
    return makePtr<StitchingMatcher>(method);
}

} // namespace svmcv
} // namespace cv

#endif
