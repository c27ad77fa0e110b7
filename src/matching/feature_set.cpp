// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "feature_set.hpp"

#include "../base/point_list.hpp"
#include "../kernels/kernels_descriptors.hpp"
#include "tasks.hpp"

#include <atomic>

namespace cv {
namespace svmcv {
namespace {

//! Each feature of either image may put a match before the filter.
const size_t MAX_KEYPOINTS = MAX_MATCHES / 2;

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
    if (count > MAX_KEYPOINTS)
        CV_Error_(Error::StsOutOfRange, ("keypoints%s has %zu entries; expected at most %zu",
                                         suffix, count, MAX_KEYPOINTS));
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
    const DescriptorKernels& kernel = *kernels().descriptors;
    Mat bytes(floats.size(), CV_8U);
    std::atomic<bool> whole(true);
    forEachTask(floats.rows, [&](const Range& task) {
        for (int i = task.start; i < task.end && whole; ++i)
            if (!kernel.toBytes(floats.ptr<float>(i), floats.cols, bytes.ptr(i)))
                whole = false;
    });
    return whole ? bytes : floats;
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

} // namespace svmcv
} // namespace cv
