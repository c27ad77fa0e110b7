// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells apart the things that move before a precise background.

#include "../precomp.hpp"

#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A piece with this many times the noise of the strongest may hold several things that move.
const float NOISE_RATIO = 5;

//! The view of one surface leaves far less than this share of its parallax unexplained.
const float UNEXPLAINED_PARALLAX = 0.05f;

//! The axis along which most of the vectors lie, either way: doubled angles add up for both ways.
Point2f commonAxis(const Errors& parallax, int count)
{
    Point2f doubled;
    for (int i = 0; i < count; ++i)
        doubled += Point2f(square(parallax.u[i]) - square(parallax.v[i]),
                           2 * parallax.u[i] * parallax.v[i]) /
                   (parallax.error2[i] + FLT_MIN);
    const float angle = std::atan2(doubled.y, doubled.x) / 2;
    return Point2f(std::cos(angle), std::sin(angle));
}

//! Learns a piece from some of the parent's matches.
bool regrow(const Matches& matches, float minNoise, const Array<int>& rows, const Piece& parent,
            Piece& piece)
{
    Pool pool(matches, &rows);
    SeedPatch patch;
    patch.members.assign(pool.pairs());
    patch.homography = parent.forward.homography;
    patch.radius2 = squaredRadius(parent.forward.tolerance, 0);
    return pool.size() >= MIN_MATCHES && PieceGrower(minNoise).grow(pool, patch, piece);
}

} // namespace

void splitMovers(const Matches& matches, float minNoise, Array<int>& owner,
                 std::vector<Piece>& pieces)
{
    if (pieces.size() < 2)
        return;
    const View background = pieces[strongestFirst(pieces)[0]].forward;
    const auto isRough = [&](const Piece& piece) {
        return !piece.scattered &&
               piece.forward.tolerance.noise2 > square(NOISE_RATIO) * background.tolerance.noise2;
    };
    if (std::none_of(pieces.begin(), pieces.end(), isRough))
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    for (size_t p = 0; p < rows.size(); ++p)
    {
        const int count = static_cast<int>(rows[p].size());
        if (!isRough(pieces[p]) || count == 0)
            continue;
        Errors parallax;
        parallax.measure(background, Pairs(matches.pairs.span(), rows[p]).span());
        const Point2f axis = commonAxis(parallax, count);
        if (pieces[p].forward.tolerance.noise2 <
            square(UNEXPLAINED_PARALLAX) * median(parallax.error2.data(), count))
            continue;
        Array<int> ways[2];
        for (int k = 0; k < count; ++k)
            ways[axis.dot(Point2f(parallax.u[k], parallax.v[k])) < 0].push_back(rows[p][k]);
        pieces[p].heading = ways[0].size() > ways[1].size() ? axis : -axis;

        Piece halves[2];
        if (!regrow(matches, minNoise, ways[1], pieces[p], halves[1]) ||
            !regrow(matches, minNoise, ways[0], pieces[p], halves[0]))
            continue;
        pieces[p].sheet = 0;
        for (int way = 0; way < 2; ++way)
        {
            halves[way].heading = way == 0 ? axis : -axis;
            pieces.push_back(std::move(halves[way]));
            // Each half has the first claim on the matches that head its way.
            const int offered = NO_PIECE - 1;
            for (const int i : ways[way])
                owner[i] = offered;
            judgeMatches(matches, pieces, pieces.size() - 1, 0, offered, owner);
            std::replace(owner.begin(), owner.end(), offered, static_cast<int>(p));
        }
    }
}

} // namespace svmcv
} // namespace cv
