// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Compares each feature with those near the place that a view predicts for it.

#ifndef OPENCV_SVMCV_GUIDED_SEARCH_HPP
#define OPENCV_SVMCV_GUIDED_SEARCH_HPP

#include "../base/model.hpp"
#include "blind_search.hpp"

namespace cv {
namespace svmcv {

//! A match of two features.
struct Link
{
    Both<int> feature;
    float cost;
    int piece;
    float residual; //!< of a guided match, in the caller's pixels
};

class GuidedSearch
{
public:
    GuidedSearch(const Both<FeatureSet>& features, const BlindSearch& blind, const Model& model)
        : first_(features[0]), second_(features[1]), blind_(blind), model_(model)
    {
    }

    //! Appends the matches that a piece predicts and the descriptors support. A `threshold` above 0
    //! bounds their residuals.
    void follow(int piece, double threshold, std::vector<Link>& links);

private:
    struct Candidate
    {
        int target = NO_FEATURE;
        float cost = 0;
        float support = 0; //!< in nats
        float error2 = 0;
    };

    void predict(const View& view);
    Candidate bestNear(int source, const Point2f& place, float radius2);

    const FeatureSet &first_, &second_;
    const BlindSearch& blind_;
    const Model& model_;
    std::vector<int> sources_, targets_;
    std::vector<float> u_, v_, distance2_; //!< the predictions for the sources
    Pairs points_;
};

} // namespace svmcv
} // namespace cv

#endif
