// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "stitching_rotation.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Focal lengths are tried in these steps, up to 6 diagonals.
const double FOCAL_STEP = 1.4;
const int FOCAL_STEPS = 11;

//! Matches are left out by their errors under a normal lens, and never below twice the number
//! that fixes a homography.
const double NORMAL_FOCAL_LENGTH = 1;
const size_t MIN_LEFT = 8;

//! The rotation that fits best for one focal length (Kabsch).
class Rotation
{
public:
    Rotation(const std::vector<CentredMatch>& matches, double focal, double zoom)
        : focal1_(focal), focal2_(focal * zoom)
    {
        Matx33d products, u, vt;
        for (const CentredMatch& match : matches)
            products += rayOf(match.target, focal2_) * rayOf(match.source, focal1_).t();
        Vec3d values;
        SVD::compute(products, values, u, vt);
        matrix_ = u * Matx33d::diag(Vec3d(1, 1, determinant(u * vt))) * vt;
        cost_ = focal1_ * focal2_ * (static_cast<double>(matches.size()) - matrix_.dot(products));
    }

    double cost() const { return cost_; }

    double errorOf(const CentredMatch& match) const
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
        return Vec3d(point.x, point.y, focal) / std::sqrt(point.dot(point) + focal * focal);
    }

    double focal1_, focal2_, cost_;
    Matx33d matrix_;
};

//! The spread of the targets over that of the sources.
double zoomOf(const std::vector<CentredMatch>& matches)
{
    double spread1 = DBL_MIN, spread2 = DBL_MIN;
    for (size_t i = 0, half = matches.size() / 2; i < half; ++i)
    {
        spread1 += norm(matches[i].source - matches[i + half].source);
        spread2 += norm(matches[i].target - matches[i + half].target);
    }
    return spread2 / spread1;
}

//! The first local minimum of the cost, or the longest lens if it falls that far. False if it only
//! rises.
bool findMinimum(const std::vector<CentredMatch>& matches, double diagonal, double zoom,
                 Matx33d& homography)
{
    double focal = MIN_FOCAL_LENGTH * diagonal, last = -HUGE_VAL;
    bool fell = false;
    for (int step = 0; step < FOCAL_STEPS; ++step)
    {
        const Rotation rotation(matches, focal, zoom);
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

} // namespace

bool fitRotation(std::vector<CentredMatch>& matches, double diagonal, Matx33d& homography)
{
    std::vector<CentredMatch> left = matches;
    while (left.size() >= MIN_LEFT)
    {
        const double zoom = zoomOf(left);
        if (findMinimum(left, diagonal, zoom, homography))
        {
            matches = left;
            return true;
        }
        const Rotation rotation(left, NORMAL_FOCAL_LENGTH * diagonal, zoom);
        std::vector<std::pair<double, size_t>> errors;
        for (size_t i = 0; i < left.size(); ++i)
            errors.emplace_back(rotation.errorOf(left[i]), i);
        std::sort(errors.begin(), errors.end());
        std::vector<CentredMatch> best;
        for (size_t k = 0; k < left.size() * 3 / 4; ++k)
            best.push_back(left[errors[k].second]);
        left.swap(best);
    }
    return false;
}

} // namespace svmcv
} // namespace cv
