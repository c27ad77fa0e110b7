// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The models that map points: from a translation to a homography.

#ifndef OPENCV_SVMCV_MAP_MODELS_HPP
#define OPENCV_SVMCV_MAP_MODELS_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! The map of a matrix method, and else a homography. Each is the next simpler one with more
//! parameters: translation, rotation, scale, two of stretch and two of perspective.
class CV_EXPORTS MapModel CV_FINAL : public GeometricModel
{
public:
    //! A map without a scale of its own has `fixedScale`.
    explicit MapModel(int method = METHOD_HOMOGRAPHY, double fixedScale = 1);

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    double fixedScale_;
};

//! The homography K2 R K1^-1 of a camera that only rotates. With 4 degrees of freedom both focal
//! lengths may be a little off, by a factor whose logarithm is Hypothesis::cameras[0].
class CV_EXPORTS RotationModel CV_FINAL : public GeometricModel
{
public:
    RotationModel(const Matx33d& camera1, const Matx33d& camera2, int freedom = 3);

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void adopt(const WeightedMatches& matches, Hypothesis& hypothesis) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
    Penalty penaltyOf(const Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    Matx33d toRay1_, toRay2_, camera2_;
};

} // namespace svmcv
} // namespace cv

#endif
