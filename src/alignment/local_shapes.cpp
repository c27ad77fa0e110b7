// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "local_shapes.hpp"

#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A view is differenced over about half a patch either way, in working units.
const float SPAN = 4;

} // namespace

std::vector<Track> tracksOf(const Model& model)
{
    const PairSpan kept = model.kept.span();
    const float scale = static_cast<float>(model.frame2.unit / model.frame1.unit) / (2 * SPAN);
    std::vector<Track> tracks(kept.size);
    forEachRun(kept.size, [&](const Range& run) {
        Pairs cross;
        cross.resize(5);
        Errors errors;
        for (int i = run.start; i < run.end; ++i)
        {
            const float x = kept.x[i], y = kept.y[i], u = kept.u[i], v = kept.v[i];
            cross.set(0, x - SPAN, y, u, v);
            cross.set(1, x + SPAN, y, u, v);
            cross.set(2, x, y - SPAN, u, v);
            cross.set(3, x, y + SPAN, u, v);
            cross.set(4, x, y, u, v);
            errors.measure(model.pieces[model.keptPiece[i]].forward, cross.span());
            tracks[i].source = model.frame1.toCaller(x, y);
            tracks[i].target = model.frame2.toCaller(u, v);
            tracks[i].residual =
                std::sqrt(errors.error2[4]) * static_cast<float>(model.frame2.unit);
            tracks[i].shape = Matx22f(errors.u[0] - errors.u[1], errors.u[2] - errors.u[3],
                                      errors.v[0] - errors.v[1], errors.v[2] - errors.v[3]) *
                              scale;
        }
    });
    return tracks;
}

} // namespace svmcv
} // namespace cv
