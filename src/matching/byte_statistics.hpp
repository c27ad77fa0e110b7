// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells descriptors whose bytes are numbers (SIFT as CV_8U) from those whose bytes are bits (ORB).

#ifndef OPENCV_SVMCV_BYTE_STATISTICS_HPP
#define OPENCV_SVMCV_BYTE_STATISTICS_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! In a bit string no bit of a byte matters more than another, so reversing each byte's bits
//! changes no statistic. Numbers lie close to others of their kind, and reversed they scatter.
struct ByteStatistics
{
    //! Sums of |a - b| over pairs of bytes, as they are and reversed.
    struct Differences
    {
        int64 plain = 0, reversed = 0;
    };

    Differences inColumns; //!< between two descriptors
    Differences inRows;    //!< between neighbours in one; this catches sorted bytes, as in LUCID
};

//! From a sample of the listed rows.
ByteStatistics measureBytes(const Mat& descriptors, const std::vector<int>& rows);

//! The verdict on the descriptors of two images together.
bool areNumbers(const ByteStatistics& first, const ByteStatistics& second);

} // namespace svmcv
} // namespace cv

#endif
