// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "feature_set.hpp"

#include "../base/assumptions.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Sample size that measures the ratio of the differences to within about 0.03.
const int SAMPLE_BYTES = 2048;

//! The ratio is about 1 for OpenCV's bit strings, and under 0.55 for its vectors.
const double MAX_RATIO_OF_NUMBERS = 0.7;

uchar reversed(uchar byte)
{
    const int halves = (byte >> 4 | byte << 4) & 255;
    const int pairs = (halves & 0xcc) >> 2 | (halves & 0x33) << 2;
    return static_cast<uchar>((pairs & 0xaa) >> 1 | (pairs & 0x55) << 1);
}

void addDifferences(const uchar* a, const uchar* b, int count, ByteStatistics::Differences& sums)
{
    for (int k = 0; k < count; ++k)
    {
        sums.plain += std::abs(a[k] - b[k]);
        sums.reversed += std::abs(reversed(a[k]) - reversed(b[k]));
    }
}

bool scatterWhenReversed(const ByteStatistics::Differences& a, const ByteStatistics::Differences& b)
{
    return static_cast<double>(a.plain + b.plain) <
           MAX_RATIO_OF_NUMBERS * static_cast<double>(a.reversed + b.reversed);
}

//! Up to this squared length, the cost between two descriptors is a finite float.
const float MAX_LENGTH2 = FLT_MAX / 8;

//! A network gives 1 x N x D, which OpenCV's Python bindings may turn into 1 x N with D channels.
Mat withoutBatchAxis(const Mat& array)
{
    const bool inChannels = array.dims == 2 && array.channels() > 1;
    const bool inAxes = array.dims == 3 && array.channels() == 1;
    if (array.empty() || array.size[0] != 1 || !(inChannels || inAxes))
        return array;
    const int shape[] = {array.size[1], inAxes ? array.size[2] : array.channels()};
    return (array.isContinuous() ? array : array.clone()).reshape(1, 2, shape);
}

void checkFeatures(size_t count, const Mat& descriptors, int normType, const char* suffix)
{
    // Each feature of either image may put a match before the filter.
    if (2 * count > static_cast<size_t>(MAX_MATCHES))
        CV_Error_(Error::StsOutOfRange, ("keypoints%s has %zu entries; expected at most %d", suffix,
                                         count, MAX_MATCHES / 2));
    const bool ofBits = normType == NORM_HAMMING || normType == NORM_HAMMING2;
    if (normType != 0 && normType != NORM_L2 && !ofBits)
        CV_Error_(Error::StsOutOfRange, ("normType is %d; expected NORM_L2 (4), NORM_HAMMING (6), "
                                         "NORM_HAMMING2 (7), or 0 to infer it",
                                         normType));
    const auto refuse = [&](Error::Code code, const String& expected) {
        CV_Error_(code, ("descriptors%s is %s; expected %s", suffix, describe(descriptors).c_str(),
                         expected.c_str()));
    };
    const int type = descriptors.type();
    if (!descriptors.empty() && (descriptors.dims > 2 || (type != CV_32F && type != CV_8U)))
        refuse(Error::StsBadArg, "a matrix of CV_32FC1 or CV_8UC1");
    if (!descriptors.empty() && ofBits && type != CV_8U)
        refuse(Error::StsBadArg, "CV_8UC1, since normType is a Hamming norm");
    if (static_cast<size_t>(descriptors.empty() ? 0 : descriptors.rows) != count)
        refuse(Error::StsUnmatchedSizes,
               format("a row for each of the %zu entries of keypoints%s", count, suffix));
}

//! The floats as bytes if that loses nothing, and else themselves.
Mat narrowed(const Mat& floats)
{
    Mat bytes(floats.size(), CV_8U);
    for (int first = 0; first < floats.rows; first += FEATURE_BLOCKS.size)
    {
        const Range block(first, std::min(first + FEATURE_BLOCKS.size, floats.rows));
        floats.rowRange(block).convertTo(bytes.rowRange(block), CV_8U);
        const Mat1f widened = bytes.rowRange(block);
        if (countNonZero(widened == floats.rowRange(block)) < widened.size().area())
            return floats;
    }
    return bytes;
}

std::vector<int> listUsable(const KeypointList& keypoints, const Mat& descriptors)
{
    const auto measure = kernels().descriptors->costs[ELEMENT_FLOAT];
    const Mat zeros = Mat::zeros(1, descriptors.cols, CV_32F);
    const auto isBounded = [&](const uchar* descriptor) {
        float length2 = 0;
        measure(&descriptor, &zeros.data, 1, descriptors.cols, &length2);
        return length2 <= MAX_LENGTH2;
    };
    std::vector<int> usable;
    usable.reserve(keypoints.size());
    for (int i = 0; i < descriptors.rows; ++i)
        if (isFinite(keypoints.place(i)) &&
            (descriptors.depth() == CV_8U || isBounded(descriptors.ptr(i))))
            usable.push_back(i);
    return usable;
}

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
    const bool numbers =
        scatterWhenReversed(first.statistics.inColumns, second.statistics.inColumns) ||
        scatterWhenReversed(first.statistics.inRows, second.statistics.inRows);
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

//! From a sample of the listed rows.
ByteStatistics measureBytes(const Mat& descriptors, const std::vector<int>& rows)
{
    const int width = descriptors.cols;
    const std::vector<int> sample = evenSample(rows, std::max(SAMPLE_BYTES / width, SMALL_SAMPLE));
    ByteStatistics statistics;
    for (size_t k = 0; k < sample.size(); ++k)
    {
        const uchar* row = descriptors.ptr(sample[k]);
        addDifferences(row, descriptors.ptr(sample[(k + 1) % sample.size()]), width,
                       statistics.inColumns);
        addDifferences(row, row + 1, width - 1, statistics.inRows);
    }
    return statistics;
}

} // namespace

FeatureSet makeFeatureSet(const KeypointList& keypoints, InputArray descriptors, int normType,
                          const char* suffix)
{
    const Mat given = withoutBatchAxis(descriptors.getMat());
    checkFeatures(keypoints.size(), given, normType, suffix);
    FeatureSet set;
    set.keypoints = keypoints;
    set.normType = normType;
    if (given.empty())
        return set;
    set.givenType = given.type();
    set.descriptors = given.depth() == CV_32F ? narrowed(given) : given;
    set.usable = listUsable(keypoints, set.descriptors);
    if (given.depth() == CV_32F)
        set.normType = NORM_L2;
    if (set.normType == 0)
        set.statistics = measureBytes(given, set.usable);
    return set;
}

FeaturePair::FeaturePair(const FeatureSet& first, const FeatureSet& second)
    : sets_{{&first, &second}}, descriptors_{{first.descriptors, second.descriptors}},
      normType_(sharedNorm(first, second))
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
