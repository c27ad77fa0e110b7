// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The one form of putative matches that every method works on.

#ifndef OPENCV_SVMCV_MATCHES_HPP
#define OPENCV_SVMCV_MATCHES_HPP

#include "cues.hpp"
#include "pairs.hpp"
#include "point_list.hpp"

namespace cv {
namespace svmcv {

//! The working coordinates of an image: centred on its points, in units of about a pixel. Every
//! length inside the library is in these units.
struct Frame
{
    Point2d origin;
    double unit = 1; //!< in the caller's coordinates
    Size2f extent;   //!< of the points, wild ones aside

    //! Clamps the result, so that its square and every prediction from it stay finite.
    Point2f toWorking(const Point2d& point) const
    {
        const double limit = 1e9, scale = 1 / unit;
        return Point2f(
            static_cast<float>(std::min(std::max((point.x - origin.x) * scale, -limit), limit)),
            static_cast<float>(std::min(std::max((point.y - origin.y) * scale, -limit), limit)));
    }
    //! The likely size of a pixel, which the unit hides if it was scaled up.
    float pixel() const;

    Point2d toCaller(float x, float y) const { return origin + Point2d(x, y) * unit; }
};

//! Points from which an image's extent is estimated. They span 97% of an even spread.
constexpr int FRAME_SAMPLE = 64;

//! From at most FRAME_SAMPLE finite points, which it reorders.
Frame estimateFrame(Point2d* sample, int sampled);

//! The putative matches of one call, without those that are not finite.
struct Matches
{
    Frame frame1, frame2;
    Pairs pairs;
    Array<int> row;               //!< of each pair in the input
    Array<ushort> cues;           //!< see makeCues(); empty if there are none
    std::vector<int> first;       //!< the first pair of each one's knnMatch row; empty without rows
    std::vector<float> deviation; //!< of each pair's error, in any one unit; empty if unknown
    int inputSize = 0;
    bool whole = false; //!< all coordinates are whole numbers, so rounding adds noise

    // The caller's own lists, for a method that wants more hints. Empty for bare points.
    KeypointList keypoints1, keypoints2;
    const DMatch* list = nullptr; //!< by input row

    //! Of a row of knnMatch, only the nearest neighbour is expected to be right.
    bool isNearest(int i) const { return first.empty() || first[i] == i; }
};

//! The lists are equally long. `deviations` is null, or has an entry for each row.
Matches makeMatches(const PointList& sources, const PointList& targets,
                    const float* deviations = nullptr);

//! Every index is in range. The result refers to the three lists.
Matches makeMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<DMatch>& list);

} // namespace svmcv
} // namespace cv

#endif
