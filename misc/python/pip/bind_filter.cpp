// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "binding.hpp"

#include "../../../src/filter.hpp"

namespace svmcv_python {
namespace {

using Filter = cv::svmcv::CorrespondenceViewFilter;

const cv::svmcv::PreciseFilter& precise(const Filter& filter)
{
    return static_cast<const cv::svmcv::PreciseFilter&>(filter);
}

struct Camera
{
    Input matrix, distortion;
};

std::pair<Camera, Camera> camerasOf(Object matrix1, Object distortion1, Object matrix2,
                                    Object distortion2)
{
    return {{matrixOf(matrix1, "cameraMatrix1"), matrixOf(distortion1, "distCoeffs1")},
            {matrixOf(matrix2, "cameraMatrix2"), matrixOf(distortion2, "distCoeffs2")}};
}

//! `call` takes the two lists of points and the mask, and gives the views.
template <typename Call>
py::tuple callOnPoints(Object srcPoints, Object dstPoints, Object givenMask, const Call& call)
{
    const Input src = inputOf(srcPoints, "srcPoints"), dst = inputOf(dstPoints, "dstPoints");
    cv::Mat mask;
    const cv::Ptr<Views> views = unlocked([&] { return call(src.mat, dst.mat, mask); });
    return py::make_tuple(views, outputOf(mask, CV_8U, givenMask));
}

py::tuple filterPoints(const Filter& filter, Object srcPoints, Object dstPoints, Object given)
{
    return callOnPoints(srcPoints, dstPoints, given,
                        [&](const cv::Mat& src, const cv::Mat& dst, cv::Mat& mask) {
                            return filter.filter(src, dst, mask);
                        });
}

py::tuple findViews(Object srcPoints, Object dstPoints, int method, double threshold, Object mask)
{
    return filterPoints(*Filter::create(method, threshold), srcPoints, dstPoints, mask);
}

py::tuple findPose(Object srcPoints, Object dstPoints, Object matrix1, Object distortion1,
                   Object matrix2, Object distortion2, double threshold, Object given)
{
    const auto cameras = camerasOf(matrix1, distortion1, matrix2, distortion2);
    const Camera &first = cameras.first, &second = cameras.second;
    return callOnPoints(
        srcPoints, dstPoints, given, [&](const cv::Mat& src, const cv::Mat& dst, cv::Mat& mask) {
            return cv::svmcv::findRelativePose(src, dst, first.matrix.mat, first.distortion.mat,
                                               second.matrix.mat, second.distortion.mat, threshold,
                                               mask);
        });
}

void setCameras(Filter& filter, Object matrix1, Object distortion1, Object matrix2,
                Object distortion2)
{
    const auto cameras = camerasOf(matrix1, distortion1, matrix2, distortion2);
    const SettingsLock lock;
    filter.setCameras(cameras.first.matrix.mat, cameras.first.distortion.mat,
                      cameras.second.matrix.mat, cameras.second.distortion.mat);
}

template <bool knn>
py::tuple filterMatches(const Filter& filter, Object keypoints1, Object keypoints2, Object given)
{
    const Keypoints first(keypoints1, "keypoints1");
    Keypoints second(keypoints2, "keypoints2");
    const Matches matches(given, knn, first, second);
    cv::Ptr<Views> views;
    std::vector<int> labels;
    unlocked([&] {
        std::vector<cv::DMatch> kept;
        views = knn ? precise(filter).filterRows(first.list(), second.list(), matches.rows(), kept)
                    : precise(filter).filterList(first.list(), second.list(), matches.flat(), kept);
        views->getLabels(labels);
    });
    return py::make_tuple(views, matches.kept(labels));
}

py::tuple resultOfMatch(const cv::Ptr<Views>& views, const std::vector<cv::DMatch>& matches,
                        Form form, bool returnDistances)
{
    if (!returnDistances)
        return py::make_tuple(views, matchesIn(form, matches));
    return py::make_tuple(views, matchesIn(firstKnown(form, FORM_ARRAY), matches),
                          distancesOf(matches));
}

py::tuple matchIndexes(const Filter& filter, const Index& index1, const Index& index2,
                       bool returnDistances)
{
    std::vector<cv::DMatch> matches;
    const cv::Ptr<Views> views =
        unlocked([&] { return filter.match(index1.features, index2.features, matches); });
    return resultOfMatch(views, matches, firstKnown(index1.form, index2.form), returnDistances);
}

py::tuple matchLists(const Filter& filter, Object keypoints1, Object descriptors1,
                     Object keypoints2, Object descriptors2, bool returnDistances)
{
    const Keypoints first(keypoints1, "keypoints1"), second(keypoints2, "keypoints2");
    const Descriptors given1(descriptors1, "descriptors1"), given2(descriptors2, "descriptors2");
    const cv::Mat &rows1 = given1.rows.mat, &rows2 = given2.rows.mat;
    std::vector<cv::DMatch> matches;
    const cv::Ptr<Views> views = unlocked([&] {
        // Only an index can be told its norm.
        if (given1.normType || given2.normType)
            return filter.match(Index(first, rows1, given1.normType).features,
                                Index(second, rows2, given2.normType).features, matches);
        return precise(filter).matchLists(first.list(), rows1, second.list(), rows2, matches);
    });
    return resultOfMatch(views, matches, firstKnown(first.form, second.form), returnDistances);
}

cv::Ptr<Views> align(const Filter& filter, Object image1, Object image2,
                     const cv::Ptr<Views>& views, Object mask1, Object mask2)
{
    const Input first = imageOf(image1, "image1"), second = imageOf(image2, "image2");
    const Input used1 = imageOf(mask1, "mask1"), used2 = imageOf(mask2, "mask2");
    return unlocked(
        [&] { return filter.align(first.mat, second.mat, views, used1.mat, used2.mat); });
}

cv::Ptr<Views> matchImages(const Filter& filter, Object image1, Object image2, Object mask1,
                           Object mask2)
{
    const Input first = imageOf(image1, "image1"), second = imageOf(image2, "image2");
    const Input used1 = imageOf(mask1, "mask1"), used2 = imageOf(mask2, "mask2");
    return unlocked(
        [&] { return filter.matchImages(first.mat, second.mat, used1.mat, used2.mat); });
}

cv::Ptr<Views> matchImagesBy(Object image1, Object image2, int method, Object mask1, Object mask2)
{
    return matchImages(*Filter::create(method), image1, image2, mask1, mask2);
}

void bindFunctions(py::module_& module)
{
    module.def(
        "matchImages", &matchImagesBy, "image1"_a, "image2"_a, "method"_a = 0,
        "mask1"_a = py::none(), "mask2"_a = py::none(),
        "Finds the views of two images: it detects, matches, learns and aligns.\n\n"
        "The images are grey or colour, and may come from different sensors. Where a mask is 0,\n"
        "pixels are not used. The views are empty() unless the pixels confirm them.");
    module.def(
        "findCorrespondenceViews", &findViews, "srcPoints"_a, "dstPoints"_a, "method"_a = 0,
        "threshold"_a = 0.0, "mask"_a = py::none(),
        "Removes wrong matches. The arguments are those of cv2.findHomography.\n\n"
        "The points are (N, 2) or (N, 1, 2). threshold is the largest residual of a kept match in\n"
        "pixels, or 0 to follow the noise. Returns views, which are empty() if the images do not\n"
        "match, and mask, (N, 1) uint8: 1 for a kept match.");
    module.def(
        "findRelativePose", &findPose, "srcPoints"_a, "dstPoints"_a, "cameraMatrix1"_a,
        "distCoeffs1"_a, "cameraMatrix2"_a, "distCoeffs2"_a, "threshold"_a = 0.0,
        "mask"_a = py::none(),
        "Finds the pose of camera 2 relative to camera 1: METHOD_RIGID with known cameras.\n\n"
        "The distortion may be None. Returns views, mask, as findCorrespondenceViews does. Read\n"
        "the pose with views.getRotation() and views.getTranslation().");
}

} // namespace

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
             "Filters cv2.DMatch objects, rows of queryIdx, trainIdx[, distance], or a partner\n"
             "for each of keypoints1, with -1 for none.\n\n"
             "Returns views, inliers: the kept matches as they were given, in input order.\n"
             "Partners give (K, 2) int32 rows.")
        .def("filterKnnMatches", &filterMatches<true>, "keypoints1"_a, "keypoints2"_a, "matches"_a,
             "Filters the result of knnMatch, or an (N, k, 2 or 3) array. Returns views, "
             "inliers.\n\n"
             "It keeps at most one match per row and sheet. The views label every entry.")
        .def("match", &matchLists, "keypoints1"_a, "descriptors1"_a, "keypoints2"_a,
             "descriptors2"_a, py::kw_only(), "returnDistances"_a = false,
             "Matches float, uint8 or bool descriptors, guided by the views.\n\n"
             "Returns views, matches: cv2.DMatch objects if the keypoints are cv2.KeyPoint\n"
             "objects, else (M, 2) int32 rows of queryIdx and trainIdx. returnDistances adds a\n"
             "third result: their descriptor distances, (M,) float32.")
        .def("match", &matchIndexes, "index1"_a.none(false), "index2"_a.none(false), py::kw_only(),
             "returnDistances"_a = false, "The same for features that were prepared once.")
        .def("align", &align, "image1"_a, "image2"_a, "views"_a, "mask1"_a = py::none(),
             "mask2"_a = py::none(),
             "Moves the kept matches to sub-pixel accuracy on the images, and learns again.\n\n"
             "It also tracks further corners where matches are sparse. Returns new views, whose\n"
             "getPoints() gives the aligned matches. Where a mask is 0, pixels are not used.")
        .def("matchImages", &matchImages, "image1"_a, "image2"_a, "mask1"_a = py::none(),
             "mask2"_a = py::none(), "As svmcv.matchImages, with these settings and cameras.")
        .def("setMethod", &Filter::setMethod, "method"_a, Serial(),
             "Sets METHOD_SHEETS, METHOD_GLOBAL (the paper's), METHOD_RIGID (for a camera pose),\n"
             "or, for one matrix, METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY,\n"
             "METHOD_EUCLIDEAN or METHOD_TRANSLATION.")
        .def("getMethod", &Filter::getMethod, Serial(), "See setMethod.")
        .def("setThreshold", &Filter::setThreshold, "threshold"_a, Serial(),
             "Sets a hard bound on the residual of a kept match, in pixels. 0 follows the noise.")
        .def("getThreshold", &Filter::getThreshold, Serial(), "See setThreshold.")
        .def("setMaxSheets", &Filter::setMaxSheets, "maxSheets"_a, Serial(),
             "Sets how many of the strongest sheets are kept. 0 keeps all.")
        .def("getMaxSheets", &Filter::getMaxSheets, Serial(), "See setMaxSheets.")
        .def("setCameras", &setCameras, "cameraMatrix1"_a, "distCoeffs1"_a, "cameraMatrix2"_a,
             "distCoeffs2"_a,
             "Sets the two cameras, in OpenCV's pinhole model. Four times None means unknown.\n\n"
             "With them METHOD_RIGID gives a pose, and the matrix methods undistort the points.");
    bindFunctions(module);
}

} // namespace svmcv_python
