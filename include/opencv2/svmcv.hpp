// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_HPP
#define OPENCV_SVMCV_HPP

#include "opencv2/svmcv/channel_features.hpp"
#include "opencv2/svmcv/feature_index.hpp"
#include "opencv2/svmcv/filter.hpp"
#include "opencv2/svmcv/views.hpp"

/** @defgroup svmcv Match filtering with correspondence views

From the features of two images to right matches, a matrix, a camera pose or a warp, with nothing to
tune.

The right matches of two images lie on a 2-D manifold in the 4-D space of point pairs. Seen from
either image, each smooth piece (*sheet*) of it is a function onto the other image: a
*correspondence view* @cite LiCorrespondenceView. This module learns the two views of every sheet
with support vector regression, and keeps the matches that agree with either.

A malformed call throws cv::Exception. Poor data never throws: it gives empty views and a mask of
zeros.
*/

// CMake and both Python routes take the version from here.
#define SVMCV_VERSION_MAJOR 0
#define SVMCV_VERSION_MINOR 3
#define SVMCV_VERSION_PATCH 0

#endif
