// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The extension behind `import svmcv`, with the names, arguments and results of cv2.svmcv. Each
// call converts its arguments, runs the library without the GIL, and converts the results.

#include "convert.hpp"

#include "opencv2/core/utility.hpp"
#include "opencv2/svmcv.hpp"

PYBIND11_DECLARE_HOLDER_TYPE(T, cv::Ptr<T>)

namespace svmcv_python {
namespace {

using namespace pybind11::literals;
using Filter = cv::svmcv::CorrespondenceViewFilter;
using Views = cv::svmcv::CorrespondenceViews;
using Object = const py::object&;
using Unlocked = py::call_guard<py::gil_scoped_release>;

template <typename Call>
auto unlocked(const Call& call) -> decltype(call())
{
    const py::gil_scoped_release release;
    return call();
}

std::string pathOf(Object filename)
{
    return py::bytes(py::module_::import("os").attr("fsencode")(filename));
}

py::tuple filterPoints(const Filter& filter, Object srcPoints, Object dstPoints, Object given)
{
    const Input src = inputOf(srcPoints, "srcPoints"), dst = inputOf(dstPoints, "dstPoints");
    cv::Mat mask;
    const auto views = unlocked([&] { return filter.filter(src.mat, dst.mat, mask); });
    return py::make_tuple(views, outputOf(mask, CV_8U, given));
}

template <bool knn>
py::tuple filterMatches(const Filter& filter, Object keypoints1, Object keypoints2, Object given)
{
    const auto first = keypointsOf(keypoints1, "keypoints1");
    const auto second = keypointsOf(keypoints2, "keypoints2");
    const Matches matches(given, knn);
    cv::Ptr<Views> views;
    std::vector<int> labels;
    {
        const py::gil_scoped_release release;
        std::vector<cv::DMatch> inliers;
        views = knn ? filter.filterKnnMatches(first, second, matches.rows(), inliers)
                    : filter.filterMatches(first, second, matches.flat(), inliers);
        views->getLabels(labels);
    }
    return py::make_tuple(views, matches.kept(labels));
}

py::tuple match(const Filter& filter, Object keypoints1, Object descriptors1, Object keypoints2,
                Object descriptors2)
{
    const auto first = keypointsOf(keypoints1, "keypoints1");
    const auto second = keypointsOf(keypoints2, "keypoints2");
    const Input rows1 = descriptorsOf(descriptors1, "descriptors1");
    const Input rows2 = descriptorsOf(descriptors2, "descriptors2");
    std::vector<cv::DMatch> matches;
    const auto views =
        unlocked([&] { return filter.match(first, rows1.mat, second, rows2.mat, matches); });
    return py::make_tuple(views, matchesLike(matches, keypoints1));
}

template <void (Views::*get)(cv::OutputArray) const, int type>
py::object getArray(const Views& views, Object given)
{
    cv::Mat result;
    unlocked([&] { (views.*get)(result); });
    return outputOf(result, type, given);
}

py::object computeResiduals(const Views& views, Object srcPoints, Object dstPoints, Object given)
{
    const Input src = inputOf(srcPoints, "srcPoints"), dst = inputOf(dstPoints, "dstPoints");
    cv::Mat residuals;
    unlocked([&] { views.computeResiduals(src.mat, dst.mat, residuals); });
    return outputOf(residuals, CV_32F, given);
}

py::tuple transform(const Views& views, Object points, Object givenMapped, Object givenValid)
{
    const Input input = inputOf(points, "points");
    cv::Mat mapped, valid;
    unlocked([&] { views.transform(input.mat, mapped, valid); });
    return py::make_tuple(outputOf(mapped, CV_32FC2, givenMapped),
                          outputOf(valid, CV_8U, givenValid));
}

py::tuple buildMap(const Views& views, std::pair<int, int> size, Object givenMap, Object givenValid)
{
    cv::Mat map, valid;
    unlocked([&] { views.buildMap(cv::Size(size.first, size.second), map, valid); });
    return py::make_tuple(outputOf(map, CV_32FC2, givenMap), outputOf(valid, CV_8U, givenValid));
}

py::object getFundamentalMat(const Views& views)
{
    const cv::Mat F = views.getFundamentalMat();
    return F.empty() ? py::none() : outputOf(F, CV_64F);
}

template <typename T>
std::string stateOf(const T& algorithm)
{
    const py::gil_scoped_release release;
    cv::FileStorage storage(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    algorithm.write(storage);
    return storage.releaseAndGetString();
}

template <typename T>
cv::Ptr<T> fromState(const std::string& state)
{
    const py::gil_scoped_release release;
    cv::Ptr<T> algorithm = T::create();
    algorithm->read(cv::FileStorage(state, cv::FileStorage::READ | cv::FileStorage::MEMORY).root());
    return algorithm;
}

// Without this, pickle's protocols 0 and 1 would abort the interpreter.
py::tuple reduce(Object self)
{
    return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                          py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
}

// A class with the calls of cv::Algorithm. Pickling stands for read() and write(), whose
// FileStorage belongs to cv2's own copy of OpenCV.
template <typename T>
py::class_<T, cv::Ptr<T>> bindAlgorithm(py::module_& module, const char* name, const char* doc)
{
    py::class_<T, cv::Ptr<T>> bound(module, name, doc);
    bound.attr("__module__") = "svmcv";
    bound.def("empty", &T::empty, "For views, whether the images do not match.")
        .def("clear", &T::clear, "Empties views. No other thread may be using them.")
        .def("getDefaultName", &T::getDefaultName, "The name of the top node in a saved file.")
        .def(
            "save",
            [](const T& self, Object filename) {
                const std::string path = pathOf(filename);
                unlocked([&] { self.save(path); });
            },
            "filename"_a, "Writes a YAML, XML or JSON file, by its extension.")
        .def(py::pickle(&stateOf<T>, &fromState<T>))
        .def("__reduce__", &reduce);
    return bound;
}

void bindViews(py::module_& module)
{
    const py::none none;
    bindAlgorithm<Views>(module, "CorrespondenceViews",
                         "What was learnt from the matches of two images: sheets and their views.")
        .def_static("create", &Views::create, "Creates empty views.")
        .def_static(
            "load",
            [](Object filename) {
                const std::string path = pathOf(filename);
                return unlocked([&] { return Views::load(path); });
            },
            "filename"_a, "Loads the views that save() wrote.")
        .def("getNumSheets", &Views::getNumSheets,
             "The number of sheets: surfaces, objects, or copies of an object.")
        .def("getLabels", &getArray<&Views::getLabels, CV_32S>, "labels"_a = none,
             "(N, 1) int32: 0 for a rejected match, else its sheet from 1, strongest first.")
        .def("getSheet", &Views::getSheet, "label"_a, Unlocked(),
             "One sheet alone. The label runs from 1 to getNumSheets().")
        .def("getSignificance", &Views::getSignificance,
             "-log10 of how many sheets as good as the strongest chance would give.")
        .def("getThreshold", &Views::getThreshold,
             "The threshold that was used, in pixels. No kept residual is above it.")
        .def("getOutline", &getArray<&Views::getOutline, CV_32FC2>, "polygon"_a = none,
             "(K, 1, 2) float32: the convex hull of the kept matches in image 1.")
        .def("computeResiduals", &computeResiduals, "srcPoints"_a, "dstPoints"_a,
             "residuals"_a = none,
             "(N, 1) float32: each match's distance in pixels from the nearest view's prediction.")
        .def("transform", &transform, "points"_a, "mapped"_a = none, "valid"_a = none,
             "Maps points from image 1 to image 2.\n\n"
             "Returns mapped, (N, 1, 2), and valid, (N, 1) uint8: 0 where there is no evidence.")
        .def("inverse", &Views::inverse, Unlocked(), "The views from image 2 to image 1.")
        .def("refine", &Views::refine, "mode"_a = 0, Unlocked(),
             "Finer views, for sub-pixel registration.")
        .def("buildMap", &buildMap, "size"_a, "map"_a = none, "valid"_a = none,
             "Builds the map with which cv2.remap pulls image 2 into the frame of image 1.\n\n"
             "size is image 1's (width, height). Returns map, (height, width, 2) float32, and\n"
             "valid, (height, width) uint8: 0 where there is no evidence.")
        .def("getFundamentalMat", &getFundamentalMat,
             "The (3, 3) matrix of METHOD_RIGID, or None where the matches do not fix one.");
}

void bindFilter(py::module_& module)
{
    bindAlgorithm<Filter>(
        module, "CorrespondenceViewFilter",
        "The settings of findCorrespondenceViews, and its forms for keypoints.\n\n"
        "Keypoints are cv2.KeyPoint objects, or rows of x, y[, size[, angle]].\n"
        "Any number of threads may share a filter whose settings stay fixed.")
        .def_static("create", &Filter::create, "method"_a = 0, "threshold"_a = 0.0,
                    "Creates a filter. See setMethod and setThreshold.")
        .def("filter", &filterPoints, "srcPoints"_a, "dstPoints"_a, "mask"_a = py::none(),
             "Filters pairs of points, as findCorrespondenceViews does. Returns views, mask.")
        .def("filterMatches", &filterMatches<false>, "keypoints1"_a, "keypoints2"_a, "matches"_a,
             "Filters cv2.DMatch objects, or rows of queryIdx, trainIdx[, distance].\n\n"
             "Returns views, inliers: the kept matches as they were given, in input order.")
        .def("filterKnnMatches", &filterMatches<true>, "keypoints1"_a, "keypoints2"_a, "matches"_a,
             "Filters the result of knnMatch, or an (N, k, 2 or 3) array. Returns views, "
             "inliers.\n\n"
             "It keeps at most one match per row and sheet. The views label every entry.")
        .def(
            "match", &match, "keypoints1"_a, "descriptors1"_a, "keypoints2"_a, "descriptors2"_a,
            "Matches float (L2) or uint8 (Hamming) descriptors, guided by the views.\n\n"
            "Returns views, matches: cv2.DMatch objects if keypoints1 holds cv2.KeyPoint objects,\n"
            "else (M, 2) int32 rows of queryIdx and trainIdx.")
        .def("setMethod", &Filter::setMethod, "method"_a,
             "Sets METHOD_SHEETS, METHOD_GLOBAL (the paper's) or METHOD_RIGID (for a camera pose).")
        .def("getMethod", &Filter::getMethod, "See setMethod.")
        .def("setThreshold", &Filter::setThreshold, "threshold"_a,
             "Sets a hard bound on the residual of a kept match, in pixels. 0 follows the noise.")
        .def("getThreshold", &Filter::getThreshold, "See setThreshold.")
        .def("setMaxSheets", &Filter::setMaxSheets, "maxSheets"_a,
             "Sets how many of the strongest sheets are kept. 0 keeps all.")
        .def("getMaxSheets", &Filter::getMaxSheets, "See setMaxSheets.");
}

void bindFunctions(py::module_& module)
{
    module.def(
        "findCorrespondenceViews",
        [](Object srcPoints, Object dstPoints, int method, double threshold, Object mask) {
            return filterPoints(*Filter::create(method, threshold), srcPoints, dstPoints, mask);
        },
        "srcPoints"_a, "dstPoints"_a, "method"_a = 0, "threshold"_a = 0.0, "mask"_a = py::none(),
        "Removes wrong matches. The arguments are those of cv2.findHomography.\n\n"
        "The points are (N, 2) or (N, 1, 2). threshold is the largest residual of a kept match in\n"
        "pixels, or 0 to follow the noise. Returns views, which are empty() if the images do not\n"
        "match, and mask, (N, 1) uint8: 1 for a kept match.");
    module.def("setNumThreads", &cv::setNumThreads, "nthreads"_a,
               "Sets the threads for one large call. cv2's setting may not reach this package.");
    module.def("getNumThreads", &cv::getNumThreads, "See setNumThreads.");

    module.attr("METHOD_SHEETS") = +cv::svmcv::METHOD_SHEETS;
    module.attr("METHOD_GLOBAL") = +cv::svmcv::METHOD_GLOBAL;
    module.attr("METHOD_RIGID") = +cv::svmcv::METHOD_RIGID;
    module.attr("MIN_MATCHES") = +cv::svmcv::MIN_MATCHES;
    module.attr("MAX_MATCHES") = +cv::svmcv::MAX_MATCHES;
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
        const bool memory = error.code == cv::Error::StsNoMem;
        PyErr_SetString(memory ? PyExc_MemoryError : PyExc_ValueError, error.err.c_str());
    }
}

} // namespace
} // namespace svmcv_python

PYBIND11_MODULE(_svmcv, module)
{
    pybind11::register_local_exception_translator(svmcv_python::translateError);
    svmcv_python::bindViews(module);
    svmcv_python::bindFilter(module);
    svmcv_python::bindFunctions(module);
}
