// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "evidence.hpp"

#include "../base/mesh.hpp"
#include "groups.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match is predicted up to this many of the view's radii, which covers its drift.
const float MEMBER_RADII = 2;

//! Where few matches are wrong, the radius is wide. So a rough view predicts a match up to so many
//! scales of the noise, which 1 in 700 right ones exceeds.
const float ROUGH_SCALES = 10;

//! A rough view is judged on groups of at most so many neighbours: it hits single ones by chance.
const int GROUP_SIZE = 12;

Pairs selected(const Pairs& matches, const std::vector<int>& indices)
{
    Pairs pairs;
    pairs.gather(matches.span(), indices.data(), static_cast<int>(indices.size()));
    return pairs;
}

} // namespace

std::vector<Pairs> matchesOfPieces(const Model& model)
{
    std::vector<std::vector<int>> indices(model.pieces.size());
    for (int k = 0; k < model.kept.size(); ++k)
        indices[model.keptPiece[k]].push_back(k);
    std::vector<Pairs> matches;
    matches.reserve(indices.size());
    for (const std::vector<int>& own : indices)
        matches.push_back(selected(model.kept, own));
    return matches;
}

Evidence evidenceFor(const Model& model, const Piece& piece, Pairs matches)
{
    if (model.geometry.kind != GEOMETRY_GENERAL && !piece.rough && !model.seamless)
        return {std::move(matches), Pairs()};
    Errors errors;
    measureErrors(piece.forward, matches.span(), errors);
    const Tolerance& tolerance = piece.forward.tolerance;
    const float limit2 = piece.rough ? square(ROUGH_SCALES) * tolerance.noise2
                                     : square(MEMBER_RADII) * squaredRadius(tolerance, 0);
    const auto predicted = [&](int i) { return errors.error2[i] <= limit2; };
    std::vector<int> members, misses;
    if (piece.rough)
        for (const std::vector<int>& group : groupNeighbours(matches.span(), GROUP_SIZE))
        {
            const size_t hits = std::count_if(group.begin(), group.end(), predicted);
            for (const int i : group)
                (predicted(i) && 2 * hits > group.size() ? members : misses).push_back(i);
        }
    else
        for (int i = 0; i < matches.size(); ++i)
            if (predicted(i))
                members.push_back(i);
    return {selected(matches, members), selected(matches, misses)};
}

} // namespace svmcv
} // namespace cv
