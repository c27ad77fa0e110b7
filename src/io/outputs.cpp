// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "outputs.hpp"

#include "../mapping/transform.hpp"

namespace cv {
namespace svmcv {

void checkType(OutputArray array, const char* name, int expected, int alternative)
{
    if (array.fixedType() && array.type() != expected && array.type() != alternative)
        CV_Error_(Error::StsBadArg,
                  ("%s is %s; expected %s", name, typeToString(array.type()).c_str(),
                   typeToString(expected).c_str()));
}

int pointType(OutputArray points, const char* name, int depth)
{
    if (!points.fixedType() || points.type() == CV_32SC2)
        return CV_MAKETYPE(depth, 2);
    checkType(points, name, CV_32FC2, CV_64FC2);
    return points.type();
}

Mat createImage(OutputArray image, Size size, int type)
{
    if (!image.isVector())
    {
        image.create(size, type);
        return image.getMat();
    }
    image.create(size.area(), 1, type);
    return Mat(size, type, image.getMat().data);
}

void writePoints(const Frame& frame, const float* x, const float* y, int size, const char* name,
                 OutputArray output)
{
    if (!output.needed())
        return;
    Mat points(size, 1, pointType(output, name, CV_64F));
    for (int i = 0; i < size; ++i)
        setPoint(points, i, frame.toCaller(x[i], y[i]));
    points.copyTo(output);
}

void writeMatrices(const std::vector<Mat>& matrices, const char* name, OutputArrayOfArrays output)
{
    if (!output.needed())
        return;
    if (!output.isMatVector() && !output.isUMatVector())
        CV_Error_(Error::StsBadArg, ("%s is no list of matrices; expected a vector of Mat", name));
    output.create(static_cast<int>(matrices.size()), 1, CV_64F);
    output.assign(matrices);
}

} // namespace svmcv
} // namespace cv
