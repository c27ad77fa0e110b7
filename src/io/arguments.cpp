// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "arguments.hpp"

namespace cv {
namespace svmcv {
namespace {

void checkCount(size_t count, const char* name)
{
    if (count > static_cast<size_t>(MAX_MATCHES))
        CV_Error_(Error::StsOutOfRange, ("%s has %zu entries; expected at most %d", name, count,
                                         static_cast<int>(MAX_MATCHES)));
}

inline void checkIndex(int index, size_t match, const char* field, size_t size, const char* list)
{
    if (static_cast<size_t>(index) >= size)
        CV_Error_(Error::StsOutOfRange,
                  ("matches: match %zu has %s %d; expected an index into %s, whose size is %zu",
                   match, field, index, list, size));
}

//! A negative imgIdx is one that was never set.
void checkOneTrainImage(const std::vector<DMatch>& list)
{
    int image = -1;
    for (size_t i = 0; i < list.size(); ++i)
    {
        if (list[i].imgIdx == image || list[i].imgIdx < 0)
            continue;
        if (image >= 0)
            CV_Error_(Error::StsBadArg,
                      ("matches: match %zu has imgIdx %d, and an earlier one has %d; expected "
                       "matches into one train image. Group them by imgIdx, and filter each group "
                       "with the keypoints of its image",
                       i, list[i].imgIdx, image));
        image = list[i].imgIdx;
    }
}

/** Converts N x 3 rows to points of the image plane. The third column divides the others if it is
constant, or if the rows are unit rays in front of the camera. A constant 0 is the Z of a board.

Any other column may be a homogeneous scale or a confidence. Nothing tells the two apart for sure,
and either mistake gives wrong points in silence, so it throws.
*/
Mat removeThirdColumn(const Mat& given, const char* name)
{
    const double scaleRounding = 2 * FLT_EPSILON; // of a division in floats
    const double lengthRounding = 0.01;           // of a squared length, with three decimals
    const Mat_<double> rows = given;
    Mat points(rows.rows, 1, CV_64FC2, Scalar::all(NAN));
    const double* first = nullptr;
    bool constant = true, unitRays = true, inFront = true;
    for (int i = 0; i < rows.rows; ++i)
    {
        const Point3d row(rows(i, 0), rows(i, 1), rows(i, 2));
        if (!isFinite(Point2d(row.x, row.y)) || !std::isfinite(row.z))
            continue;
        first = first ? first : &rows(i, 2);
        constant = constant && std::abs(row.z - *first) <= scaleRounding * std::abs(*first);
        unitRays = unitRays && std::abs(row.dot(row) - 1) <= lengthRounding;
        inFront = inFront && row.z > 0;
        points.at<Point2d>(i) = Point2d(row.x, row.y) / (row.z != 0 ? row.z : 1);
    }
    if (!constant && !unitRays)
        CV_Error_(
            Error::StsBadArg,
            ("%s is N x 3, and its third column varies; expected a constant one, or unit rays "
             "in front of the camera. If the points are homogeneous, divide by that column, "
             "as convertPointsFromHomogeneous does. If it is a confidence, pass the first two "
             "columns",
             name));
    if (!constant && !inFront)
        CV_Error_(Error::StsBadArg,
                  ("%s holds unit rays whose z is not positive; expected rays in front of the "
                   "camera. Of a 360 degree camera, pass the pixels, or one hemisphere at a time, "
                   "rotated to the front. If the points are homogeneous, divide by z",
                   name));
    return points;
}

Matx33d readCameraMatrix(const Mat& given, int number)
{
    if (given.dims != 2 || given.size() != Size(3, 3) || given.channels() != 1)
        CV_Error_(Error::StsBadArg, ("cameraMatrix%d is %s; expected 3 x 3, for both cameras",
                                     number, describe(given).c_str()));
    Matx33d k;
    given.convertTo(k, CV_64F);
    const auto refuse = [&](const char* expected) {
        CV_Error_(Error::StsBadArg,
                  ("cameraMatrix%d is [%g %g %g; %g %g %g; %g %g %g]; expected %s", number, k(0, 0),
                   k(0, 1), k(0, 2), k(1, 0), k(1, 1), k(1, 2), k(2, 0), k(2, 1), k(2, 2),
                   expected));
    };
    if (!checkRange(k))
        refuse("finite numbers");
    // A decomposition leaves rounding errors in place of the zeros.
    if (std::abs(k(1, 0)) > FLT_EPSILON * std::abs(k(1, 1)) ||
        std::hypot(k(2, 0) * k(0, 0), k(2, 1) * k(1, 1)) > FLT_EPSILON * square(k(2, 2)))
        refuse(k(0, 2) == 0 && k(1, 2) == 0 ? "[fx s cx; 0 fy cy; 0 0 1]. Transpose it"
                                            : "[fx s cx; 0 fy cy; 0 0 1]");
    k(1, 0) = k(2, 0) = k(2, 1) = 0;
    if (!std::isnormal(determinant(k)) || !checkRange(k / k(2, 2)))
        refuse("a matrix that is not singular");
    return k / k(2, 2);
}

std::vector<double> readDistortion(const Mat& given, int number)
{
    if (given.empty())
        return {};
    const int count = given.checkVector(1, -1, false);
    if (count != 4 && count != 5 && count != 8 && count != 12 && count != 14)
        CV_Error_(Error::StsBadArg,
                  ("distCoeffs%d is %s; expected 4, 5, 8, 12 or 14 numbers, or none", number,
                   describe(given).c_str()));
    Mat wide;
    given.convertTo(wide, CV_64F);
    if (!checkRange(wide))
        CV_Error_(
            Error::StsBadArg,
            ("distCoeffs%d has an entry that is not finite; expected finite numbers", number));
    const double* first = wide.ptr<double>();
    const bool none = std::all_of(first, first + count, [](double entry) { return entry == 0; });
    return std::vector<double>(first, first + (none ? 0 : count));
}

} // namespace

PointList readPoints(InputArray points, const char* name)
{
    const Mat array = points.getMat();
    if (array.empty())
        return PointList();
    const int width = array.checkVector(2, -1, false) >= 0 ? 2 : 3;
    const int count = array.checkVector(width, -1, false);
    if (count < 0)
    {
        const bool transposed = array.channels() == 1 && (array.rows == 2 || array.rows == 3);
        CV_Error_(Error::StsBadArg,
                  ("%s is %s; expected N x 2 or N x 3, or a vector of such points%s", name,
                   describe(array).c_str(), transposed ? ". Transpose it" : ""));
    }
    checkCount(count, name);

    const int sizes[] = {count, width};
    Mat rows = (array.isContinuous() ? array : array.clone()).reshape(1, 2, sizes);
    if (width == 3)
        rows = removeThirdColumn(rows, name);
    else if (rows.depth() != CV_32F && rows.depth() != CV_64F)
        rows.convertTo(rows, CV_64F);
    return PointList(rows);
}

std::pair<PointList, PointList> readPointPairs(InputArray srcPoints, InputArray dstPoints)
{
    const PointList sources = readPoints(srcPoints, "srcPoints");
    const PointList targets = readPoints(dstPoints, "dstPoints");
    if (sources.size() != targets.size())
        CV_Error_(
            Error::StsUnmatchedSizes,
            ("srcPoints has %d points (%s) and dstPoints has %d (%s); expected as many in both",
             sources.size(), describe(srcPoints.getMat()).c_str(), targets.size(),
             describe(dstPoints.getMat()).c_str()));
    return std::make_pair(sources, targets);
}

Matches readMatches(InputArray srcPoints, InputArray dstPoints)
{
    const std::pair<PointList, PointList> points = readPointPairs(srcPoints, dstPoints);
    return makeMatches(points.first, points.second);
}

Matches readMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<DMatch>& list)
{
    checkCount(list.size(), "matches");
    checkOneTrainImage(list);
    for (size_t i = 0; i < list.size(); ++i)
    {
        checkIndex(list[i].queryIdx, i, "queryIdx", keypoints1.size(), "keypoints1");
        checkIndex(list[i].trainIdx, i, "trainIdx", keypoints2.size(), "keypoints2");
    }
    return makeMatches(keypoints1, keypoints2, list);
}

Matches readMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<std::vector<DMatch>>& rows, std::vector<DMatch>& entries)
{
    size_t total = 0;
    for (const std::vector<DMatch>& row : rows)
        total += row.size();
    checkCount(total, "matches");
    entries.clear();
    entries.reserve(total);
    std::vector<int> rowStart;
    rowStart.reserve(total);
    for (const std::vector<DMatch>& row : rows)
    {
        rowStart.insert(rowStart.end(), row.size(), static_cast<int>(entries.size()));
        entries.insert(entries.end(), row.begin(), row.end());
    }

    Matches matches = readMatches(keypoints1, keypoints2, entries);
    matches.first.resize(matches.row.size());
    for (int i = 0; i < matches.pairs.size(); ++i)
    {
        const bool continues = i > 0 && rowStart[matches.row[i]] == rowStart[matches.row[i - 1]];
        matches.first[i] = continues ? matches.first[i - 1] : i;
    }
    return matches;
}

