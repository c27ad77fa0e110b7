// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "seamless.hpp"

#include "../base/homography.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! So many matches speak for a sheet, against at most so many of the stronger ones.
const double PROBES = 32, MAX_CHOSEN = 4096;

//! Two matches conflict if their motions differ by so many times their distance, plus some noise in
//! working units.
const double MAX_SLIP = 2, SLACK = 4;

//! Nearly all matches of a copy conflict, but only those at the rim of an object before a wall.
const double MAX_CONFLICTS = 0.75;

struct Chosen
{
    Vec4f match;
    const Matx33f* homography;
};

//! Whether a match and its nearest neighbour in an image differ in their motion by much more than
//! they are apart. No map could join them without a fold or a tear.
bool conflicts(const Vec4f& match, const std::vector<Chosen>& others, int image)
{
    const Chosen* nearest = nullptr;
    float least2 = FLT_MAX;
    for (const Chosen& other : others)
    {
        const float apart2 = square(other.match[2 * image] - match[2 * image]) +
                             square(other.match[2 * image + 1] - match[2 * image + 1]);
        nearest = apart2 < least2 ? &other : nearest;
        least2 = std::min(least2, apart2);
    }
    if (!nearest)
        return false;
    const Vec4f step = match - nearest->match;
    const Matx22f slope =
        jacobian(*nearest->homography, Point2f(nearest->match[0], nearest->match[1]));
    const Vec2f expected = slope * Vec2f(step[0], step[1]), found(step[2], step[3]);
    return norm(found - expected) > MAX_SLIP * std::min(norm(found), norm(expected)) + SLACK;
}

} // namespace

std::vector<int> chooseSeamlessPieces(const Model& model,
                                      const std::vector<std::vector<int>>& sheets,
                                      const std::vector<Pairs>& matches)
{
    const auto sampleOf = [&](const std::vector<int>& pieces, double share) {
        std::vector<Vec4f> sample;
        for (const int piece : pieces)
        {
            const PairSpan all = matches[piece].span();
            for (int k = 0, count = cvCeil(all.size * std::min(share, 1.0)); k < count; ++k)
            {
                const int i = sampleIndex(k, count, all.size);
                sample.emplace_back(all.x[i], all.y[i], all.u[i], all.v[i]);
            }
        }
        return sample;
    };
    std::vector<int> pieces;
    std::vector<Chosen> chosen;
    for (const std::vector<int>& sheet : sheets)
    {
        int size = 0;
        for (const int piece : sheet)
            size += matches[piece].size();
        const std::vector<Vec4f> probes = sampleOf(sheet, PROBES / std::max(size, 1));
        const auto against = std::count_if(probes.begin(), probes.end(), [&](const Vec4f& probe) {
            return conflicts(probe, chosen, 0) || conflicts(probe, chosen, 1);
        });
        if (static_cast<double>(against) > MAX_CONFLICTS * static_cast<double>(probes.size()))
            continue;
        pieces.insert(pieces.end(), sheet.begin(), sheet.end());
        for (const int piece : sheet)
            for (const Vec4f& match : sampleOf({piece}, MAX_CHOSEN / model.kept.size()))
                chosen.push_back({match, &model.pieces[piece].forward.homography});
    }
    return pieces;
}

} // namespace svmcv
} // namespace cv
