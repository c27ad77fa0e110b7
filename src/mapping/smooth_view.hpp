// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns the smooth part of a refined view: a homography, and as much bend as the matches prove.

#ifndef OPENCV_SVMCV_SMOOTH_VIEW_HPP
#define OPENCV_SVMCV_SMOOTH_VIEW_HPP

#include "../base/anchors.hpp"
#include "../base/matches.hpp"
#include "trend.hpp"

namespace cv {
namespace svmcv {

//! A misfit is clearly worse than another at this multiple: twice the error.
const double CLEARLY_WORSE = 4;

//! The weighted mean of the squared errors along one axis.
double misfitOf(const View& view, const PairSpan& matches, const std::vector<float>& weights);

class SmoothViewLearner
{
public:
    //! `frame` is that of the sources.
    explicit SmoothViewLearner(const Frame& frame);

    //! `weights` tell how far each match is trusted at first, and `noise2` guesses their variance.
    //! `view` brings a homography, for matches that fix none or a steep one, and keeps its
    //! tolerance. If that one is singular too, the view stays as it is, and the result is false.
    bool learn(const PairSpan& matches, const std::vector<float>& weights, float noise2,
               View& view);

    //! Of the last view's anchors. It has no detail finer than that.
    float spacing() const { return spacing_; }

private:
    void group(const PairSpan& matches, int wanted);
    void weigh(const PairSpan& matches, const View& view);
    void summarise(const PairSpan& matches, const View& view);
    TrendFitter::Fit chooseBend(Bend first, int steps);
    TrendFitter::Fit climb(Bend first, int steps, double enough);
    void train(const TrendFitter::Fit& fit, int effort, View& view);
    void polish(const Regression& settings, View& view);

    int iterations() const;  //!< of the solver, per anchor
    float mostPower() const; //!< that those resolve
    float perAnchor() const; //!< matches, in the mean

    float pixel_; //!< in working units
    Errors errors_;
    std::vector<int> cluster_; //!< of each match
    Pairs samples_;
    std::vector<float> weights_; //!< how many matches each sample is worth
    float spacing_ = 0;
    TrendFitter trend_;
    ViewLearner learner_;
    std::vector<float> ridge_;
    float noise2_ = 1;
};

} // namespace svmcv
} // namespace cv

#endif
