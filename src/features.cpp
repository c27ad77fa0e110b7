// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "features.hpp"

#include "images/scale_space.hpp"

namespace cv {
namespace svmcv {
namespace {

class Index CV_FINAL : public FeatureIndex
{
public:
    Index(const KeypointList& keypoints, InputArray descriptors, int normType)
        : features_(makeFeatureSet(keypoints, descriptors, normType, "")),
          keypoints_(keypoints.size()), places_(keypoints.size())
    {
        for (int i = 0; i < features_.size(); ++i)
        {
            keypoints_[i] = keypoints[i];
            places_[i] = keypoints.place(i);
        }
        features_.keypoints = KeypointList(keypoints_, places_.data());
        // Floats that became bytes are a copy already.
        if (features_.descriptors.type() == features_.givenType)
            features_.descriptors = features_.descriptors.clone();
    }

    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;

    int size() const CV_OVERRIDE { return features_.size(); }
    int getNormType() const CV_OVERRIDE { return features_.normType; }

    void getFeatures(std::vector<KeyPoint>& keypoints, OutputArray descriptors) const CV_OVERRIDE
    {
        keypoints = keypoints_;
        features_.descriptors.copyTo(descriptors);
    }

    const FeatureSet& features() const { return features_; }
    const std::vector<Point2d>& places() const { return places_; }

private:
    FeatureSet features_;
    std::vector<KeyPoint> keypoints_;
    std::vector<Point2d> places_;
};

class Detector CV_FINAL : public ChannelFeatures
{
public:
    explicit Detector(int maxFeatures) : maxFeatures_(checked(maxFeatures)) {}

    void detectAndCompute(InputArray image, InputArray mask, std::vector<KeyPoint>& keypoints,
                          OutputArray descriptors, bool useProvidedKeypoints) CV_OVERRIDE
    {
        const Mat pixels = readImage(image, "image");
        const Pyramid pyramid(pixels, readMask(mask, pixels, "mask"));
        const ScaleSpace space(pyramid, Matx22f::eye(), INT_MAX, PLAIN_LAYOUT);
        if (useProvidedKeypoints)
        {
            const Rect2f inside(Point2f(-0.5f, -0.5f),
                                Size2f(space.empty() ? Size() : pixels.size()));
            const auto isOutside = [&](const KeyPoint& given) {
                return !inside.contains(given.pt);
            };
            keypoints.erase(std::remove_if(keypoints.begin(), keypoints.end(), isOutside),
                            keypoints.end());
        }
        else
            keypoints = space.detectOriented(maxFeatures_);
        if (!descriptors.needed())
            return;
        // A copy, since given keypoints keep their detector's octaves, and an angle of -1.
        std::vector<KeyPoint> described = keypoints;
        for (KeyPoint& keypoint : described)
        {
            keypoint.octave = space.octaveOf(keypoint.size);
            keypoint.angle = clamped(keypoint.angle, 0, 360);
        }
        space.describe(described).copyTo(descriptors);
    }

    int descriptorSize() const CV_OVERRIDE { return PLAIN_LAYOUT.bytes(); }
    int descriptorType() const CV_OVERRIDE { return CV_8U; }
    int defaultNorm() const CV_OVERRIDE { return NORM_L2; }
    bool empty() const CV_OVERRIDE { return false; }

    String getDefaultName() const CV_OVERRIDE { return "svmcv_ChannelFeatures"; }
    void write(FileStorage& storage) const CV_OVERRIDE { storage << "maxFeatures" << maxFeatures_; }
    void read(const FileNode& node) CV_OVERRIDE
    {
        maxFeatures_ = checked(static_cast<int>(node["maxFeatures"]));
    }

private:
    static int checked(int maxFeatures)
    {
        if (maxFeatures < 1)
            CV_Error_(Error::StsOutOfRange,
                      ("maxFeatures is %d; expected at least 1", maxFeatures));
        return maxFeatures;
    }

    int maxFeatures_;
};

} // namespace

const FeatureSet& featuresOf(const FeatureIndex* index, const char* name)
{
    const Index* own = dynamic_cast<const Index*>(index);
    if (!own)
        CV_Error_(Error::StsBadArg, ("%s is %s; expected the result of FeatureIndex::create", name,
                                     index ? "of another class" : "null"));
    return own->features();
}

Ptr<FeatureIndex> makeFeatureIndex(const KeypointList& keypoints, InputArray descriptors,
                                   int normType)
{
    return Ptr<FeatureIndex>(std::make_shared<Index>(keypoints, descriptors, normType));
}

std::vector<Point2d> placesOf(const FeatureIndex& index)
{
    return dynamic_cast<const Index&>(index).places();
}

Ptr<FeatureIndex> FeatureIndex::create(const std::vector<KeyPoint>& keypoints,
                                       InputArray descriptors, int normType)
{
    return makeFeatureIndex(KeypointList(keypoints), descriptors, normType);
}

Ptr<ChannelFeatures> ChannelFeatures::create(int maxFeatures)
{
    return makePtr<Detector>(maxFeatures);
}

} // namespace svmcv
} // namespace cv
