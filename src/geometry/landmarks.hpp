// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A few matches that stand for the sheets, and tell where a right match may lie.

#ifndef OPENCV_SVMCV_LANDMARKS_HPP
#define OPENCV_SVMCV_LANDMARKS_HPP

#include "../base/judge.hpp"
#include "../base/verdict.hpp"
#include "../kernels/kernels_epipolar.hpp"

namespace cv {
namespace svmcv {

//! How matches sit among the landmarks. The arrays are padded.
struct Bearings
{
    std::vector<float> density, agreement; //!< see EpipolarKernels::takeBearings
    std::vector<int> piece;                //!< of the landmark that predicts the match best
};

class Landmarks
{
public:
    //! `members` lists at least one match, and all have an owner.
    Landmarks(const PairSpan& pairs, const Verdict& sheets, std::vector<int> members);

    //! From 0 to 1. Windows matched to their copies form pieces as smooth as true ones, and obey an
    //! epipole of their own. But they lie far from what a stronger piece predicts, and do not hide
    //! it.
    float creditOf(int piece) const { return credit_[piece]; }

    //! Forgets the pieces of sheet 0. False if none is left.
    bool forgetDropped(const std::vector<Piece>& pieces);

    void takeBearings(const PairSpan& pairs, Bearings& bearings) const;

private:
    float agreementOf(const PairSpan& pairs) const;
    void add(const PairSpan& pairs, const View& view, int piece, float mass);

    std::vector<Landmark> marks_;
    std::vector<int> pieces_;
    std::vector<float> credit_;
};

} // namespace svmcv
} // namespace cv

#endif
