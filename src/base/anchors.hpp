// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Sums up matches as anchors, so that training takes microseconds.

#ifndef OPENCV_SVMCV_ANCHORS_HPP
#define OPENCV_SVMCV_ANCHORS_HPP

#include "view.hpp"

namespace cv {
namespace svmcv {

//! The robust mean of a group of neighbouring matches.
struct Anchor
{
    Point2f place, error;
    float weight = 0; //!< how many matches it is worth
    int count = 0;    //!< how many it has
};

//! Makes an anchor of each group, by the weights in `errors`. `groupOf` gives a match's number.
template <typename Group>
void average(const PairSpan& matches, const Errors& errors, int groups, const Group& groupOf,
             std::vector<Anchor>& anchors)
{
    anchors.assign(groups, Anchor());
    for (int i = 0; i < matches.size; ++i)
    {
        Anchor& anchor = anchors[groupOf(i)];
        const float weight = std::max(errors.weight[i], FLT_EPSILON);
        anchor.place += Point2f(matches.x[i], matches.y[i]) * weight;
        anchor.error += Point2f(errors.u[i], errors.v[i]) * weight;
        anchor.weight += weight;
        ++anchor.count;
    }
    for (Anchor& anchor : anchors)
        if (anchor.count > 0)
        {
            anchor.place /= anchor.weight;
            anchor.error /= anchor.weight;
        }
}

//! The samples of a regression. Each target is the view's prediction plus the anchor's error, which
//! unlike a mean of targets keeps the curvature that the view has within a group.
inline Pairs samplesOf(const std::vector<Anchor>& anchors, const View& view)
{
    Pairs samples;
    samples.resize(static_cast<int>(anchors.size()));
    for (int i = 0; i < samples.size(); ++i)
        samples.set(i, anchors[i].place.x, anchors[i].place.y, 0, 0);
    std::vector<float> scratch;
    view.apply(samples, scratch);
    for (int i = 0; i < samples.size(); ++i)
    {
        samples.u()[i] += anchors[i].error.x;
        samples.v()[i] += anchors[i].error.y;
    }
    return samples;
}

} // namespace svmcv
} // namespace cv

#endif
