// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The models that map points: similarity, affine map and homography.

#ifndef OPENCV_SVMCV_MAP_MODELS_HPP
#define OPENCV_SVMCV_MAP_MODELS_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! A turn, a zoom and a shift, with no mirroring.
class CV_EXPORTS SimilarityModel CV_FINAL : public GeometricModel
{
public:
    SimilarityModel() : GeometricModel({2, 2, 4, 4, 1}) {}
    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
};

class CV_EXPORTS AffineModel CV_FINAL : public GeometricModel
{
public:
    AffineModel() : GeometricModel({3, 2, 6, 6, 1}) {}
    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
};

class CV_EXPORTS HomographyModel CV_FINAL : public GeometricModel
{
public:
    HomographyModel() : GeometricModel({4, 2, 8, 8, 1}) {}
    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
};

} // namespace svmcv
} // namespace cv

#endif
