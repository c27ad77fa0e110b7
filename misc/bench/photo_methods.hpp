// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_PHOTO_METHODS_HPP
#define OPENCV_SVMCV_BENCH_PHOTO_METHODS_HPP

#include "bench.hpp"
#include "photo_scores.hpp"

// The ways from the features of two photographs to an answer: svmcv's and its peers', by name.

namespace svmcv_test {

//! A pair of photographs with one kind of feature.
struct PhotoCase
{
    ImagePair pair;
    std::string detector;
    MatchedPair matched;
};

//! What a method gave. Whatever it does not give is empty.
struct Answer
{
    PointMatches kept;
    Mat H, F, E;
    PoseEstimate pose;
    Ptr<svmcv::CorrespondenceViews> views;
    double ms = 0;

    //! The method's own pose, or else recoverPose() on its matrix and the kept matches.
    PoseEstimate poseFor(const ImagePair& pair) const;
};

//! Runs and times a method. Throws on an unknown name.
Answer runPhotoMethod(const Bench& bench, const std::string& name, const PhotoCase& input);

//! The names, for the help.
std::string describePhotoMethods();

} // namespace svmcv_test

#endif
