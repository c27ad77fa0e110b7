// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Conversions between NumPy's arrays and cv::Mat. Only arrays and attributes cross the boundary, so
// the package works beside a cv2 of any version, or none.

#ifndef OPENCV_SVMCV_PYTHON_ARRAYS_HPP
#define OPENCV_SVMCV_PYTHON_ARRAYS_HPP

#include <pybind11/numpy.h>

#include "opencv2/core.hpp"

#include <string>

namespace svmcv_python {

namespace py = pybind11;

using Object = const py::object&;

constexpr int ALIGNED = py::detail::npy_api::NPY_ARRAY_ALIGNED_;
constexpr int PACKED = py::array::c_style | ALIGNED;

//! Its constructor copies only an array that is not already packed and of type T.
template <typename T>
using Packed = py::array_t<T, PACKED | py::array::forcecast>;

//! A Mat on the memory of an array, which it keeps alive.
struct Input
{
    py::object owner;
    cv::Mat mat;
};

inline bool isSequence(const py::handle& object)
{
    return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

std::string typeName(const py::handle& object);

//! Anything of which numpy.asarray makes numbers.
py::array numbersOf(Object object, const char* name);

//! Drops a leading axis of 1 from an array that has one axis more than `axes`.
py::array withoutBatch(py::array array, int axes);

[[noreturn]] void refuseShape(const py::array& array, const char* name, const char* expected);

//! Points or an image: a third axis becomes the channels. None is an empty Mat, as in cv2.
Input inputOf(Object object, const char* name);

//! As inputOf, for an image or its mask, which may hold bools. Its Mat need not be continuous.
Input imageOf(Object object, const char* name);

//! As inputOf, for what has no channels.
Input matrixOf(Object object, const char* name);

struct Descriptors
{
    //! Floats of any width become CV_32F, and bools are packed into bytes.
    Descriptors(Object object, const char* name);

    Input rows;
    int normType = 0; //!< cv::NORM_HAMMING for bools, else 0
};

//! An array on the Mat's memory. As in cv2, `given` is filled instead if its shape and type fit.
py::object outputOf(const cv::Mat& mat, int type, Object given = py::none());

//! A Mat on the memory of `given` if that can take a result of this type in place, or an empty one.
cv::Mat bufferOf(Object given, int type);

} // namespace svmcv_python

#endif