Camera readCamera(InputArray cameraMatrix, InputArray distCoeffs, int number)
{
    return {readCameraMatrix(cameraMatrix.getMat(), number),
            readDistortion(distCoeffs.getMat(), number)};
}

Cameras readCameras(InputArray cameraMatrix1, InputArray distCoeffs1, InputArray cameraMatrix2,
                    InputArray distCoeffs2)
{
    if (cameraMatrix1.empty() && distCoeffs1.empty() && cameraMatrix2.empty() &&
        distCoeffs2.empty())
        return Cameras();
    return {readCamera(cameraMatrix1, distCoeffs1, 1), readCamera(cameraMatrix2, distCoeffs2, 2)};
}

void checkType(OutputArray array, const char* name, int expected, int alternative)
{
    if (array.fixedType() && array.type() != expected && array.type() != alternative)
        CV_Error_(Error::StsBadArg,
                  ("%s is %s; expected %s", name, typeToString(array.type()).c_str(),
                   typeToString(expected).c_str()));
}

void checkSettings(const Settings& settings)
{
    if (!(settings.method >= METHOD_SHEETS && settings.method <= METHOD_RIGID) &&
        !(settings.method >= METHOD_HOMOGRAPHY && settings.method <= METHOD_SIMILARITY) &&
        settings.method != METHOD_EUCLIDEAN && settings.method != METHOD_TRANSLATION)
        CV_Error_(Error::StsOutOfRange,
                  ("method is %d; expected METHOD_SHEETS (0), METHOD_GLOBAL (1), METHOD_RIGID (2), "
                   "METHOD_HOMOGRAPHY (5), METHOD_AFFINE (6), METHOD_SIMILARITY (7), "
                   "METHOD_EUCLIDEAN (9) or METHOD_TRANSLATION (10)",
                   settings.method));
    if (!(settings.threshold >= 0 && settings.threshold <= DBL_MAX))
        CV_Error_(Error::StsOutOfRange,
                  ("threshold is %g; expected a finite number of pixels, 0 (automatic) or more",
                   settings.threshold));
    if (settings.maxSheets < 0)
        CV_Error_(Error::StsOutOfRange,
                  ("maxSheets is %d; expected 0 (all) or more", settings.maxSheets));
}

} // namespace svmcv
} // namespace cv
