// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the bindings of the classes share. Each call converts its arguments, runs the library
// without the GIL, and converts the results.

#ifndef OPENCV_SVMCV_PYTHON_BINDING_HPP
#define OPENCV_SVMCV_PYTHON_BINDING_HPP

#include "lists.hpp"

#include "opencv2/svmcv.hpp"

#include <mutex>

PYBIND11_DECLARE_HOLDER_TYPE(T, cv::Ptr<T>)

namespace svmcv_python {

using namespace pybind11::literals;
using Views = cv::svmcv::CorrespondenceViews;

//! svmcv.FeatureIndex, which remembers the form of its keypoints for the results of match().
struct Index
{
    Index(const Keypoints& keypoints, const cv::Mat& descriptors, int normType);

    cv::Ptr<cv::svmcv::FeatureIndex> features;
    Form form;
};

void bindViews(py::module_& module);
void bindIndex(py::module_& module);
void bindFilter(py::module_& module);

template <typename Call>
auto unlocked(const Call& call) -> decltype(call())
{
    const py::gil_scoped_release release;
    return call();
}

//! Lets the short calls on settings run one at a time, as the GIL does where there is one. Its
//! holder must not call Python.
struct SettingsLock
{
    static std::mutex& mutex()
    {
        static std::mutex shared;
        return shared;
    }

    std::lock_guard<std::mutex> held{mutex()};
};

using Serial = py::call_guard<SettingsLock>;

inline std::string pathOf(Object filename)
{
    return py::bytes(py::module_::import("os").attr("fsencode")(filename));
}

//! Without this, pickle's protocols 0 and 1 would abort the interpreter.
inline py::tuple reduce(Object self)
{
    return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                          py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
}

template <typename T>
std::string stateOf(const T& algorithm)
{
    const py::gil_scoped_release release;
    // Base64 is several times faster than decimal numbers.
    cv::FileStorage storage(".yml", cv::FileStorage::WRITE_BASE64 | cv::FileStorage::MEMORY);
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

//! A class with the calls of cv::Algorithm. Pickling stands for read() and write(), whose
//! FileStorage belongs to cv2's own copy of OpenCV.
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
            "filename"_a,
            "Writes a YAML, XML or JSON file, by its extension. A further .gz compresses it.\n\n"
            "It replaces the file whole, or raises ValueError and leaves it as it was.")
        .def_static(
            "load",
            [](Object filename) {
                const std::string path = pathOf(filename);
                return unlocked([&] { return T::load(path); });
            },
            "filename"_a, "Loads what save() wrote, or raises ValueError with the cause.")
        .def(py::pickle(&stateOf<T>, &fromState<T>))
        .def("__reduce__", &reduce);
    return bound;
}

} // namespace svmcv_python

#endif
