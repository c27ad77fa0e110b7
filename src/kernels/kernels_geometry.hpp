// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops of the robust estimator. Like kernels.hpp, it holds no inline function.

#ifndef OPENCV_SVMCV_KERNELS_GEOMETRY_HPP
#define OPENCV_SVMCV_KERNELS_GEOMETRY_HPP

#include "kernels.hpp"

namespace cv {
namespace svmcv {

//! The arrays are 0 from `pairs.size` to their padding.
struct WeightedSpan
{
    PairSpan pairs;
    const float* share;     //!< how many independent matches each counts for
    const float* odds;      //!< that it is right if it fits exactly, at a noise of 1
    const float* weight;    //!< share x ln(1 + odds): the most that it adds to a log likelihood
    const float* precision; //!< 1 / its variance, relative to a typical one
};

//! A match's odds are its own x peak / (1 + z)^(2^squarings), with z = precision x error^2 /
//! scale2. That is Student's t. From maxZ on they are 0.
struct NoiseModel
{
    float scale2, peak, maxZ;
    float minOdds; //!< raises the matches' own
    int squarings;
};

//! With the posterior g of each match, its weight in a fit is w = share x g / (1 + z).
struct MixtureSums
{
    float logLikelihood; //!< of share x ln(1 + odds)
    float inliers;       //!< of share x g
    float weights;       //!< of w
    float weightedZ;     //!< of w z
};

//! The normal equations of a Gauss-Newton step in the 9 entries of a matrix. They are a Kronecker
//! product of two symmetric 3 x 3 matrices, so 36 sums hold them.
struct NormalSums
{
    float normal[6][6]; //!< by the pair of rows, then of columns: 00, 01, 02, 11, 12, 22
    float gradient[9];
};

//! The loops of one kind of error. A matrix is 9 entries, by rows.
struct ErrorKernels
{
    //! Squared errors, always finite. A unit of image 1 is `unitRatio` units of image 2.
    void (*measure)(const PairSpan& pairs, const float* matrix, float unitRatio, float* error2);

    //! The sum of the weights, each times Tukey's (1 - error^2 / radius2)^3.
    float (*score)(const WeightedSpan& matches, const float* matrix, float radius2);

    void (*sumNormal)(const PairSpan& pairs, const float* weight, const float* matrix,
                      NormalSums& out);
};

//! A match of a sheet, which predicts the matches around it by an affine map.
struct Predictor
{
    float x, y, u, v;
    float slope[4];     //!< the sheet's derivative, by rows
    float mass;         //!< how many matches it stands for
    float inverseScale; //!< length in image 1 per length in image 2
};

struct PredictorSpan
{
    const Predictor* predictors;
    int size;
    float core;     //!< no match is taken to be nearer to a predictor
    float parallax; //!< the usual one, per unit of distance from a predictor
};

//! Minimal samples are solved in batches of this size, one in each lane.
const int BATCH = 64;

//! The starts of the five-point iteration. See epipolar_models.cpp.
struct FivePointStarts
{
    //! Of the baseline's direction across the line of sight, and its angles to the two such lines.
    float cosine[3][BATCH], sine[3][BATCH];
};

struct FivePointBatch
{
    float x[5][BATCH], y[5][BATCH], u[5][BATCH], v[5][BATCH]; //!< in normalised camera coordinates
    float essential[9][BATCH];
    float misfit[BATCH]; //!< the squared algebraic error; huge if a point is behind a camera
};

struct GeometryKernels
{
    ErrorKernels sampson;  //!< of a fundamental matrix
    ErrorKernels transfer; //!< of a homography, in image 2. Beyond its horizon the error is huge.

    //! Adds how far each target lies beyond the stretch of its epipolar line that is in front of
    //! both cameras. That stretch runs from where `infinity` maps the source towards the epipole.
    void (*addDepthErrors)(const PairSpan& pairs, const float* infinity, const float* epipole,
                           float* error2);

    //! The expectation step. `weight` receives w x precision.
    MixtureSums (*weigh)(const WeightedSpan& matches, const float* error2, const NoiseModel& noise,
                         float* weight);

    void (*solveFivePoints)(const FivePointStarts& starts, int iterations, FivePointBatch& batch);

    //! Holds each match against the predictors around it. Gives the density of its target along an
    //! epipolar line if it is right, and the best predictor.
    void (*predictTargets)(const PairSpan& pairs, const PredictorSpan& predictors, float* density,
                           int* best);
};

} // namespace svmcv
} // namespace cv

#endif
