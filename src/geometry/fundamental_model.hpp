// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_FUNDAMENTAL_MODEL_HPP
#define OPENCV_SVMCV_FUNDAMENTAL_MODEL_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! Any matrix F of rank 2, for which (u, v, 1) F (x, y, 1)' = 0. Seven matches give up to three
//! (Hartley and Zisserman, 11.1.2).
class CV_EXPORTS FundamentalModel CV_FINAL : public GeometricModel
{
public:
    FundamentalModel() : GeometricModel({7, 1, 9, 7, 1}) {}

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void adopt(const WeightedMatches& matches, Hypothesis& hypothesis) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
};

//! The matrices [e]x H of one plane's homography H. Two matches off the plane fix the epipole e.
//! Where that plane holds most matches, seven rarely include two such (Chum and others, 2005).
class CV_EXPORTS PlaneAndParallaxModel CV_FINAL : public GeometricModel
{
public:
    explicit PlaneAndParallaxModel(const Matx33d& homography);

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    Matx33d homography_;
};

} // namespace svmcv
} // namespace cv

#endif
