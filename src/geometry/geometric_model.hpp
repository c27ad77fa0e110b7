// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the robust estimator needs of a kind of matrix: to generate, measure and move hypotheses.
// All is in working coordinates, without lens distortion.

#ifndef OPENCV_SVMCV_GEOMETRIC_MODEL_HPP
#define OPENCV_SVMCV_GEOMETRIC_MODEL_HPP

#include "../base/model.hpp"
#include "algebra.hpp"
#include "weighted_matches.hpp"

namespace cv {
namespace svmcv {

//! The most numbers that move a hypothesis: a pose and six of the cameras.
const int MAX_PARAMETERS = 11;
using Step = Vec<double, MAX_PARAMETERS>;

//! In noise scales: most right matches lie within this.
const float USUAL_NOISES = 4;

//! In pixels: ordinary lenses, and a few keypoints of every detector, err by this much.
const float SMALL_ERROR = 2;

//! In nats: what lenses and rough calibrations let a richer model gain on each match.
const float BIAS_PER_MATCH = 0.05f;

//! A focal length from a data sheet or from EXIF is off by about this share.
const double FOCAL_ERROR = 0.02;

struct Hypothesis
{
    Matx33d matrix; //!< a fundamental matrix, or a homography whose denominator is positive
    Pose pose;      //!< of the models that know of cameras
    Vec6d cameras;  //!< see SelfCalibratedModel

    float noise = 1;         //!< the scale of a typical match's error along an axis
    float inliers = 0;       //!< the expected number
    double score = -DBL_MAX; //!< the log posterior, against all matches being wrong

    double preference = 0; //!< see GeometricModel::preferenceFor

    float scale = 0;               //!< the noise that its search expected; see Estimator
    float significance = -FLT_MAX; //!< see ChanceTest

    bool exists() const { return score > -DBL_MAX; }
};

inline bool isBetter(const Hypothesis& a, const Hypothesis& b)
{
    return a.score + a.preference > b.score + b.preference;
}

struct Estimate
{
    int kind; //!< GEOMETRY_NONE if value-initialised
    Hypothesis hypothesis;
    std::vector<Pose> poses;
};

//! -ln of a prior on the parameters, with its slope and curvature along each.
struct Penalty
{
    double value = 0;
    Step slope, curvature;
};

class CV_EXPORTS GeometricModel
{
public:
    struct Shape
    {
        int sampleSize;  //!< the matches that fix a matrix
        int constraints; //!< per match: 1 for an epipolar line, and 2 for a map
        int parameters;  //!< of move()
        int freedom;     //!< the matrix's degrees of freedom
        float yield;     //!< the share of right samples from which generate() gets the right matrix
    };

    explicit GeometricModel(const Shape& ownShape) : shape(ownShape) {}
    virtual ~GeometricModel() = default;

    //! Appends the matrices of up to BATCH minimal samples, whose indices stand one after another.
    virtual void generate(const PairSpan& pairs, const int* samples, int count,
                          std::vector<Matx33d>& matrices) const = 0;

    //! Sets the other fields from a matrix of generate(), or one near it.
    virtual void adopt(const WeightedMatches&, Hypothesis&) const {}

    virtual void move(const Step& step, Hypothesis& hypothesis) const = 0;

    virtual Penalty penaltyOf(const Hypothesis&) const { return Penalty(); }

    //! A further log prior, which chooses among optima but moves none.
    virtual double preferenceFor(const Hypothesis&) const { return 0; }

    //! The squared errors, in a padded array.
    virtual void measure(const Hypothesis& hypothesis, const PairSpan& pairs, float* error2) const
    {
        errors().measure(pairs, Matx33f(hypothesis.matrix).val, 1, error2);
    }

    std::vector<float> squaredErrors(const Hypothesis& hypothesis, const PairSpan& pairs) const
    {
        std::vector<float> error2;
        measure(hypothesis, pairs, roomFor(error2, pairs.size));
        return error2;
    }

    std::vector<int> listWithin(float radius, const Hypothesis& hypothesis,
                                const PairSpan& pairs) const
    {
        const std::vector<float> error2 = squaredErrors(hypothesis, pairs);
        return listWhere(pairs.size, [&](int i) { return error2[i] < square(radius); });
    }

    bool isMap() const { return shape.constraints == 2; }

    const ErrorKernels& errors() const
    {
        return isMap() ? kernels().geometry->transfer : kernels().geometry->sampson;
    }

    const Shape shape;
};

inline Vec3d sourceOf(const PairSpan& pairs, int i)
{
    return Vec3d(pairs.x[i], pairs.y[i], 1);
}

inline Vec3d targetOf(const PairSpan& pairs, int i)
{
    return Vec3d(pairs.u[i], pairs.v[i], 1);
}

} // namespace svmcv
} // namespace cv

#endif
