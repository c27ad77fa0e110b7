// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "camera_arguments.hpp"

#include "../base/describe.hpp"

namespace cv {
namespace svmcv {
namespace {

Matx33d readMatrix(const Mat& given, int number)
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
    if (k(1, 0) != 0 || k(2, 0) != 0 || k(2, 1) != 0)
        refuse(k(0, 2) == 0 && k(1, 2) == 0 ? "[fx s cx; 0 fy cy; 0 0 1]. Transpose it"
                                            : "[fx s cx; 0 fy cy; 0 0 1]");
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

Camera readCamera(InputArray cameraMatrix, InputArray distCoeffs, int number)
{
    return {readMatrix(cameraMatrix.getMat(), number), readDistortion(distCoeffs.getMat(), number)};
}

Cameras readCameras(InputArray cameraMatrix1, InputArray distCoeffs1, InputArray cameraMatrix2,
                    InputArray distCoeffs2)
{
    if (cameraMatrix1.empty() && distCoeffs1.empty() && cameraMatrix2.empty() &&
        distCoeffs2.empty())
        return Cameras();
    return {readCamera(cameraMatrix1, distCoeffs1, 1), readCamera(cameraMatrix2, distCoeffs2, 2)};
}

} // namespace svmcv
} // namespace cv
