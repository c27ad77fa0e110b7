// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The extension behind `import svmcv`, with the names, arguments and results of cv2.svmcv.

#include "binding.hpp"

#include "opencv2/core/utility.hpp"

namespace svmcv_python {
namespace {

void bindConstants(py::module_& module)
{
    using namespace cv::svmcv;
    module.attr("__version__") =
        cv::format("%d.%d.%d", SVMCV_VERSION_MAJOR, SVMCV_VERSION_MINOR, SVMCV_VERSION_PATCH);
    module.attr("METHOD_SHEETS") = +METHOD_SHEETS;
    module.attr("METHOD_GLOBAL") = +METHOD_GLOBAL;
    module.attr("METHOD_RIGID") = +METHOD_RIGID;
    module.attr("METHOD_HOMOGRAPHY") = +METHOD_HOMOGRAPHY;
    module.attr("METHOD_AFFINE") = +METHOD_AFFINE;
    module.attr("METHOD_SIMILARITY") = +METHOD_SIMILARITY;
    module.attr("METHOD_EUCLIDEAN") = +METHOD_EUCLIDEAN;
    module.attr("METHOD_TRANSLATION") = +METHOD_TRANSLATION;
    module.attr("GEOMETRY_NONE") = +GEOMETRY_NONE;
    module.attr("GEOMETRY_GENERAL") = +GEOMETRY_GENERAL;
    module.attr("GEOMETRY_PLANAR") = +GEOMETRY_PLANAR;
    module.attr("GEOMETRY_ROTATION") = +GEOMETRY_ROTATION;
    module.attr("REFINE_SHEETS") = +REFINE_SHEETS;
    module.attr("REFINE_SEAMLESS") = +REFINE_SEAMLESS;
    module.attr("MIN_MATCHES") = +MIN_MATCHES;
    module.attr("MAX_MATCHES") = +MAX_MATCHES;
}

void bindThreads(py::module_& module)
{
    module.def("setNumThreads", &cv::setNumThreads, "nthreads"_a, Serial(),
               "Sets the threads for one large call. cv2's setting may not reach this package.");
    module.def("getNumThreads", &cv::getNumThreads, Serial(), "See setNumThreads.");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
void translateError(std::exception_ptr thrown)
{
    try
    {
        if (thrown)
            std::rethrow_exception(thrown);
    }
    catch (const cv::Exception& error)
    {
        // The message may quote a file, whose name and text need not be UTF-8.
        const auto message = py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(
            error.err.data(), static_cast<py::ssize_t>(error.err.size()), "backslashreplace"));
        PyErr_SetObject(error.code == cv::Error::StsNoMem ? PyExc_MemoryError : PyExc_ValueError,
                        message.ptr());
    }
}

} // namespace
} // namespace svmcv_python

#ifdef Py_GIL_DISABLED
PYBIND11_MODULE(_svmcv, module, pybind11::mod_gil_not_used())
#else
PYBIND11_MODULE(_svmcv, module)
#endif
{
    pybind11::register_local_exception_translator(svmcv_python::translateError);
    svmcv_python::bindViews(module);
    svmcv_python::bindIndex(module);
    svmcv_python::bindFilter(module);
    svmcv_python::bindConstants(module);
    svmcv_python::bindThreads(module);
}
