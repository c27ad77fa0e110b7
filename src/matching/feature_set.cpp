// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "feature_set.hpp"

#include "../base/describe.hpp"
#include "../base/point_list.hpp"

#include "opencv2/core/hal/hal.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Scanning this many features is as fast as splitting them again.
const int LEAF_SIZE = 8;

//! Each feature of either image puts one match before the filter.
const size_t MAX_KEYPOINTS = MAX_MATCHES / 2;

} // namespace

FeatureSet::FeatureSet(const std::vector<KeyPoint>& keypoints, InputArray descriptors, int image)
    : keypoints_(keypoints), descriptors_(descriptors.getMat())
{
    if (keypoints.size() > MAX_KEYPOINTS)
        CV_Error_(Error::StsOutOfRange, ("keypoints%d has %zu entries; expected at most %zu", image,
                                         keypoints.size(), MAX_KEYPOINTS));
    const int type = descriptors_.type(), rows = descriptors_.empty() ? 0 : descriptors_.rows;
    if (!descriptors_.empty() && (descriptors_.dims > 2 || (type != CV_32F && type != CV_8U)))
        CV_Error_(Error::StsBadArg,
                  ("descriptors%d is %s; expected a matrix of CV_32FC1 (L2) or CV_8UC1 (Hamming)",
                   image, describe(descriptors_).c_str()));
    if (static_cast<size_t>(rows) != keypoints.size())
        CV_Error_(Error::StsUnmatchedSizes,
                  ("descriptors%d is %s; expected a row for each of the %zu entries of keypoints%d",
                   image, describe(descriptors_).c_str(), keypoints.size(), image));

    entries_.reserve(rows);
    for (int i = 0; i < rows; ++i)
        // Only a descriptor that is not finite differs from itself.
        if (isFinite(keypoints[i].pt) && cost(descriptors_.ptr(i), descriptors_.ptr(i)) == 0)
            entries_.push_back({keypoints[i].pt, i});
    splits_.resize(2 * entries_.size() / LEAF_SIZE + 1);
    split(1, 0, size());
}

void FeatureSet::checkComparable(const FeatureSet& second) const
{
    const Mat &a = descriptors_, &b = second.descriptors_;
    if (!a.empty() && !b.empty() && (a.type() != b.type() || a.cols != b.cols))
        CV_Error_(Error::StsUnmatchedFormats,
                  ("descriptors1 is %s and descriptors2 is %s; expected the same type and width",
                   describe(a).c_str(), describe(b).c_str()));
}

void FeatureSet::measureCosts(const uchar* one, const uchar* const* others, int count,
                              float* costs) const
{
    const int width = descriptors_.cols;
    if (isBinary())
        for (int k = 0; k < count; ++k)
            costs[k] = static_cast<float>(hal::normHamming(one, others[k], width));
    else
        for (int k = 0; k < count; ++k)
            costs[k] = hal::normL2Sqr_(reinterpret_cast<const float*>(one),
                                       reinterpret_cast<const float*>(others[k]), width);
}

//! Halves the features across their longer side.
void FeatureSet::split(size_t node, int begin, int end)
{
    if (end - begin <= LEAF_SIZE)
        return;
    Point2f low = point(begin), high = low;
    for (int i = begin; i < end; ++i)
    {
        low = Point2f(std::min(low.x, point(i).x), std::min(low.y, point(i).y));
        high = Point2f(std::max(high.x, point(i).x), std::max(high.y, point(i).y));
    }
    const bool byX = high.x - low.x > high.y - low.y;
    const float Point2f::*axis = byX ? &Point2f::x : &Point2f::y;
    const int middle = (begin + end) / 2;
    std::nth_element(entries_.begin() + begin, entries_.begin() + middle, entries_.begin() + end,
                     [=](const Entry& a, const Entry& b) { return a.point.*axis < b.point.*axis; });
    splits_[node] = {point(middle).*axis, byX};
    split(2 * node, begin, middle);
    split(2 * node + 1, middle, end);
}

int FeatureSet::findInBox(const Box& box, int most, std::vector<int>& found) const
{
    struct Branch
    {
        int node, begin, end;
    };
    const float lows[] = {box.top, box.left}, highs[] = {box.bottom, box.right};
    Branch waiting[32]; // Deeper than any tree.
    waiting[0] = {1, 0, size()};
    int count = 0;
    for (int pending = 1; pending > 0 && count < most;)
    {
        // Which way a box goes cannot be predicted, so the choice is arithmetic.
        Branch at = waiting[--pending];
        while (at.end - at.begin > LEAF_SIZE)
        {
            const Split& cut = splits_[at.node];
            const int middle = (at.begin + at.end) / 2, upper = lows[cut.byX] > cut.value;
            waiting[pending] = {2 * at.node + 1, middle, at.end};
            pending += !upper & (highs[cut.byX] >= cut.value);
            at = {2 * at.node + upper, at.begin + upper * (middle - at.begin),
                  middle + upper * (at.end - middle)};
        }
        int* list = roomFor(found, count + LEAF_SIZE);
        for (int i = at.begin; i < at.end; ++i)
        {
            list[count] = i;
            count += (point(i).x >= box.left) & (point(i).x <= box.right) &
                     (point(i).y >= box.top) & (point(i).y <= box.bottom);
        }
    }
    return count;
}

} // namespace svmcv
} // namespace cv
