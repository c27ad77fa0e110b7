// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Short codes that stand for descriptors while all are compared with all.

#ifndef OPENCV_SVMCV_CODES_HPP
#define OPENCV_SVMCV_CODES_HPP

#include "../base/pairs.hpp"
#include "feature_pair.hpp"

namespace cv {
namespace svmcv {

//! A vector's code is its first principal components in signed bytes, or all of it where finding
//! those would take longer than it saves. A bit string's code is itself, or a sample of its bytes.
class Encoder
{
public:
    //! Both images have a usable feature.
    explicit Encoder(const FeaturePair& features);

    int width() const { return width_; } //!< of a code, in bytes
    const ScanKernels& scanKernels() const;

    //! For vectors it also writes the lengths that ScanKernels::pack takes.
    void encode(int image, const int* features, int count, uchar* codes, float* lengths2) const;

private:
    float centre(const uchar* descriptor, float* centred) const;
    Mat1f centreSample(int size);
    void findBasis(Mat1f sample);

    const FeaturePair& features_;
    const DescriptorKernels& kernel_;
    int width_;
    std::vector<float> mean_;
    float scale_ = 1;
    Mat1f basis_; //!< a column for each component; empty if all dimensions are kept
};

} // namespace svmcv
} // namespace cv

#endif
