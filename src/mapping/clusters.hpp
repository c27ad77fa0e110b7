// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Sums up judged matches as anchors that follow their layout, for the finer views.

#ifndef OPENCV_SVMCV_CLUSTERS_HPP
#define OPENCV_SVMCV_CLUSTERS_HPP

#include "../base/view.hpp"

namespace cv {
namespace svmcv {

//! Groups matches around centres chosen by farthest-point sampling. Unlike the grid of Anchors, it
//! spends all centres where the matches are, reaches their rim, and trusts a lone match.
class Clusters
{
public:
    //! Makes at most `wanted` clusters, of at least one match. Any regular choice of them is spread
    //! over all the matches.
    void group(const PairSpan& matches, int wanted);

    //! Makes a sample of each cluster. `errors` relates the matches to `view`, and weighs them.
    void average(const PairSpan& matches, const View& view, const Errors& errors);

    Pairs samples;
    std::vector<float> weight; //!< how many matches each sample is worth
    float spacing = 0;         //!< the usual distance between neighbouring centres

private:
    std::vector<int> cluster_; //!< of each match
    Errors errors_;
};

} // namespace svmcv
} // namespace cv

#endif
