// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The models that give each point a line: fundamental and essential matrices.

#ifndef OPENCV_SVMCV_EPIPOLAR_MODELS_HPP
#define OPENCV_SVMCV_EPIPOLAR_MODELS_HPP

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

//! The fundamental matrix K2^-T [t]x R K1^-1 of known cameras. A match counts only if its point is
//! in front of both.
class CV_EXPORTS EssentialModel : public GeometricModel
{
public:
    EssentialModel(const Matx33d& camera1, const Matx33d& camera2, int parameters = 5);

    void generate(const PairSpan& pairs, const int* samples, int count,
                  std::vector<Matx33d>& matrices) const CV_OVERRIDE;
    void adopt(const WeightedMatches& matches, Hypothesis& hypothesis) const CV_OVERRIDE;
    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
    void measure(const Hypothesis& hypothesis, const PairSpan& pairs,
                 float* error2) const CV_OVERRIDE;

    Penalty penaltyOf(const Hypothesis& hypothesis) const CV_OVERRIDE;
    double preferenceFor(const Hypothesis& hypothesis) const CV_OVERRIDE;

    //! Tells it of the dominant plane, and of a point of image 1 amid that plane's matches.
    void setPlane(const Hypothesis& plane, const Vec3d& inPlane);

    //! The poses that the plane allows, with its point in front of the cameras.
    std::vector<Hypothesis> posesOfPlane() const;

    //! A narrow view fits the scene's mirror image in depth almost as well (the Necker reversal).
    //! This gives that pose, for a mirror through the plane's point.
    Hypothesis reversed(Hypothesis hypothesis) const;

protected:
    //! From working coordinates to the rays of camera 0 or 1.
    virtual Matx33d toRay(const Hypothesis&, int camera) const { return toRay_[camera]; }

private:
    Matx33d toRay_[2];
    Hypothesis plane_;
    Vec3d inPlane_;
};

//! Unknown cameras, taken to be ordinary ones as far as the matches allow: square pixels, an axis
//! near the middle of the points, and likely one camera for both images. Where the matches hardly
//! fix a fundamental matrix, that prior picks the one that could be.
class CV_EXPORTS SelfCalibratedModel CV_FINAL : public EssentialModel
{
public:
    //! Hypothesis::cameras holds the departures from these guesses: ln of the focal length and the
    //! axis in focal lengths, first those that both cameras share, then half their difference.
    SelfCalibratedModel(const Matx33d& guess1, const Matx33d& guess2);

    void move(const Step& step, Hypothesis& hypothesis) const CV_OVERRIDE;
    Penalty penaltyOf(const Hypothesis& hypothesis) const CV_OVERRIDE;

private:
    Matx33d toRay(const Hypothesis& hypothesis, int camera) const CV_OVERRIDE;
};

//! The plane's n of H = R + t n', for a homography between rays that has any scale.
Vec3d normalOf(const Matx33d& homography, const Pose& pose);

} // namespace svmcv
} // namespace cv

#endif
