// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "methods.hpp"

#include "../sheets/method_sheets.hpp"
#include "verdict.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Enough samples to find a homography that a fifth of the likely matches obey.
const Effort EFFORT = {16, 2048};

//! The final fit is repeated while it brings this share more matches near, as when the map was
//! found on one part of its plane.
const double MIN_GROWTH = 0.1;

//! A sample of the sheets' members if it covers many places, and else all likely matches.
WeightedMatches weighForSearch(const Matches& matches, const Verdict& sheets)
{
    const std::vector<int> members = listByOwner(sheets.owner, true);
    WeightedMatches sample =
        weighEqually(matches, sheets.owner, evenSample(members, FITTED_MATCHES));
    sample.shareCommonPoints();
    const std::vector<float> places =
        sample.countedByPlaces(matches.frame1.extent, LINE_PLACES).share;
    return std::accumulate(places.begin(), places.end(), 0.f) >= MANY_INLIERS
               ? sample
               : MatchPrior(matches, sheets).weigh();
}

//! Fits the map to all matches near it, whether or not a sheet holds them.
void fitToAll(const GeometricModel& model, const Matches& matches, const Verdict& sheets,
              const NoiseRange& noise, Hypothesis& map)
{
    for (double fitted = 0;;)
    {
        const float radius = 2 * TAIL_DEVIATIONS * std::max(map.noise, map.scale);
        const std::vector<int> near = model.listWithin(radius, map, matches.pairs.span());
        if (static_cast<double>(near.size()) <= fitted * (1 + MIN_GROWTH))
            return;
        fitted = static_cast<double>(near.size());
        WeightedMatches weighted = weighEqually(matches, sheets.owner, near);
        // Among very many matches, points coincide by chance, and copies matter little.
        if (weighted.size() <= LARGE_SAMPLE)
            weighted.shareCommonPoints();
        Optimiser(model, noise).polish(weighted, map);
    }
}

//! A map that does not exist if the matches prove none.
Hypothesis findMap(const GeometricModel& model, const Matches& matches, const Verdict& sheets)
{
    Estimator estimator(matches, sheets.pieces, weighForSearch(matches, sheets), false);
    if (estimator.weighted().size() < model.shape.sampleSize)
        return Hypothesis();
    Hypothesis map = estimator.fitMap(model, EFFORT);
    if (!estimator.isSignificant(map) || !spansPlane(model, map, estimator.weighted().pairs.span()))
        return Hypothesis();
    fitToAll(model, matches, sheets, estimator.rangeAt(map.scale), map);
    return map;
}

} // namespace

Verdict learnMatrix(const Matches& matches, const Settings& settings)
{
    if (matches.pairs.size() == 0)
        return Verdict();
    Matches copy;
    const Matches& straight = undistorted(matches, settings.cameras, copy);
    const MapModel model(settings.method, matches.frame1.unit / matches.frame2.unit);
    const Verdict sheets = learnSheets(matches, Settings());
    Hypothesis map = findMap(model, straight, sheets);
    // The sheets are a prior and no gate: they may hold only a part that fixes no map.
    if (!map.exists() && !sheets.pieces.empty())
        map = findMap(model, straight, rejectAll(matches));
    const Estimate estimate = {map.exists() ? GEOMETRY_PLANAR : GEOMETRY_NONE, map, {}};
    TwoViewGeometry geometry = makeGeometry(estimate, matches, settings.cameras);
    // The change of units rounds.
    if (settings.method == METHOD_TRANSLATION)
        geometry.matrix(0, 0) = geometry.matrix(1, 1) = 1;
    return keepMapInliers(matches, straight, settings, estimate, geometry);
}

} // namespace svmcv
} // namespace cv
