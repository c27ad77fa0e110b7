// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What a method is told, what it decides, and what the views then hold.

#ifndef OPENCV_SVMCV_MODEL_HPP
#define OPENCV_SVMCV_MODEL_HPP

#include "matches.hpp"
#include "piece.hpp"

namespace cv {
namespace svmcv {

//! OpenCV's pinhole model.
struct Camera
{
    Matx33d matrix;
    std::vector<double> distortion; //!< empty if all coefficients are 0
};

//! Those of image 1 and image 2, or none if they are unknown.
using Cameras = std::vector<Camera>;

inline bool distorts(const Cameras& cameras)
{
    return !cameras.empty() && !(cameras[0].distortion.empty() && cameras[1].distortion.empty());
}

//! x2 = rotation x1 + translation, whose length is 1, or 0 for a pure rotation.
struct Pose
{
    Matx33d rotation;
    Vec3d translation;
};

//! What the matches fix of the two cameras.
struct TwoViewGeometry
{
    int kind = GEOMETRY_NONE;

    //! In the caller's undistorted pixels: the fundamental matrix of GEOMETRY_GENERAL, and else the
    //! homography.
    Matx33d matrix;

    //! The matrix, and not the views, measures residuals, so every kept match obeys it. Only
    //! views that 0.2 saved may have a matrix that is not binding.
    bool binding = false;

    Cameras cameras;
    std::vector<Pose> poses; //!< the likeliest first
    Mat covariance;          //!< of the first; if empty, it is computed from the kept matches
};

struct Settings
{
    int method = METHOD_SHEETS;
    double threshold = 0;
    int maxSheets = 0;
    Cameras cameras;
};

//! A little under a threshold, so that the rounding of floats, which have this `unit`, takes no
//! kept residual over it.
inline double boundOf(double threshold, double unit)
{
    return std::max(threshold - LEAST_NOISE * unit, threshold / 2);
}

//! All that one call learnt, in working coordinates.
struct Model
{
    int method = METHOD_SHEETS; //!< that learnt it
    Frame frame1, frame2;
    std::vector<Piece> pieces;
    int sheets = 0;
    double threshold = 0;        //!< in the caller's pixels; thresholdOf() raises it to a bound
    bool thresholdGiven = false; //!< by the caller or the method, so each sheet keeps it
    bool aligned = false;        //!< the pixels have confirmed the views
    bool hasDeviations = true;   //!< false if it came from a file of svmcv 0.2 or earlier
    int inputSize = 0;

    // The kept matches, in input order.
    Pairs kept;
    Array<int> keptRow, keptPiece;

    TwoViewGeometry geometry;

    //! The one map of REFINE_SEAMLESS, which then stands for all pieces. Else null.
    std::shared_ptr<const Piece> seamless;
};

//! Moves into the model the pieces that own one of its kept matches, and closes the gaps in the
//! numbers of the pieces and of their sheets.
void keepUsedPieces(std::vector<Piece>& pieces, Model& model);

//! Runs the method of the settings. The layers that learn again get it from the public classes.
using Learner = Model (*)(const Matches& matches, const Settings& settings);

//! What a method makes of the matches.
struct Verdict
{
    std::vector<Piece> pieces; //!< those of sheet 0 were dropped, and own nothing
    Array<int> owner;          //!< the piece of each match, or NO_PIECE
    double threshold = 0;      //!< in the caller's pixels
    TwoViewGeometry geometry;
};

//! Keeps the matches that have an owner, and of a knnMatch row only the first in each sheet.
Model makeModel(const Matches& matches, Verdict verdict);

//! The residual of a squared error in an image, in the caller's pixels.
inline float residualOf(float error2, const Frame& frame)
{
    return static_cast<float>(
        std::min<double>(FLT_MAX, std::sqrt(static_cast<double>(error2)) * frame.unit));
}

//! Each match's distance from the prediction of the nearest view, in the caller's pixels.
void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals);

} // namespace svmcv
} // namespace cv

#endif
