// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "features.hpp"

#include "matching/matcher.hpp"
#include "methods.hpp"

namespace cv {
namespace svmcv {
namespace {

std::vector<KeyPoint> copyOf(const KeypointList& list)
{
    std::vector<KeyPoint> keypoints(list.size());
    for (size_t i = 0; i < list.size(); ++i)
        keypoints[i] = list[static_cast<int>(i)];
    return keypoints;
}

struct Index CV_FINAL : FeatureIndex
{
    int size() const CV_OVERRIDE { return static_cast<int>(keypoints.size()); }
    int getNormType() const CV_OVERRIDE { return normType; }
    void getFeatures(std::vector<KeyPoint>& points, OutputArray rows) const CV_OVERRIDE
    {
        points = keypoints;
        descriptors.copyTo(rows);
    }

    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    int normType = 0;
};

} // namespace

Ptr<FeatureIndex> makeFeatureIndex(const KeypointList& keypoints, InputArray descriptors,
                                   int normType)
{
    Ptr<Index> index = makePtr<Index>();
    index->keypoints = copyOf(keypoints);
    descriptors.copyTo(index->descriptors);
    index->normType = normType;
    return index;
}

std::vector<Point2d> placesOf(const FeatureIndex& index)
{
    std::vector<Point2d> places;
    for (const KeyPoint& keypoint : dynamic_cast<const Index&>(index).keypoints)
        places.emplace_back(keypoint.pt);
    return places;
}

Ptr<FeatureIndex> FeatureIndex::create(const std::vector<KeyPoint>& keypoints,
                                       InputArray descriptors, int normType)
{
    return makeFeatureIndex(KeypointList(keypoints), descriptors, normType);
}

Model matchIndexes(const Ptr<FeatureIndex>& index1, const Ptr<FeatureIndex>& index2,
                   const Settings& settings, std::vector<DMatch>& matches)
{
    CV_Assert(index1 && index2);
    const Index &first = dynamic_cast<const Index&>(*index1),
                &second = dynamic_cast<const Index&>(*index2);
    return matchFeatures(first.keypoints, first.descriptors, second.keypoints, second.descriptors,
                         settings, learnModel, matches);
}

Model matchKeypoints(const KeypointList& keypoints1, InputArray descriptors1,
                     const KeypointList& keypoints2, InputArray descriptors2,
                     const Settings& settings, std::vector<DMatch>& matches)
{
    return matchFeatures(copyOf(keypoints1), descriptors1, copyOf(keypoints2), descriptors2,
                         settings, learnModel, matches);
}

} // namespace svmcv
} // namespace cv
