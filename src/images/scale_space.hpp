// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Blobs at scales a factor of sqrt(2) apart, and their descriptors.

#ifndef OPENCV_SVMCV_SCALE_SPACE_HPP
#define OPENCV_SVMCV_SCALE_SPACE_HPP

#include "../alignment/pyramid.hpp"

namespace cv {
namespace svmcv {

//! A descriptor samples the channels on a square grid, which it turns to its keypoint's angle.
struct Layout
{
    int side;      //!< places along the grid
    float spacing; //!< between them, in pixels of the level
    bool signless; //!< it samples Level::pattern() instead

    int directions() const { return signless ? DIRECTIONS / 2 : DIRECTIONS; }
    int bytes() const { return side * side * directions(); }
    float width() const { return static_cast<float>(side) * spacing; }
};

//! For images from one kind of sensor.
const Layout PLAIN_LAYOUT = {4, 5.5f, false};

//! Keypoints are in the image's pixels, and their octave is the number of their level.
class ScaleSpace
{
public:
    //! @param first From the pixels of the finest level to the image's.
    //! @param count The most levels. There are none that a descriptor does not fit in.
    ScaleSpace(const Pyramid& image, const Matx22f& first, int count, const Layout& layout);

    bool empty() const { return levels_.empty(); }

    //! At most `count` upright keypoints, by level and then by rows.
    std::vector<KeyPoint> detect(int count) const;

    //! The same, each turned to its strongest direction.
    std::vector<KeyPoint> detectOriented(int count) const;

    //! The level whose keypoints are nearest to this size. There is one.
    int octaveOf(float size) const;

    //! A row of bytes for each keypoint, to be compared by L2 distance.
    Mat1b describe(const std::vector<KeyPoint>& keypoints) const;

    //! From the pixels in which a keypoint is described to the image's.
    Matx22f frameOf(const KeyPoint& keypoint) const
    {
        return levels_[keypoint.octave].toImage.get_minor<2, 2>(0, 0) * rotationBy(keypoint.angle);
    }

private:
    std::vector<KeyPoint> detectOn(int octave, int count) const;
    Point2f cellOf(const KeyPoint& keypoint) const;
    float sizeOn(int octave) const;

    Layout layout_;
    float contrast_;
    std::vector<Level> levels_;
};

} // namespace svmcv
} // namespace cv

#endif
