// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "opencv2/svmcv/stitching.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "geometry/algebra.hpp"

#include "opencv2/stitching/detail/autocalib.hpp"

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
rotation's homography. If it never has one, it returns false and leaves the matches unchanged.
*/
bool fitRotation(std::vector<CentredMatch>& matches, double diagonal, Matx33d& homography)
{
    std::vector<CentredMatch> inliers = matches;
    while (inliers.size() >= MIN_INLIERS)
    {
        const double scale = scaleOf(inliers);
        if (searchFocalLength(inliers, diagonal, scale, homography))
        {
            matches = inliers;
            return true;
        }
        const Rotation rotation(inliers, NORMAL_FOCAL_LENGTH * diagonal, scale);
        std::vector<std::pair<double, size_t>> residuals;
        for (size_t i = 0; i < inliers.size(); ++i)
            residuals.emplace_back(rotation.residualOf(inliers[i]), i);
        std::sort(residuals.begin(), residuals.end());
        std::vector<CentredMatch> best;
        for (size_t k = 0; k < inliers.size() * 3 / 4; ++k)
            best.push_back(inliers[residuals[k].second]);
        inliers.swap(best);
    }
    return false;
}

//! Brown and Lowe, "Automatic Panoramic Image Stitching using Invariant Features", accept a pair
//! with more inliers than 8 + 0.3 x its matches. cv::Stitcher's confidence is the ratio of the two.
double confidenceOf(int inliers, size_t matches)
{
    return inliers / (8 + 0.3 * static_cast<double>(matches));
}

Point2d centreOf(const detail::ImageFeatures& features)
{
    return Point2d(features.img_size) / 2;
}

Matx33d translationBy(const Point2d& step)
{
    return {1, 0, step.x, 0, 1, step.y, 0, 0, 1};
}

//! Whether the focal length that the stitcher reads from a homography is too short for any lens.
bool hasImplausibleFocalLength(const Matx33d& homography, double diagonal)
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

//! The cameras of a panorama have their origin in the centre, and only rotate.
void adaptToPanorama(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
                     detail::MatchesInfo& info)
{
    const Point2d centre1 = centreOf(features1), centre2 = centreOf(features2);
    std::vector<CentredMatch> inliers(info.matches.size());
    for (int i = 0; i < info.num_inliers; ++i)
        inliers[i] = {Point2d(features1.keypoints[info.matches[i].queryIdx].pt) - centre1,
                      Point2d(features2.keypoints[info.matches[i].trainIdx].pt) - centre2, i};
    Matx33d homography = translationBy(-centre2) * Matx33d(info.H) * translationBy(centre1),
            rotation;
    const double diagonal = 2 * norm(centre1);
    if (diagonal > 0 && fitRotation(inliers, diagonal, rotation) &&
        (inliers.size() < info.matches.size() || hasImplausibleFocalLength(homography, diagonal) ||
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
