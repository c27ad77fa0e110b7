// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "arrays.hpp"

#include <climits>
#include <vector>

namespace svmcv_python {
namespace {

//! Makes an array of rows of floats, such as [k.pt for k in keypoints], several times as fast as
//! NumPy does. Anything else comes back as it is.
py::object withRowsJoined(Object object)
{
    if (!isSequence(object))
        return object;
    // Tuples, which no other thread can change.
    const py::tuple rows(object);
    std::vector<double> values;
    size_t width = 0;
    for (const py::handle item : rows)
    {
        if (!isSequence(item))
            return object;
        const py::tuple row(py::reinterpret_borrow<py::object>(item));
        width = values.empty() ? row.size() : width;
        if (width == 0 || row.size() != width)
            return object;
        for (const py::handle value : row)
        {
            if (!PyFloat_CheckExact(value.ptr()))
                return object;
            values.push_back(PyFloat_AS_DOUBLE(value.ptr()));
        }
    }
    return values.empty() ? object : py::array_t<double>({rows.size(), width}, values.data());
}

py::array anyArrayOf(Object object, const char* name)
{
    py::array array = py::array::ensure(withRowsJoined(object));
    if (!array)
        throw py::value_error(cv::format("%s must be an array of numbers with rows of one length, "
                                         "but NumPy cannot convert this %s",
                                         name, typeName(object).c_str()));
    return array;
}

py::ssize_t extentOf(const py::array& array, int axis)
{
    return axis < array.ndim() ? array.shape(axis) : 1;
}

bool fitsMat(const py::array& array)
{
    return array.ndim() >= 1 && array.ndim() <= 3 && extentOf(array, 0) <= INT_MAX &&
           extentOf(array, 1) <= INT_MAX && extentOf(array, 2) <= CV_CN_MAX;
}

cv::Mat matOn(const py::array& packed, int depth, size_t step = cv::Mat::AUTO_STEP)
{
    return cv::Mat(static_cast<int>(extentOf(packed, 0)), static_cast<int>(extentOf(packed, 1)),
                   CV_MAKETYPE(depth, static_cast<int>(extentOf(packed, 2))),
                   const_cast<void*>(packed.data()), step);
}

template <typename T>
Input inputAs(const py::array& source, const char* name)
{
    if (!fitsMat(source))
        refuseShape(source, name, "a row for each item, of one image at a time");
    if (source.size() == 0)
        return Input();
    const Packed<T> array(source);
    return {array, matOn(array, cv::DataType<T>::depth)};
}

//! Whether the array is a crop of a packed array of T, which a Mat can describe by its step.
template <typename T>
bool isCrop(const py::array& array)
{
    const py::ssize_t bytes = sizeof(T), pixel = bytes * extentOf(array, 2);
    return array.ndim() >= 2 && array.size() > 0 && fitsMat(array) &&
           py::isinstance<py::array_t<T>>(array) && (array.flags() & ALIGNED) != 0 &&
           (array.ndim() == 2 || array.strides(2) == bytes) && array.strides(1) == pixel &&
           array.strides(0) >= pixel * array.shape(1) && array.strides(0) % bytes == 0;
}

template <typename T>
Input imageAs(const py::array& source, const char* name)
{
    if (isCrop<T>(source))
        return {source, matOn(source, cv::DataType<T>::depth, source.strides(0))};
    if (source.ndim() < 3 || (source.flags() & py::array::c_style) != 0)
        return inputAs<T>(source, name);
    // NumPy would copy image[..., ::-1] or a moved axis in runs of one pixel.
    const py::array_t<T> packed({source.shape(0), source.shape(1), source.shape(2)});
    for (py::ssize_t band = 0; band < source.shape(2); band++)
    {
        const py::tuple index = py::make_tuple(py::ellipsis(), band);
        packed[index] = source[index];
    }
    return inputAs<T>(packed, name);
}

//! Keeps the depths that mean something to a call, in either byte order.
Input inputOfNumbers(const py::array& array, const char* name)
{
    const char kind = array.dtype().kind();
    const py::ssize_t bytes = array.itemsize();
    if (kind == 'f' && bytes <= 4)
        return inputAs<float>(array, name);
    if (kind == 'u' && bytes <= 2)
        return bytes == 1 ? inputAs<uchar>(array, name) : inputAs<ushort>(array, name);
    if (kind == 'i' && bytes <= 4)
        return bytes <= 2 ? inputAs<short>(array, name) : inputAs<int>(array, name);
    return inputAs<double>(array, name);
}

py::dtype dtypeOf(int depth)
{
    switch (depth)
    {
    case CV_8U:
        return py::dtype::of<uchar>();
    case CV_32S:
        return py::dtype::of<int>();
    case CV_32F:
        return py::dtype::of<float>();
    default:
        CV_Assert(depth == CV_64F);
        return py::dtype::of<double>();
    }
}

} // namespace

std::string typeName(const py::handle& object)
{
    return Py_TYPE(object.ptr())->tp_name;
}

py::array numbersOf(Object object, const char* name)
{
    py::array array = anyArrayOf(object, name);
    const char kind = array.dtype().kind();
    if (kind != 'f' && kind != 'i' && kind != 'u')
        throw py::type_error(cv::format("%s must be an array of numbers, not a %s of %s", name,
                                        typeName(object).c_str(),
                                        std::string(py::str(array.dtype())).c_str()));
    return array;
}

py::array withoutBatch(py::array array, int axes)
{
    if (array.ndim() != axes + 1 || array.shape(0) != 1)
        return array;
    return array.reshape(std::vector<py::ssize_t>(array.shape() + 1, array.shape() + array.ndim()));
}

void refuseShape(const py::array& array, const char* name, const char* expected)
{
    throw py::value_error(cv::format("%s has shape %s; expected %s", name,
                                     std::string(py::str(array.attr("shape"))).c_str(), expected));
}

Input inputOf(Object object, const char* name)
{
    if (object.is_none())
        return Input();
    return inputOfNumbers(withoutBatch(numbersOf(object, name), 3), name);
}

Input imageOf(Object object, const char* name)
{
    if (object.is_none())
        return Input();
    const py::array array = withoutBatch(anyArrayOf(object, name), 3);
    if (array.ndim() > 3 || extentOf(array, 2) > 4)
        refuseShape(array, name,
                    "(height, width), or (height, width, bands) with 1, 3 or 4 bands. Turn "
                    "(bands, height, width) into that with numpy.moveaxis(image, 0, -1)");
    const char kind = array.dtype().kind();
    if (kind == 'b' || (kind == 'u' && array.itemsize() == 1))
        return imageAs<uchar>(array, name);
    if (kind == 'u' && array.itemsize() == 2)
        return imageAs<ushort>(array, name);
    if (kind == 'f')
        return array.itemsize() <= 4 ? imageAs<float>(array, name) : imageAs<double>(array, name);
    return inputOf(object, name);
}

Input matrixOf(Object object, const char* name)
{
    if (object.is_none())
        return Input();
    return inputOfNumbers(withoutBatch(numbersOf(object, name), 2), name);
}

Descriptors::Descriptors(Object object, const char* name)
{
    if (object.is_none())
        return;
    py::array array = withoutBatch(anyArrayOf(object, name), 2);
    if (array.size() == 0)
        return;
    if (array.dtype().kind() == 'b' && array.ndim() == 2)
    {
        array = py::module_::import("numpy").attr("packbits")(array, 1);
        normType = cv::NORM_HAMMING;
    }
    const char kind = numbersOf(array, name).dtype().kind();
    if (array.ndim() > 2)
        refuseShape(array, name, "a row for each keypoint, of one image at a time");
    if (kind != 'f' && (kind != 'u' || array.itemsize() != 1))
        throw py::value_error(
            cv::format("%s holds %s; expected floats, uint8 or bool. Convert vectors to float32, "
                       "and packed bits to uint8",
                       name, std::string(py::str(array.dtype())).c_str()));
    rows = kind == 'f' ? inputAs<float>(array, name) : inputAs<uchar>(array, name);
}

py::object outputOf(const cv::Mat& mat, int type, Object given)
{
    const bool isArray = py::isinstance<py::array>(given);
    if (isArray && !mat.empty() && given.cast<py::array>().data() == mat.data)
        return given;

    // An output of no rows has no type of its own. Its array has one, so that callers need no
    // special case.
    type = mat.empty() ? type : mat.type();
    std::vector<py::ssize_t> shape = {mat.empty() ? 0 : mat.rows, mat.empty() ? 1 : mat.cols};
    if (CV_MAT_CN(type) > 1)
        shape.push_back(CV_MAT_CN(type));
    CV_Assert(mat.empty() || mat.isContinuous());
    const py::capsule owner(new cv::Mat(mat),
                            [](void* held) { delete static_cast<cv::Mat*>(held); });
    py::array array(dtypeOf(CV_MAT_DEPTH(type)), shape, mat.data, owner);

    if (!isArray || !given.attr("dtype").equal(array.attr("dtype")) ||
        !given.attr("shape").equal(array.attr("shape")))
        return std::move(array);
    given[py::ellipsis()] = array;
    return given;
}

cv::Mat bufferOf(Object given, int type)
{
    if (!py::isinstance<py::array>(given))
        return cv::Mat();
    const py::array array(given);
    const bool fits = fitsMat(array) && array.size() > 0 && array.writeable() &&
                      (array.flags() & PACKED) == PACKED &&
                      array.dtype().equal(dtypeOf(CV_MAT_DEPTH(type)));
    return fits ? matOn(array, CV_MAT_DEPTH(type)) : cv::Mat();
}

} // namespace svmcv_python
