// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "byte_statistics.hpp"

#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! So many bytes measure the ratio of the differences to within about 0.03.
const int SAMPLE_BYTES = 2048, MIN_SAMPLE_ROWS = 16;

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
    int64 plain = 0, turned = 0;
    for (int k = 0; k < count; ++k)
    {
        plain += std::abs(a[k] - b[k]);
        turned += std::abs(reversed(a[k]) - reversed(b[k]));
    }
    sums.plain += plain;
    sums.reversed += turned;
}

bool scatterWhenReversed(const ByteStatistics::Differences& a, const ByteStatistics::Differences& b)
{
    return static_cast<double>(a.plain + b.plain) <
           MAX_RATIO_OF_NUMBERS * static_cast<double>(a.reversed + b.reversed);
}

} // namespace

ByteStatistics measureBytes(const Mat& descriptors, const std::vector<int>& rows)
{
    const int width = descriptors.cols;
    const std::vector<int> sample =
        evenSample(rows, std::max(SAMPLE_BYTES / width, MIN_SAMPLE_ROWS));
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

bool areNumbers(const ByteStatistics& first, const ByteStatistics& second)
{
    return scatterWhenReversed(first.inColumns, second.inColumns) ||
           scatterWhenReversed(first.inRows, second.inRows);
}

} // namespace svmcv
} // namespace cv
