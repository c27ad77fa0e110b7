// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "binding.hpp"

namespace svmcv_python {
namespace {

using Unlocked = py::call_guard<py::gil_scoped_release>;

template <void (Views::*get)(cv::OutputArray) const, int type>
py::object getArray(const Views& views, Object given)
{
    cv::Mat result;
    unlocked([&] { (views.*get)(result); });
    return outputOf(result, type, given);
}

template <cv::Mat (Views::*get)() const>
py::object getMatrix(const Views& views)
{
    cv::Mat matrix;
    unlocked([&] { matrix = (views.*get)(); });
    return matrix.empty() ? py::none() : outputOf(matrix, CV_64F);
}

py::tuple getPoints(const Views& views, Object given1, Object given2)
{
    cv::Mat points1, points2;
    unlocked([&] { views.getPoints(points1, points2); });
    return py::make_tuple(outputOf(points1, CV_64FC2, given1), outputOf(points2, CV_64FC2, given2));
}

py::tuple tupleOf(const std::vector<cv::Mat>& matrices)
{
    py::tuple items(matrices.size());
    for (size_t k = 0; k < matrices.size(); k++)
        items[k] = outputOf(matrices[k], CV_64F);
    return items;
}

py::tuple getPoses(const Views& views)
{
    std::vector<cv::Mat> rotations, translations;
    views.getPoses(rotations, translations);
    return py::make_tuple(tupleOf(rotations), tupleOf(translations));
}

py::object computeResiduals(const Views& views, Object srcPoints, Object dstPoints, Object given)
{
    const Input src = inputOf(srcPoints, "srcPoints"), dst = inputOf(dstPoints, "dstPoints");
    cv::Mat residuals;
    unlocked([&] { views.computeResiduals(src.mat, dst.mat, residuals); });
    return outputOf(residuals, CV_32F, given);
}

py::object computeDeviations(const Views& views, Object points, Object given)
{
    const Input input = inputOf(points, "points");
    cv::Mat deviations;
    unlocked([&] { views.computeDeviations(input.mat, deviations); });
    return outputOf(deviations, CV_32F, given);
}

py::tuple transform(const Views& views, Object points, Object givenMapped, Object givenValid)
{
    const Input input = inputOf(points, "points");
    cv::Mat mapped, valid;
    unlocked([&] { views.transform(input.mat, mapped, valid); });
    return py::make_tuple(outputOf(mapped, CV_32FC2, givenMapped),
                          outputOf(valid, CV_8U, givenValid));
}

template <typename Area>
py::tuple buildMap(const Views& views, Area area, Object givenMap, Object givenValid)
{
    cv::Mat map = bufferOf(givenMap, CV_32FC2), valid = bufferOf(givenValid, CV_8U);
    unlocked([&] { views.buildMap(area, map, valid); });
    return py::make_tuple(outputOf(map, CV_32FC2, givenMap), outputOf(valid, CV_8U, givenValid));
}

py::tuple buildMapOfSize(const Views& views, std::pair<int, int> size, Object map, Object valid)
{
    return buildMap(views, cv::Size(size.first, size.second), map, valid);
}

py::tuple buildMapOfArea(const Views& views, std::tuple<int, int, int, int> given, Object map,
                         Object valid)
{
    cv::Rect area;
    std::tie(area.x, area.y, area.width, area.height) = given;
    return buildMap(views, area, map, valid);
}

std::string describe(const Views& views)
{
    const char* const geometries[] = {"", ", GEOMETRY_GENERAL", ", GEOMETRY_PLANAR",
                                      ", GEOMETRY_ROTATION"};
    std::vector<int> labels;
    views.getLabels(labels);
    const size_t kept = labels.size() - std::count(labels.begin(), labels.end(), 0);
    std::string text = cv::format("%zu of %zu matches kept", kept, labels.size());
    const int sheets = views.getNumSheets();
    if (sheets > 0)
        text += cv::format(" in %d sheet%s, threshold %.3g px", sheets, sheets == 1 ? "" : "s",
                           views.getThreshold());
    text += geometries[views.getGeometry()];
    text += views.getRotation().empty() ? "" : " with a pose";
    text += views.isAligned() ? ", aligned" : "";
    return "<svmcv.CorrespondenceViews: " + text + ">";
}

} // namespace

void bindViews(py::module_& module)
{
    const py::none none;
    bindAlgorithm<Views>(module, "CorrespondenceViews",
                         "What was learnt from the matches of two images: sheets and their views.")
        .def_static("create", &Views::create, "Creates empty views.")
        .def("__repr__", &describe, Unlocked())
        .def("getNumSheets", &Views::getNumSheets,
             "The number of sheets: surfaces, objects, or copies of an object.")
        .def("getLabels", &getArray<&Views::getLabels, CV_32S>, "labels"_a = none,
             "(N, 1) int32: 0 for a rejected match, else its sheet from 1, strongest first.")
        .def("getPoints", &getPoints, "points1"_a = none, "points2"_a = none,
             "The kept matches in input order: points1, points2, each (K, 1, 2) float64.")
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
             "(N, 1) float32: each match's distance in pixels from the nearest view's\n"
             "prediction, or its error under the method's matrix.")
        .def("transform", &transform, "points"_a, "mapped"_a = none, "valid"_a = none,
             "Maps points from image 1 to image 2.\n\n"
             "Returns mapped, (N, 1, 2), and valid, (N, 1) uint8: 0 where there is no evidence.")
        .def("inverse", &Views::inverse, Unlocked(), "The views from image 2 to image 1.")
        .def("refine", &Views::refine, "mode"_a = 0, Unlocked(),
             "Finer views, for sub-pixel registration.\n\n"
             "REFINE_SHEETS makes a continuous map for each sheet, and REFINE_SEAMLESS one smooth\n"
             "map without folds, for stitching.")
        .def("buildMap", &buildMapOfSize, "size"_a, "map"_a = none, "valid"_a = none,
             "Builds the map with which cv2.remap pulls image 2 into the frame of image 1.\n\n"
             "size is image 1's (width, height). Returns map, (height, width, 2) float32, and\n"
             "valid, (height, width) uint8: 0 where there is no evidence.")
        .def("buildMap", &buildMapOfArea, "area"_a, "map"_a = none, "valid"_a = none,
             "The same for any (x, y, width, height) of the plane of image 1.")
        .def("getGeometry", &Views::getGeometry,
             "What the matches fix: GEOMETRY_NONE, _GENERAL, _PLANAR or _ROTATION.")
        .def("getHomography", &getMatrix<&Views::getHomography>,
             "The (3, 3) homography of GEOMETRY_PLANAR and GEOMETRY_ROTATION, else None.")
        .def("getFundamentalMat", &getMatrix<&Views::getFundamentalMat>,
             "The (3, 3) fundamental matrix of GEOMETRY_GENERAL, else None.")
        .def("getEssentialMat", &getMatrix<&Views::getEssentialMat>,
             "[t]x R, (3, 3), or None without cameras or a translation.")
        .def("getRotation", &getMatrix<&Views::getRotation>,
             "R of x2 = R x1 + t, (3, 3), as from cv2.recoverPose, or None without a pose.")
        .def("getTranslation", &getMatrix<&Views::getTranslation>,
             "t of x2 = R x1 + t, (3, 1) of unit length, or None without a translation.")
        .def("getPoses", &getPoses,
             "Every pose that fits, the likeliest first: rotations, translations.")
        .def("getPoseCovariance", &getMatrix<&Views::getPoseCovariance>,
             "(6, 6), in squared radians: of w in R = exp(w) R_true, then of t. None without a\n"
             "pose. Under GEOMETRY_ROTATION the diagonal of t's block is infinite.")
        .def("computeDeviations", &computeDeviations, "points"_a, "deviations"_a = none,
             "(N, 1) float32: the expected rms error of transform at each point, in pixels.")
        .def("isAligned", &Views::isAligned, "Whether align confirmed these views on the pixels.");
}

} // namespace svmcv_python
