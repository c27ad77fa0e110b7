// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "opencv2/svmcv/stitching.hpp"

#ifdef HAVE_OPENCV_STITCHING

namespace cv {
namespace svmcv {
namespace {

//! Brown and Lowe, "Automatic Panoramic Image Stitching using Invariant Features", accept a pair
//! with more inliers than 8 + 0.3 x its matches. cv::Stitcher's confidence is the ratio of the two.
double confidenceOf(int inliers, size_t matches)
{
    return inliers / (8 + 0.3 * static_cast<double>(matches));
}

//! Moves a point by `sign` halves of the image.
Matx33d halfShift(const Size& size, double sign)
{
    return {1, 0, sign * size.width / 2, 0, 1, sign * size.height / 2, 0, 0, 1};
}

class StitchingMatcher CV_FINAL : public detail::FeaturesMatcher
{
public:
    explicit StitchingMatcher(int method)
        : FeaturesMatcher(true), filter_(CorrespondenceViewFilter::create(method))
    {
    }

protected:
    using FeaturesMatcher::match;

    void match(const detail::ImageFeatures& features1, const detail::ImageFeatures& features2,
               detail::MatchesInfo& info) CV_OVERRIDE
    {
        const Mat homography = filter_
                                   ->match(features1.keypoints, features1.descriptors,
                                           features2.keypoints, features2.descriptors, info.matches)
                                   ->getHomography();
        if (homography.empty())
            info.matches.clear();
        info.inliers_mask.assign(info.matches.size(), 1);
        info.num_inliers = static_cast<int>(info.matches.size());
        info.confidence = confidenceOf(info.num_inliers, info.matches.size());
        info.H = homography;
        // The stitcher's rotating cameras have their origin in the middle, and its affine ones in
        // the corner.
        if (!homography.empty() && filter_->getMethod() == METHOD_HOMOGRAPHY)
        {
            const Matx33d centred = halfShift(features2.img_size, -1) * Matx33d(homography) *
                                    halfShift(features1.img_size, 1);
            info.H = Mat(centred * (centred(2, 2) != 0 ? 1 / centred(2, 2) : 1));
        }
    }

private:
    const Ptr<CorrespondenceViewFilter> filter_;
};

} // namespace

Ptr<detail::FeaturesMatcher> createStitchingMatcher(int method)
{
    if (method != METHOD_HOMOGRAPHY && method != METHOD_AFFINE && method != METHOD_SIMILARITY)
        CV_Error_(Error::StsOutOfRange, ("method is %d; expected METHOD_HOMOGRAPHY (5), "
                                         "METHOD_AFFINE (6) or METHOD_SIMILARITY (7)",
                                         method));
    return makePtr<StitchingMatcher>(method);
}

} // namespace svmcv
} // namespace cv

#endif
