// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "images/scale_space.hpp"

namespace cv {
namespace svmcv {
namespace {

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
        std::vector<KeyPoint> described;
        if (useProvidedKeypoints)
        {
            const Rect2f inside(Point2f(-0.5f, -0.5f),
                                Size2f(space.empty() ? Size() : pixels.size()));
            const auto isOutside = [&](const KeyPoint& given) {
                return !inside.contains(given.pt);
            };
            keypoints.erase(std::remove_if(keypoints.begin(), keypoints.end(), isOutside),
                            keypoints.end());
            // A copy, since the keypoints keep their detector's octaves, and an angle of -1.
            described = keypoints;
            for (KeyPoint& keypoint : described)
            {
                keypoint.octave = space.octaveOf(keypoint.size);
                keypoint.angle = clamped(keypoint.angle, 0, 360);
            }
        }
        else
        {
            keypoints = space.detect(maxFeatures_);
            space.orient(keypoints);
        }
        if (descriptors.needed())
            space.describe(useProvidedKeypoints ? described : keypoints).copyTo(descriptors);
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

Ptr<ChannelFeatures> ChannelFeatures::create(int maxFeatures)
{
    return makePtr<Detector>(maxFeatures);
}

} // namespace svmcv
} // namespace cv
