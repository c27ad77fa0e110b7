// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The features of two images, under one norm.

#ifndef OPENCV_SVMCV_FEATURE_PAIR_HPP
#define OPENCV_SVMCV_FEATURE_PAIR_HPP

#include "../kernels/kernels_descriptors.hpp"
#include "feature_set.hpp"

namespace cv {
namespace svmcv {

const int NO_FEATURE = -1;

//! Images are numbered 0 and 1 here. A cost is the Hamming distance of two descriptors, or the
//! square of their L2 distance.
class FeaturePair
{
public:
    //! Throws unless the descriptors can be compared. It refers to both sets.
    FeaturePair(const FeatureSet& first, const FeatureSet& second);

    const FeatureSet& operator[](int image) const { return *sets_[image]; }

    Element element() const { return element_; }
    int width() const { return descriptors_[0].cols; }
    const uchar* descriptor(int image, int feature) const
    {
        return descriptors_[image].ptr(feature);
    }

    void measureCosts(const uchar* const* first, const uchar* const* second, int count,
                      float* costs) const
    {
        kernel_->costs[element_](first, second, count, width(), costs);
    }

    //! What DMatch::distance is for that cost.
    float distanceOf(float cost) const
    {
        return normType_ == NORM_L2 ? std::sqrt(cost) : normType_ == NORM_HAMMING ? cost : cost / 2;
    }

private:
    Both<const FeatureSet*> sets_;
    Both<Mat> descriptors_;
    int normType_;
    Element element_;
    const DescriptorKernels* kernel_;
};

} // namespace svmcv
} // namespace cv

#endif
