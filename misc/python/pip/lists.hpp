// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Conversions of keypoints and matches, which come as cv2's objects or as arrays.

#ifndef OPENCV_SVMCV_PYTHON_LISTS_HPP
#define OPENCV_SVMCV_PYTHON_LISTS_HPP

#include "arrays.hpp"

#include "../../../src/base/point_list.hpp"

#include <vector>

namespace svmcv_python {

//! How a list came. Results come in the same form.
enum Form
{
    FORM_UNKNOWN, //!< an empty sequence, which cv2 gives for a blank image even in place of an
                  //!< array
    FORM_OBJECTS,
    FORM_ARRAY
};

inline Form firstKnown(Form first, Form second)
{
    return first != FORM_UNKNOWN ? first : second;
}

struct Keypoints
{
    Keypoints() = default;

    //! cv2.KeyPoint objects, or rows of x, y[, size[, angle]].
    Keypoints(Object object, const char* name);

    cv::svmcv::KeypointList list() const
    {
        return cv::svmcv::KeypointList(all, places.empty() ? nullptr : places.data());
    }

    //! cv2.KeyPoint objects, or (N, 4) float64 rows.
    py::object toPython() const;

    std::vector<cv::KeyPoint> all;
    std::vector<cv::Point2d> places; //!< empty if the floats of `all` are exact
    Form form = FORM_UNKNOWN;
};

//! Matches as the caller gave them, so that the kept ones can be handed back unchanged.
class Matches
{
public:
    //! cv2.DMatch objects, rows of queryIdx, trainIdx[, distance], or a partner for each keypoint;
    //! for knn, a list of the first two. It may append a keypoint that is not finite to `second`.
    Matches(Object object, bool knn, const Keypoints& first, Keypoints& second);

    const std::vector<cv::DMatch>& flat() const { return all; }
    std::vector<std::vector<cv::DMatch>> rows() const;

    //! The caller's matches whose label is not 0: a tuple of its objects, or rows of its array.
    py::object kept(const std::vector<int>& labels) const;

private:
    void readObjects(Object object, bool knn);
    void readRows(py::array array, bool knn);
    void readPartners(const py::array& array, Keypoints& second);

    py::object given; //!< None if the kept matches are to be new rows
    std::vector<cv::DMatch> all;
    std::vector<size_t> rowEnds;
};

//! cv2.DMatch objects, or (M, 2) int32 rows of queryIdx and trainIdx.
py::object matchesIn(Form form, const std::vector<cv::DMatch>& matches);

//! (M,) float32.
py::object distancesOf(const std::vector<cv::DMatch>& matches);

} // namespace svmcv_python

#endif
