// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_SEARCH_PEERS_HPP
#define OPENCV_SVMCV_BENCH_SEARCH_PEERS_HPP

#include "opencv2/core.hpp"

#include <string>
#include <vector>

namespace svmcv_test {

//! Another library's search for each descriptor's two nearest, in one direction, on one thread.
struct SearchPeer
{
    std::string name;
    bool exact;
    //! CV_32F is compared by L2 and CV_8U by Hamming distance; the train set has two rows or more.
    //! Returns each query's nearest neighbour, with Lowe's ratio as its distance.
    std::vector<cv::DMatch> (*search)(const cv::Mat& queries, const cv::Mat& train);
};

//! openblas and faiss where the build found them, then bfmatcher and flann.
std::vector<SearchPeer> searchPeers();

//! Names the instruction set that svmcv uses and OpenBLAS's kernel, which should be its equal.
std::string describeSearchKernels();

} // namespace svmcv_test

#endif
