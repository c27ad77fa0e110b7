// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_DESCRIBE_HPP
#define OPENCV_SVMCV_DESCRIBE_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! The shape and type of an array, for an error message.
inline String describe(const Mat& array)
{
    if (array.empty())
        return "empty";
    String text;
    for (int i = 0; i < array.dims; ++i)
        text += format(i ? " x %d" : "%d", array.size[i]);
    return text + " " + typeToString(array.type());
}

} // namespace svmcv
} // namespace cv

#endif
