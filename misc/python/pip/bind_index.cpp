// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "binding.hpp"

#include "../../../src/features.hpp"

namespace svmcv_python {
namespace {

using Detector = cv::svmcv::ChannelFeatures;

//! A pickled keypoint: x, y, size, angle, response, octave and class_id.
using KeypointState = cv::Vec<double, 7>;

Index create(Object keypoints, Object descriptors, int normType)
{
    const Keypoints list(keypoints, "keypoints");
    const Descriptors given(descriptors, "descriptors");
    return unlocked(
        [&] { return Index(list, given.rows.mat, normType ? normType : given.normType); });
}

Keypoints featuresOf(const Index& index, cv::Mat& descriptors)
{
    const py::gil_scoped_release release;
    Keypoints keypoints;
    index.features->getFeatures(keypoints.all, descriptors);
    keypoints.places = cv::svmcv::placesOf(*index.features);
    keypoints.form = index.form;
    return keypoints;
}

py::object descriptorsOrNone(const cv::Mat& descriptors, Object given = py::none())
{
    return descriptors.empty() ? py::none() : outputOf(descriptors, descriptors.type(), given);
}

py::tuple getFeatures(const Index& index, Object given)
{
    cv::Mat descriptors;
    const Keypoints keypoints = featuresOf(index, descriptors);
    return py::make_tuple(keypoints.toPython(), descriptorsOrNone(descriptors, given));
}

py::tuple stateOfIndex(const Index& index)
{
    cv::Mat descriptors;
    const Keypoints keypoints = featuresOf(index, descriptors);
    cv::Mat_<KeypointState> rows(index.features->size(), 1);
    for (int i = 0; i < rows.rows; i++)
    {
        const cv::KeyPoint& k = keypoints.all[i];
        const cv::Point2d place = keypoints.list().place(i);
        rows(i) =
            KeypointState(place.x, place.y, k.size, k.angle, k.response, k.octave, k.class_id);
    }
    return py::make_tuple(outputOf(rows, rows.type()), descriptorsOrNone(descriptors),
                          index.features->getNormType(), static_cast<int>(index.form));
}

Index indexOfState(const py::tuple& state)
{
    const Input rows = inputOf(state[0], "keypoints");
    CV_Assert(rows.mat.empty() || rows.mat.type() == CV_64FC(KeypointState::channels));
    Keypoints keypoints;
    for (int i = 0; i < rows.mat.rows; i++)
    {
        const KeypointState& row = *rows.mat.ptr<KeypointState>(i);
        keypoints.places.emplace_back(row[0], row[1]);
        keypoints.all.emplace_back(keypoints.places.back(), static_cast<float>(row[2]),
                                   static_cast<float>(row[3]), static_cast<float>(row[4]),
                                   cvRound(row[5]), cvRound(row[6]));
    }
    keypoints.form = static_cast<Form>(state[3].cast<int>());
    const Descriptors descriptors(state[1], "descriptors");
    const int normType = state[2].cast<int>();
    return unlocked([&] { return Index(keypoints, descriptors.rows.mat, normType); });
}

//! Detects keypoints unless they are given. Those that it finds are rows, which need no cv2.
py::tuple describe(Detector& detector, Object image, Object mask, Keypoints keypoints, bool given)
{
    const Input pixels = imageOf(image, "image"), used = imageOf(mask, "mask");
    cv::Mat descriptors;
    unlocked([&] {
        detector.detectAndCompute(pixels.mat, used.mat, keypoints.all, descriptors, given);
    });
    keypoints.places.clear();
    keypoints.form = firstKnown(keypoints.form, FORM_ARRAY);
    return py::make_tuple(keypoints.toPython(), descriptorsOrNone(descriptors));
}

void bindDetector(py::module_& module)
{
    py::class_<Detector, cv::Ptr<Detector>> bound(
        module, "ChannelFeatures", "Blobs at all scales, described by 128 bytes for L2 distance.");
    bound.attr("__module__") = "svmcv";
    bound.def_static("create", &Detector::create, "maxFeatures"_a = 4000, "Creates the detector.")
        .def(
            "detectAndCompute",
            [](Detector& self, Object image, Object mask) {
                return describe(self, image, mask, Keypoints(), false);
            },
            "image"_a, "mask"_a = py::none(),
            "Returns keypoints, (N, 4) rows of x, y, size and angle, and their descriptors.")
        .def(
            "compute",
            [](Detector& self, Object image, Object keypoints) {
                return describe(self, image, py::none(), Keypoints(keypoints, "keypoints"), true);
            },
            "image"_a, "keypoints"_a,
            "Returns those of the keypoints that lie in the image, and their descriptors.");
}

} // namespace

Index::Index(const Keypoints& keypoints, const cv::Mat& descriptors, int normType)
    : features(cv::svmcv::makeFeatureIndex(keypoints.list(), descriptors, normType)),
      form(keypoints.form)
{
}

void bindIndex(py::module_& module)
{
    py::class_<Index> bound(module, "FeatureIndex",
                            "The features of one image, prepared once for many calls of match.\n\n"
                            "It owns its data and never changes, so threads may share it.");
    bound.attr("__module__") = "svmcv";
    bound
        .def_static("create", &create, "keypoints"_a, "descriptors"_a, "normType"_a = 0,
                    "Prepares keypoints and descriptors, which are as for match.\n\n"
                    "normType is cv2.NORM_L2, NORM_HAMMING or NORM_HAMMING2, or 0 to infer it.")
        .def(
            "size", [](const Index& index) { return index.features->size(); },
            "The number of keypoints.")
        .def(
            "getNormType", [](const Index& index) { return index.features->getNormType(); },
            "The norm that was given, cv2.NORM_L2 for floats, or 0 if it is inferred.")
        .def("getFeatures", &getFeatures, "descriptors"_a = py::none(),
             "Returns keypoints, descriptors, from which create makes an equal index, given\n"
             "getNormType(). Floats that are all whole numbers from 0 to 255 come as uint8.\n\n"
             "Keypoints that came as an array return as (N, 4) float64 rows.")
        .def(py::pickle(&stateOfIndex, &indexOfState))
        .def("__reduce__", &reduce);
    bindDetector(module);
}

} // namespace svmcv_python
