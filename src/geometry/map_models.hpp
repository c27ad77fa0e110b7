// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The models that map points: from a translation to a homography.

#ifndef OPENCV_SVMCV_MAP_MODELS_HPP
#define OPENCV_SVMCV_MAP_MODELS_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! A translation, a rotation and a scale, with no mirroring. With 3 degrees of freedom the scale is
//! fixed, and with 2 the rotation is 0 as well.
class CV_EXPORTS SimilarityModel CV_FINAL : public GeometricModel
{
public:
    explicit SimilarityModel(int freedom = 4, double fixedScale = 1)
        : GeometricModel({divUp(freedom, 2), 2, freedom, freedom, 1}), fixedScale_(fixedScale)
    {
    }
    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    double fixedScale_;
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

//! That of a matrix method, and else a homography. A unit of image 1 is `unitRatio` of image 2.
Ptr<GeometricModel> makeMapModel(int method, double unitRatio);

} // namespace svmcv
} // namespace cv

#endif
