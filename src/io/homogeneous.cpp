// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "homogeneous.hpp"

#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

using Rows = std::vector<Point3d>;

//! Rows from which the meaning is judged, and those of them that are searched for neighbours. Fewer
//! than the least cannot show anything clearly.
const int SAMPLE = 1024, NEIGHBOUR_SAMPLE = 256, LEAST_SAMPLE = 24;

//! The cosine of 75 degrees. No pinhole camera sees a ray that is further from its axis.
const double GRAZING = 0.26;

//! As many as may be wild rows.
bool isFew(size_t count, size_t total)
{
    return count <= total / 20;
}

bool isGrazing(const Point3d& row)
{
    return row.z * row.z < GRAZING * GRAZING * row.dot(row);
}

//! Division folds the rays behind a camera onto those in front. Pixels or forward rays that were
//! scaled to unit length with any sign differ: all of the first graze, and none of the second.
bool surroundsCamera(const Rows& rows)
{
    const double rounding = 0.01; // of a squared length, with three decimals
    size_t behind = 0, grazing = 0;
    for (const Point3d& row : rows)
    {
        if (std::abs(row.dot(row) - 1) > rounding)
            return false;
        behind += row.z < 0;
        grazing += isGrazing(row);
    }
    return !isFew(std::min(behind, rows.size() - behind), rows.size()) &&
           !isFew(std::min(grazing, rows.size() - grazing), rows.size());
}

//! Regresses log |(x, y)| on log w. A scale gives the slope 1, and an unrelated number 0.
bool failsToScale(const Rows& rows)
{
    const double standardErrors = 4; // chance gives more in 3 of 100,000 calls
    Matx33d sums;
    for (const Point3d& row : rows)
    {
        const Vec3d terms(1, std::log(row.z / rows[0].z),
                          std::log(row.x * row.x + row.y * row.y) / 2);
        sums += terms * terms.t();
    }
    const auto scatter = [&](int i, int j) {
        return sums(i, j) - sums(0, i) * sums(0, j) / sums(0, 0);
    };
    if (!(scatter(1, 1) > 0))
        return false;
    const double slope = scatter(1, 2) / scatter(1, 1);
    const double variance = (scatter(2, 2) / scatter(1, 1) - slope * slope) / (sums(0, 0) - 2);
    return slope < 0.5 && 1 - slope > standardErrors * std::sqrt(std::max(variance, 0.0));
}

//! The sum of the changes of log w from each point to its nearest neighbour.
double roughness(const Rows& rows, bool divided)
{
    std::vector<Point2d> places;
    places.reserve(rows.size());
    for (const Point3d& row : rows)
        places.push_back(Point2d(row.x, row.y) / (divided ? row.z : 1));
    double sum = 0;
    for (size_t i = 0; i < rows.size(); ++i)
    {
        size_t nearest = i;
        double least = DBL_MAX;
        for (size_t j = 0; j < rows.size(); ++j)
        {
            const double distance2 = normL2Sqr<double>(places[i] - places[j]);
            if (distance2 > 0 && distance2 < least)
            {
                least = distance2;
                nearest = j;
            }
        }
        sum += std::abs(std::log(rows[i].z / rows[nearest].z));
    }
    return sum;
}

//! A permutation test: if w is no function of the place, whether that is read with or without
//! division, then shuffling leaves it about as rough.
bool ignoresPlace(const Rows& rows)
{
    const double asRough = 0.7;
    const int total = static_cast<int>(rows.size()), count = std::min(total, NEIGHBOUR_SAMPLE);
    Rows sample(count), shuffled(count);
    RNG rng;
    for (int i = 0; i < count; ++i)
    {
        shuffled[i] = sample[i] = rows[sampleIndex(i, count, total)];
        std::swap(shuffled[i].z, shuffled[rng.uniform(0, i + 1)].z);
    }
    return roughness(sample, false) >= asRough * roughness(shuffled, false) &&
           roughness(sample, true) >= asRough * roughness(shuffled, true);
}

//! The w of homogeneous pixels is an arbitrary scale, which x and y grow with, or a function of the
//! place, as depth and the denominator of a homography are. A confidence is neither.
bool holdsConfidences(Rows rows)
{
    const auto unlikePixel = [](const Point3d& row) {
        return row.x < -1 || row.y < -1 || row.z < 0;
    };
    const size_t given = rows.size();
    if (!isFew(std::count_if(rows.begin(), rows.end(), unlikePixel), given))
        return false;
    // Rays and points in space are short, or lie in front of the camera.
    const auto provesNothing = [](const Point3d& row) {
        return row.z <= 0 || row.x + row.y < 2 || !isGrazing(row);
    };
    rows.erase(std::remove_if(rows.begin(), rows.end(), provesNothing), rows.end());
    if (rows.size() < std::max<size_t>(LEAST_SAMPLE, given / 2))
        return false;
    return failsToScale(rows) && ignoresPlace(rows);
}

void checkMeaning(const Mat& wide, const char* name)
{
    const int count = std::min(wide.rows, SAMPLE);
    Rows rows;
    rows.reserve(count);
    bool varies = false;
    for (int i = 0; i < count; ++i)
    {
        const Point3d& row = *wide.ptr<Point3d>(sampleIndex(i, count, wide.rows));
        if (std::isnormal(row.dot(row)))
        {
            rows.push_back(row);
            varies = varies || row.z != rows[0].z;
        }
    }
    if (!varies)
        return;
    if (surroundsCamera(rows))
        CV_Error_(Error::StsBadArg,
                  ("%s holds unit rays on both sides of the camera, as from a 360 degree one; "
                   "expected points of one image plane. Pass the pixels of the panorama, or the "
                   "rays of one hemisphere at a time",
                   name));
    if (holdsConfidences(std::move(rows)))
        CV_Error_(Error::StsBadArg,
                  ("%s looks like rows of (x, y, confidence); expected a third coordinate that "
                   "divides the other two. Pass the first two columns, or divide them yourself if "
                   "they are homogeneous",
                   name));
}

} // namespace

Mat dehomogenise(const Mat& rows, const char* name)
{
    Mat wide = rows, points(rows.rows, 2, CV_64F);
    if (rows.depth() != CV_64F)
        rows.convertTo(wide, CV_64F);
    checkMeaning(wide, name);
    for (int i = 0; i < rows.rows; ++i)
    {
        const Point3d& row = *wide.ptr<Point3d>(i);
        *points.ptr<Point2d>(i) = Point2d(row.x / row.z, row.y / row.z);
    }
    return points;
}

} // namespace svmcv
} // namespace cv
