// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_ESSENTIAL_MODEL_HPP
#define OPENCV_SVMCV_ESSENTIAL_MODEL_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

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

    double preferenceFor(const Hypothesis& hypothesis) const CV_OVERRIDE;

    //! Tells it of the dominant plane, and of a point of image 1 amid that plane's matches.
    void setPlane(const Hypothesis& plane, const Vec3d& inPlane);

    //! The poses that the plane allows, with its point in front of the cameras.
    std::vector<Hypothesis> posesOfPlane() const;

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

} // namespace svmcv
} // namespace cv

#endif
