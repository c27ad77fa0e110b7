// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The likelihood of a hypothesis, and its local optimisation. Each match is wrong, or right with an
// error from Student's t, so the log likelihood is the sum of share x ln(1 + odds x density), as in
// guided MLESAC (Tordoff and Murray, 2005). Expectation-maximisation raises it: each step weighs
// the matches, then measures the noise and takes a Levenberg-Marquardt step.

#ifndef OPENCV_SVMCV_OPTIMISER_HPP
#define OPENCV_SVMCV_OPTIMISER_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! The ratio of successive scales of search. A fit may find a noise of up to the next scale.
const float SCALE_STEP = 4;

//! In working units: the least and the most noise that is believed.
struct NoiseRange
{
    float least, most;
};

class CV_EXPORTS Optimiser
{
public:
    Optimiser(const GeometricModel& model, const NoiseRange& range) : model_(model), range_(range)
    {
    }

    //! Sets the score and the inliers.
    void evaluate(const WeightedMatches& matches, Hypothesis& hypothesis);

    //! Takes at most `steps` steps, and fewer if it converges.
    void refine(const WeightedMatches& matches, int steps, Hypothesis& hypothesis);

    //! Refines to the end, with the tails that the errors turn out to have: long for detected
    //! keypoints, and short for Gaussian noise, for which long tails would waste matches.
    void polish(const WeightedMatches& matches, Hypothesis& hypothesis);

private:
    struct Linearisation;

    NoiseModel noiseModel(float noise) const;
    float measureNoise(float noise) const;
    void linearise(const WeightedMatches& matches, const Hypothesis& hypothesis,
                   Linearisation& out) const;
    bool solve(const Linearisation& around, double damping, int rounds,
               Hypothesis& hypothesis) const;

    const GeometricModel& model_;
    NoiseRange range_;
    float mapOdds_ = 0;
    int squarings_ = 1; //!< see NoiseModel
    std::vector<float> error2_, weight_;
    MixtureSums sums_ = {};
};

//! The factor on a match's odds, given its squared error times its precision, along a line.
float densityOfError(float error2, float noise);

} // namespace svmcv
} // namespace cv

#endif
