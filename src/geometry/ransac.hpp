// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// LO-RANSAC (Chum and others, 2003), with samples drawn by the matches' prior.

#ifndef OPENCV_SVMCV_RANSAC_HPP
#define OPENCV_SVMCV_RANSAC_HPP

#include "optimiser.hpp"

namespace cv {
namespace svmcv {

//! The numbers of minimal samples to draw. In between, the search stops once it has most likely
//! drawn a right one.
struct Effort
{
    int least, most;
};

class CV_EXPORTS Ransac
{
public:
    //! The matches are not empty, and outlive it.
    Ransac(const GeometricModel& model, const WeightedMatches& matches, const NoiseRange& noise);

    //! Optimises a guess, whose pose is set if the model has one, and keeps it if it is among the
    //! best.
    void offer(Hypothesis guess);

    //! The same for a bare matrix.
    void offer(const Matx33d& matrix);

    void search(const Effort& effort);

    const std::vector<Hypothesis>& leaders() const { return leaders_; }

    //! The distinct hypotheses that came near the best, refined on all matches, the best first.
    std::vector<Hypothesis> finish();

private:
    int samplesNeeded(const WeightedSampler& sampler, const Effort& effort) const;

    const GeometricModel& model_;
    const WeightedMatches& matches_;
    const WeightedMatches subset_; //!< on which hypotheses are scored and first optimised
    const float firstNoise_;
    Optimiser wideOptimiser_, optimiser_;
    std::vector<Hypothesis> leaders_; //!< the best first
};

//! The first of the result of Ransac::finish(), or one that does not exist.
inline Hypothesis bestOf(const std::vector<Hypothesis>& leaders)
{
    return leaders.empty() ? Hypothesis() : leaders[0];
}

} // namespace svmcv
} // namespace cv

#endif
