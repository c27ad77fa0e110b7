// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_ROTATION_MODEL_HPP
#define OPENCV_SVMCV_ROTATION_MODEL_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! The homography K2 R K1^-1 of a camera that only turns.
class CV_EXPORTS RotationModel CV_FINAL : public GeometricModel
{
public:
    RotationModel(const Matx33d& camera1, const Matx33d& camera2);

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void adopt(const WeightedMatches& matches, Hypothesis& hypothesis) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    Matx33d toRay1_, toRay2_, camera2_;
};

} // namespace svmcv
} // namespace cv

#endif
