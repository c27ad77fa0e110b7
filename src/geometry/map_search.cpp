// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "map_search.hpp"

#include "../base/homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Hypotheses are scored on so many matches. Few do, since a map is told from chance in both
//! coordinates.
const int MAP_SUBSET_SIZE = 96;

//! The views of so many of the strongest pieces start a homography.
const size_t PLANE_STARTS = 2;

//! In noise scales: the inliers that must span a plane, and the least deviation across their line.
const float SPANNING_RADIUS = 4;
const double MIN_THICKNESS = 2;

//! Among a few matches there are no near misses, so the odds are those against a match that falls
//! anywhere in an image.
const float FEW_ODDS = 1e5f;

//! A map that stretches more than this is being read at its horizon.
const float MAX_STRETCH = 30;

} // namespace

WeightedMatches weighByStretch(const Matx33f& map, WeightedMatches weighted)
{
    const PairSpan pairs = weighted.pairs.span();
    std::vector<float> variance(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        const Matx22f slope = jacobian(map, Point2f(pairs.x[i], pairs.y[i]));
        variance[i] = 1 + clamped(static_cast<float>(slope.dot(slope)) / 2, 0, square(MAX_STRETCH));
    }
    const float least = *std::min_element(variance.begin(), variance.end());
    for (int i = 0; i < pairs.size; ++i)
    {
        weighted.precision[i] = least / variance[i];
        weighted.odds[i] = FEW_ODDS;
    }
    return weighted;
}

Hypothesis findMap(const GeometricModel& model, const WeightedMatches& weighted,
                   const Verdict& sheets, const NoiseRanges& noise, const Effort& effort)
{
    Ransac ransac(model, weighted, noise.mapSearch, MAP_SUBSET_SIZE);
    const std::vector<int> order = strongestFirst(sheets.pieces);
    for (size_t k = 0; k < std::min(order.size(), PLANE_STARTS) && model.shape.sampleSize == 4; ++k)
        ransac.offer(Matx33d(sheets.pieces[order[k]].forward.homography));
    ransac.search(effort);
    return bestOf(ransac.finish());
}

float polishMap(const GeometricModel& model, const WeightedMatches& weighted,
                const NoiseRange& noise, Hypothesis& map)
{
    Optimiser optimiser(model, noise);
    if (weighted.size() >= FEW_MATCHES)
    {
        optimiser.polish(weighted, map);
        return 0;
    }
    // So few matches bend a map to themselves, and would keep out a right one that the search
    // missed. So the fit starts as least squares.
    const WeightedMatches few = weighByStretch(map.matrix, weighted);
    map.noise = noise.most;
    Optimiser(model, {noise.most, noise.most}).polish(few, map);
    optimiser.polish(few, map);

    std::vector<float> error2;
    model.measure(map, few.pairs.span(), roomFor(error2, few.size()));
    float largest2 = 0;
    for (int i = 0; i < few.size(); ++i)
        if (error2[i] * few.precision[i] < square(MAX_NOISES * map.noise))
            largest2 = std::max(largest2, error2[i]);
    return std::sqrt(largest2);
}

bool spansPlane(const GeometricModel& model, const WeightedMatches& weighted, const Hypothesis& map)
{
    // The solver has judged a minimal set, whose noise is unknown.
    if (weighted.size() == model.shape.sampleSize)
        return true;
    const PairSpan pairs = weighted.pairs.span();
    std::vector<float> error2;
    model.measure(map, pairs, roomFor(error2, pairs.size));
    for (const PairSpan& seen : {pairs, swapped(pairs)})
    {
        Matx33d sums;
        for (int i = 0; i < pairs.size; ++i)
            if (error2[i] < square(SPANNING_RADIUS * map.noise))
                sums += sourceOf(seen, i) * sourceOf(seen, i).t();
        sums *= 1 / sums(2, 2);
        const Vec2d mean(sums(0, 2), sums(1, 2));
        const Matx22d covariance = sums.get_minor<2, 2>(0, 0) - mean * mean.t();
        // For a thin ellipse, determinant / trace is the smaller eigenvalue.
        if (!(determinant(covariance) > square(MIN_THICKNESS * map.noise) * trace(covariance)))
            return false;
    }
    return true;
}

} // namespace svmcv
} // namespace cv
