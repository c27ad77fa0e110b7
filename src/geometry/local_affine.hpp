// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A few matches of each piece, with the piece's slope, predict where the matches around them fall.

#ifndef OPENCV_SVMCV_LOCAL_AFFINE_HPP
#define OPENCV_SVMCV_LOCAL_AFFINE_HPP

#include "../base/model.hpp"
#include "../kernels/kernels_geometry.hpp"

namespace cv {
namespace svmcv {

//! See GeometryKernels::predictTargets. The arrays are padded.
struct Predictions
{
    std::vector<float> density, agreement;
    std::vector<int> piece; //!< of the predictor that fits the match best
};

class LocalAffinePredictors
{
public:
    //! All `members` have an owner.
    LocalAffinePredictors(const PairSpan& pairs, const Verdict& sheets, std::vector<int> members);

    bool empty() const { return predictors_.empty(); }

    //! The chance that each piece is a true surface. Windows matched to their copies form pieces as
    //! smooth as true ones, and obey an epipole of their own. But they lie far from what a stronger
    //! piece predicts, and do not hide it.
    const std::vector<float>& piecePriors() const { return piecePrior_; }

    //! Forgets the pieces of sheet 0.
    void forgetDropped(const std::vector<Piece>& pieces);

    //! There is a predictor.
    void predict(const PairSpan& pairs, Predictions& predictions) const;

private:
    float agreementOf(const PairSpan& pairs) const;
    void add(const PairSpan& pairs, const View& view, int piece, float mass);

    std::vector<Predictor> predictors_;
    std::vector<int> pieces_;
    std::vector<float> piecePrior_;
};

} // namespace svmcv
} // namespace cv

#endif
