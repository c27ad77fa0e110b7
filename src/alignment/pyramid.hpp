// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The caller's image, as grey levels at every octave.

#ifndef OPENCV_SVMCV_PYRAMID_HPP
#define OPENCV_SVMCV_PYRAMID_HPP

#include "../kernels/kernels_patches.hpp"
#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! Throws, with the argument's name, unless it is an image of 1, 3 or 4 channels.
Mat readImage(InputArray image, const char* name);

//! CV_8U, and 0 where pixels are not used; or empty, if all are. Throws unless it suits the image.
Mat readMask(InputArray mask, const Mat& image, const char* name);

//! The pixel (x, y) of level n lies at 2^n (x, y) in the image.
class Pyramid
{
public:
    //! The arguments are from readImage() and readMask().
    explicit Pyramid(const Mat& image, const Mat& mask = Mat());

    //! 0 if the image is blank, or too small for a patch.
    int levels() const { return static_cast<int>(levels_.size()); }

    PixelSpan level(int n) const { return {levels_[n][0], levels_[n].cols, levels_[n].rows}; }
    Size size() const { return levels_[0].size(); }
    Rect2f bounds() const { return Rect2f(Point2f(), Size2f(size() - Size(1, 1))); }

    //! The range of the grey levels, without the extremes.
    float contrast() const { return contrast_; }

    //! The L1 distance of each pixel from the nearest that is masked or holds no data, up to 255.
    //! It is empty if there is none. The levels are of one grey there.
    const Mat1b& clearance() const { return clearance_; }

private:
    std::vector<Mat1w> levels_;
    Mat1b clearance_;
    float contrast_ = 0;
};

} // namespace svmcv
} // namespace cv

#endif
