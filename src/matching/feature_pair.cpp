// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "feature_pair.hpp"

namespace cv {
namespace svmcv {
namespace {

String describeGiven(const FeatureSet& set)
{
    return format("%d x %d %s", set.descriptors.rows, set.descriptors.cols,
                  typeToString(set.givenType).c_str());
}

const char* nameOfNorm(int normType)
{
    return normType == NORM_L2        ? "NORM_L2"
           : normType == NORM_HAMMING ? "NORM_HAMMING"
                                      : "NORM_HAMMING2";
}

int sharedNorm(const FeatureSet& first, const FeatureSet& second)
{
    const bool numbers = areNumbers(first.statistics, second.statistics);
    const int inferred = numbers ? NORM_L2 : NORM_HAMMING;
    if (first.descriptors.empty() || second.descriptors.empty())
        return inferred;

    // Floats go with bytes only if those are numbers too: SIFT may come in either type.
    const FeatureSet& bytes = first.givenType == CV_8U ? first : second;
    if (first.descriptors.cols != second.descriptors.cols ||
        (first.givenType != second.givenType && bytes.normType != NORM_L2 && !numbers))
        CV_Error_(Error::StsUnmatchedFormats,
                  ("descriptors1 is %s and descriptors2 is %s; expected the same type and width",
                   describeGiven(first).c_str(), describeGiven(second).c_str()));
    if (first.normType && second.normType && first.normType != second.normType)
        CV_Error_(Error::StsUnmatchedFormats,
                  ("index1 has %s and index2 has %s; expected the same normType",
                   nameOfNorm(first.normType), nameOfNorm(second.normType)));
    return first.normType ? first.normType : second.normType ? second.normType : inferred;
}

//! Appends the parity of each two bits. Any two symbols of NORM_HAMMING2 that differ then differ
//! in two of their three bits.
Mat withParities(const Mat& symbols)
{
    const int width = symbols.cols;
    Mat bits = Mat::zeros(symbols.rows, width + divUp(width, 2), CV_8U);
    for (int i = 0; i < symbols.rows; ++i)
    {
        const uchar* from = symbols.ptr(i);
        uchar* parities = std::copy_n(from, width, bits.ptr(i));
        for (int k = 0; k < width; ++k)
            parities[k / 2] |= static_cast<uchar>(((from[k] ^ from[k] >> 1) & 0x55) << k % 2);
    }
    return bits;
}

} // namespace

FeaturePair::FeaturePair(const FeatureSet& first, const FeatureSet& second)
    : sets_{{&first, &second}}, descriptors_{{first.descriptors, second.descriptors}},
      normType_(sharedNorm(first, second)), kernel_(kernels().descriptors)
{
    const bool floats = first.descriptors.depth() == CV_32F || second.descriptors.depth() == CV_32F;
    element_ = floats ? ELEMENT_FLOAT : normType_ == NORM_L2 ? ELEMENT_BYTE : ELEMENT_BIT;
    for (Mat& descriptors : descriptors_)
        if (floats)
            descriptors = Mat1f(descriptors);
        else if (normType_ == NORM_HAMMING2)
            descriptors = withParities(descriptors);
}

} // namespace svmcv
} // namespace cv
