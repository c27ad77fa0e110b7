// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The caller's image, as grey levels at every octave, and as channels in any perspective.

#ifndef OPENCV_SVMCV_PYRAMID_HPP
#define OPENCV_SVMCV_PYRAMID_HPP

#include "../base/channels.hpp"
#include "../base/numeric.hpp"

namespace cv {
namespace svmcv {

//! Throws, with the argument's name, unless it is an image of 1, 3 or 4 channels.
Mat readImage(InputArray image, const char* name);

//! CV_8U: 255 where pixels are used, and else 0; or empty. Throws unless it suits the image.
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

struct Level
{
    //! Resamples the image, which has a level, to `size`, which is at least 4 x 4.
    //! @param map From the level's pixels to the image's.
    Level(const Pyramid& image, const Matx33f& map, Size size, bool signless);

    //! What sensors share of signless channels: four directions, less their means around each cell,
    //! at an even contrast. It is 0 where cells are not valid.
    Mat4f pattern() const;

    Matx33f toImage;
    Mat1b valid; //!< 0 for a cell that is masked or outside the image; empty if there is none
    Channels channels;
};

inline Matx33f affineMap(const Matx22f& linear, const Point2f& origin = Point2f())
{
    return Matx33f(linear(0, 0), linear(0, 1), origin.x, linear(1, 0), linear(1, 1), origin.y, 0, 0,
                   1);
}

inline Matx22f rotationBy(float degrees)
{
    const float angle = degrees * static_cast<float>(CV_PI / 180);
    return Matx22f(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
}

//! Where the parabola through three values peaks, if the middle one is the largest.
inline float peakOffset(float before, float peak, float after)
{
    return (after - before) / (2 * ((peak - before) + (peak - after)) + FLT_MIN);
}

//! From a frame to image 1, such that in each direction the frame is as coarse as the coarser
//! image. `shape` is the derivative of the map from image 1 to image 2.
Matx22f commonFrame(const Matx22f& shape);

//! The least upright box around the points, of which there is at least one.
Rect2f boxAround(const std::vector<Point2f>& points);

inline Point2f centreOf(const Rect2f& box)
{
    return (box.tl() + box.br()) / 2;
}

} // namespace svmcv
} // namespace cv

#endif
