// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_NEAR_MISSES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_NEAR_MISSES_HPP

#include "generated.hpp"

namespace svmcv_test {

//! Waves of `bend` px with 0.5 px of noise. Wrong matches are 4 to 20 px off, as a tracker's are.
inline Scene nearMissWaves(int seed, int count, double bend, double rightShare = 0.5,
                           double wavelength = 700)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const double phase = builder.rng.uniform(0., CV_2PI), rate = CV_2PI / wavelength;
    const Warp waves = [=](const Point2d& p) {
        return 0.9 * p + bend * Point2d(std::sin(rate * p.y + phase), std::sin(rate * p.x + phase));
    };
    const int right = cvRound(rightShare * count);
    builder.addSurface(right, evenIn(frameOf(STANDARD_SIZE)), waves, 0.5);
    for (int i = right; i < count; ++i)
    {
        const Point2d source = evenPoint(builder.rng, frameOf(STANDARD_SIZE));
        builder.addUnrelated(source, waves(source) + randomStep(builder.rng, 4, 20));
    }
    Scene scene = builder.finish();
    scene.warp = waves;
    return scene;
}

} // namespace svmcv_test

#endif
