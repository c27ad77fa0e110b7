// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The homography of a refined view: the trend of a Gaussian process, fitted by generalised least
// squares (Rasmussen and Williams, "Gaussian Processes for Machine Learning", section 2.7).

#ifndef OPENCV_SVMCV_TREND_HPP
#define OPENCV_SVMCV_TREND_HPP

#include "../base/view.hpp"

namespace cv {
namespace svmcv {

//! The prior of a view's bend: the covariance of two places d apart is, in squared units of a
//! match's noise, `power` x exp(-d^2 / `length`^2). A power of 0 is a flat view.
struct Bend
{
    float length, power;
};

class TrendFitter
{
public:
    //! `pixel` is the size of one in working units: the prior of the perspective is per pixel.
    explicit TrendFitter(float pixel) : pixel_(pixel) {}

    //! What the samples say under one Bend.
    struct Fit
    {
        Bend bend;
        double loss;         //!< -ln of the marginal likelihood, up to a constant
        double noise2;       //!< the variance of a match along one axis
        Vec<double, 8> step; //!< of Gauss-Newton, for the homography
    };

    //! Linearises about a homography. Each sample is the mean of `weights` matches, whose variance
    //! is guessed to be `noise2`. The arrays must outlive the calls below.
    void setSamples(const PairSpan& samples, const float* weights, const Matx33f& homography,
                    float noise2);

    //! Averages over a similarity, an affine map and a homography, each by its marginal likelihood,
    //! so the trend has only the shear and the perspective that the samples prove.
    Fit fit(const Bend& bend);

    //! A step that would mirror the samples or bring the horizon among them is not taken.
    Matx33f homographyOf(const Fit& fit) const;

private:
    //! The whitened squared error after a step s is misfit - 2 s . gradient + s' information s.
    struct NormalEquations
    {
        double misfitAfter(const Vec<double, 8>& step) const
        {
            return std::max(misfit - step.dot(2 * gradient - information * step), 0.0);
        }

        Matx<double, 8, 8> information;
        Vec<double, 8> gradient;
        double misfit;
    };

    NormalEquations normalEquations() const;
    double lossUnder(const NormalEquations& equations, double noise2, double shear,
                     double perspective, Vec<double, 8>& step) const;
    double whiten(const Bend& bend);

    float pixel_;
    PairSpan samples_ = {};
    const float* weights_ = nullptr;
    Matx33f start_;
    double guessedNoise2_ = 1, radius_ = 1;
    double floor_ = 0;              //!< under the denominator at a sample
    Matx33d toSource_, fromTarget_; //!< centre both images, and scale image 1 to a radius of 1
    Vec<double, 8> entries_;        //!< of the centred homography, whose last entry is 1
    std::vector<float> columns_, covariance_, rows_;
};

} // namespace svmcv
} // namespace cv

#endif
