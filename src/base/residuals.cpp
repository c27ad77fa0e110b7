// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "residuals.hpp"

#include "parallel.hpp"

namespace cv {
namespace svmcv {

void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals)
{
    forEachRun(pairs.size, [&](const Range& run) {
        Errors errors;
        for (int start = run.start; start < run.end; start += BLOCK_SIZE)
        {
            const PairSpan block = slice(pairs, start, std::min(BLOCK_SIZE, run.end - start));
            std::vector<double> least2(block.size, square<double>(FLT_MAX));
            const auto lower = [&](const View& view, const PairSpan& seen, double unit) {
                errors.measure(view, seen);
                for (int i = 0; i < block.size; ++i)
                    least2[i] = std::min(least2[i], errors.error2[i] * square(unit));
            };
            for (const Piece& piece : pieces)
            {
                lower(piece.forward, block, frame2.unit);
                lower(piece.backward(), swapped(block), frame1.unit);
            }
            for (int i = 0; i < block.size; ++i)
                residuals[start + i] = static_cast<float>(std::sqrt(least2[i]));
        }
    });
}

} // namespace svmcv
} // namespace cv
