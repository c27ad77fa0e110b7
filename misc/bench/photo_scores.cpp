// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_scores.hpp"

#include "../../test/support/modules.hpp"

#include "opencv2/imgproc.hpp"

#include <ctime>
#include <stdexcept>

namespace svmcv_test {
namespace {

using namespace cv;

const int PLANE_GRID = 16;          // px
const double OVERLAP_THRESHOLD = 4; // px, for the homography that gives the overlap
const int OVERLAP_MARGIN = 10;      // px
const int NCC_WINDOW = 7;           // px
const double NCC_NOISE = 4;         // A variance of grey levels, added to both images'.
const double NCC_TEXTURE = 25;      // The least variance of a window that counts.
const double TEAR = 5;              // px between the places of neighbouring pixels

double degreesOf(double cosine)
{
    return std::acos(std::max(-1., std::min(1., cosine))) * 180 / CV_PI;
}

Point2d through(const Matx33d& H, const Point2d& point)
{
    const Vec3d image = H * Vec3d(point.x, point.y, 1);
    return {image[0] / image[2], image[1] / image[2]};
}

bool isInside(const Point2d& point, Size size)
{
    return point.x >= 0 && point.y >= 0 && point.x <= size.width - 1 && point.y <= size.height - 1;
}

std::vector<Point2d> raysOf(const std::vector<Point2f>& points, const Matx33d& K)
{
    const Matx33d toRay = K.inv();
    std::vector<Point2d> rays;
    rays.reserve(points.size());
    for (const Point2f& point : points)
        rays.push_back(through(toRay, point));
    return rays;
}

Mat windowMean(const Mat& image)
{
    Mat mean;
    blur(image, mean, Size(NCC_WINDOW, NCC_WINDOW));
    return mean;
}

double meanNcc(const Mat& image1, const Mat& image2, const Mat& overlap)
{
    const Mat1f a = image1, b = image2;
    const Mat meanA = windowMean(a), meanB = windowMean(b);
    const Mat varianceA = windowMean(a.mul(a)) - meanA.mul(meanA);
    const Mat varianceB = windowMean(b.mul(b)) - meanB.mul(meanB);
    const Mat covariance = windowMean(a.mul(b)) - meanA.mul(meanB);
    Mat spread;
    sqrt((varianceA + NCC_NOISE).mul(varianceB + NCC_NOISE), spread);
    return mean(covariance / spread, overlap & (varianceA > NCC_TEXTURE))[0];
}

} // namespace

double poseErrorOf(const ImagePair& pair, const PoseEstimate& pose)
{
    if (!pose.found())
        return NO_POSE;
    const Vec3d t = pose.t;
    return std::max(degreesOf((Matx33d(pose.R).ddot(pair.R) - 1) / 2),
                    degreesOf(t.dot(pair.t) / (norm(t) * norm(pair.t))));
}

PoseEstimate poseOfEssential(const ImagePair& pair, const Mat& E, const PointMatches& matches,
                             const Mat& mask)
{
    PoseEstimate pose;
    Mat inliers = mask.clone();
    if (E.size() == Size(3, 3) && !matches.points1.empty())
        recoverPose(E, raysOf(matches.points1, pair.K1), raysOf(matches.points2, pair.K2),
                    Matx33d::eye(), pose.R, pose.t, inliers);
    return pose;
}

PoseEstimate poseOfFundamental(const ImagePair& pair, const Mat& F, const PointMatches& matches,
                               const Mat& mask)
{
    if (F.size() != Size(3, 3))
        return {};
    return poseOfEssential(pair, Mat(pair.K2.t() * Matx33d(F) * pair.K1), matches, mask);
}

Mat magsacFundamental(const PointMatches& matches, Mat& mask)
{
    try
    {
        return findFundamentalMat(matches.points1, matches.points2, USAC_MAGSAC, 1, 0.999, 10000,
                                  mask);
    }
    catch (const Exception&)
    {
        return {}; // Some versions throw on few or degenerate matches.
    }
}

Mat magsacEssential(const ImagePair& pair, const PointMatches& matches, Mat& mask)
{
    const double focal = (pair.K1(0, 0) + pair.K1(1, 1) + pair.K2(0, 0) + pair.K2(1, 1)) / 4;
    try
    {
        return findEssentialMat(raysOf(matches.points1, pair.K1), raysOf(matches.points2, pair.K2),
                                Matx33d::eye(), USAC_MAGSAC, 0.999, 1 / focal, 1000, mask);
    }
    catch (const Exception&)
    {
        return {};
    }
}

PoseEstimate magsacPose(const ImagePair& pair, const PointMatches& matches)
{
    Mat mask;
    const Mat E = magsacEssential(pair, matches, mask);
    return poseOfEssential(pair, E, matches, mask);
}

std::vector<double> trueSampsonErrors(const ImagePair& pair, const PointMatches& matches)
{
    const Vec3d& t = pair.t;
    const Matx33d cross(0, -t[2], t[1], t[2], 0, -t[0], -t[1], t[0], 0);
    const Matx33d F = pair.K2.inv().t() * cross * pair.R * pair.K1.inv();
    std::vector<double> errors(matches.points1.size());
    for (size_t i = 0; i < errors.size(); ++i)
    {
        const Point2f p1 = matches.points1[i], p2 = matches.points2[i];
        errors[i] = std::sqrt(sampsonDistance(Vec3d(p1.x, p1.y, 1), Vec3d(p2.x, p2.y, 1), F));
    }
    return errors;
}

std::vector<double> trueTransferErrors(const ImagePair& pair, const PointMatches& matches)
{
    std::vector<double> errors(matches.points1.size());
    for (size_t i = 0; i < errors.size(); ++i)
        errors[i] = norm(through(pair.H, matches.points1[i]) - Point2d(matches.points2[i]));
    return errors;
}

double areaUnderCurve(const std::vector<double>& errors, double limit)
{
    double sum = 0;
    for (const double error : errors)
        sum += std::max(0., 1 - error / limit);
    return 100 * sum / static_cast<double>(errors.size());
}

double planeErrorOf(const ImagePair& pair, const Mat& H, Size size1, Size size2)
{
    if (H.empty())
        return HUGE_VAL;
    const Matx33d found = H;
    double sum = 0;
    int count = 0;
    for (Point point; point.y < size1.height; point.y += PLANE_GRID)
        for (point.x = 0; point.x < size1.width; point.x += PLANE_GRID)
            if (isInside(through(pair.H, point), size2))
            {
                sum += norm(through(found, point) - through(pair.H, point));
                ++count;
            }
    return sum / count;
}

Mat mapOfHomography(const Mat& H, Size size1)
{
    const Matx33d matrix = H;
    Mat_<Point2f> map(size1);
    for (Point point; point.y < size1.height; ++point.y)
        for (point.x = 0; point.x < size1.width; ++point.x)
            map(point) = through(matrix, point);
    return Mat(map);
}

WarpJudge::WarpJudge(const ImagePair& pair, const MatchedPair& sift)
    : image1(readGrey(pair.path1)), image2(readGrey(pair.path2))
{
    const PointMatches matches = sift.pointsOf(sift.ratioTested());
    homography = findHomography(matches.points1, matches.points2, USAC_MAGSAC, OVERLAP_THRESHOLD);
    if (homography.empty())
        throw std::runtime_error("the images of '" + pair.scene + "' do not overlap");
    warpPerspective(Mat1b(image2.size(), 255), overlap, homography, image1.size(),
                    INTER_NEAREST | WARP_INVERSE_MAP);
    erode(overlap, overlap, Mat(), Point(-1, -1), OVERLAP_MARGIN);
}

WarpScore WarpJudge::score(const Mat& map) const
{
    CV_Assert(map.type() == CV_32FC2 && map.size() == image1.size());
    Mat pulled;
    remap(image2, pulled, map, noArray(), INTER_LINEAR);
    WarpScore result = {meanNcc(image1, pulled, overlap), false, false};
    bool upright = false, mirrored = false;
    for (int y = 0; y + 1 < map.rows; ++y)
        for (int x = 0; x + 1 < map.cols; ++x)
        {
            const Point2d here = map.at<Point2f>(y, x), right = map.at<Point2f>(y, x + 1),
                          below = map.at<Point2f>(y + 1, x);
            if (!isInside(here, image2.size()) || !isInside(right, image2.size()) ||
                !isInside(below, image2.size()))
                continue;
            result.tears = result.tears || norm(right - here) > TEAR || norm(below - here) > TEAR;
            ((right - here).cross(below - here) > 0 ? upright : mirrored) = true;
        }
    result.folds = upright && mirrored;
    return result;
}

double threadTimeMs()
{
    timespec now = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

} // namespace svmcv_test
