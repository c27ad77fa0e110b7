// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The first piece says that the images match, so it must have an NFA well under e^-5. A later one
//! risks only its few matches.
const float FIRST_SIGNIFICANCE = 5;
const float LATER_SIGNIFICANCE = 2;

//! Until a piece is this significant, about 20 matches' worth, the main surface may be yet to find.
const float CONVINCING = 120;

//! A neighbourhood is sized so that chance puts one match in it, and tolerates a size or a scale
//! that is off by the root of this. So other sizes and scales are tried in such steps.
const float REACH_STEP = 4;

//! A search gives up after this many failed seeds in a row, and a second look after half as many.
const int PATIENCE = 24;

//! A patch draws on this many times the width of the neighbourhood that ranked its seed, and on at
//! least this many places either way.
const float PATCH_WIDTH = 3.5f;
const int MIN_PATCH_PLACES = 16;

//! Of matches that agree with their neighbours by accident, the best piece gets under this many
//! nats per match.
const float ACCIDENTAL_NATS = 2;

class SeedSearch
{
public:
    SeedSearch(Pool& pool, float minNoise, std::vector<Piece>& pieces)
        : pool_(pool), pieces_(pieces), grower_(minNoise)
    {
    }

    //! Chance puts `size` matches in a seed's neighbourhood, which is `scale` times as wide in
    //! image 2 as in image 1.
    void trySeeds(float size, float scale, int patience)
    {
        for (int count = 4 * patience; tryRanking(size, scale, patience, count);)
            ;
    }

    //! Looks for one surface across all the matches.
    void tryWholePool()
    {
        pool_.compact();
        if (pool_.size() < MIN_MATCHES)
            return;
        for (Pairs& guess : voteOnSimilarities(pool_, neighbourhoodOf(REACH_STEP, 1, 2)))
        {
            patch_.members = std::move(guess);
            if (finder_.confirm(pool_, {0, false}, FIRST_SIGNIFICANCE, patch_) && grow() > 0)
                return;
        }
    }

    int mostTaken = 0; //!< from the pool, by one piece

private:
    Neighbourhood neighbourhoodOf(float size, float scale, int least) const
    {
        const float width = std::sqrt(size * static_cast<float>(pool_.size())) / 2;
        const auto places = [&](float wanted) {
            return std::min(
                {std::max(cvRound(wanted), least), pool_.size(), Pool::MARGIN - PADDING});
        };
        return {places(width / scale), places(width * scale)};
    }

    //! Returns whether a fresh ranking of `count` seeds may find more.
    bool tryRanking(float size, float scale, int patience, int& count)
    {
        pool_.compact();
        if (pool_.size() < MIN_MATCHES)
            return false;
        const Neighbourhood around =
            neighbourhoodOf(square(PATCH_WIDTH) * size, scale, MIN_PATCH_PLACES);
        int failures = 0;
        for (const Seed& seed : rankSeeds(pool_, neighbourhoodOf(size, scale, 2), count))
        {
            if (pool_.isClaimed(seed.index))
                continue;
            const float required = pieces_.empty() ? FIRST_SIGNIFICANCE : LATER_SIGNIFICANCE;
            const int taken = finder_.find(pool_, seed, around, required, patch_) ? grow() : 0;
            failures = taken > 0 ? 0 : failures + 1;
            if (failures >= patience)
                return false;
            // The near misses of a large piece owed their rank to the matches that are now gone.
            if (static_cast<float>(taken) > SMALL_SHARE * static_cast<float>(pool_.size()))
                return true;
        }
        // The seeds ran out while they still found pieces, so there are many.
        count = std::min(4 * count, Pool::CAPACITY);
        return pool_.claimed() > 0;
    }

    //! Grows the patch into a piece, and returns how many matches that took from the pool.
    int grow()
    {
        Piece piece;
        const int claimed = pool_.claimed();
        if (!grower_.grow(pool_, patch_, piece))
            return 0;
        pieces_.push_back(std::move(piece));
        mostTaken = std::max(mostTaken, pool_.claimed() - claimed);
        return pool_.claimed() - claimed;
    }

    Pool& pool_;
    std::vector<Piece>& pieces_;
    PatchFinder finder_;
    PieceGrower grower_;
    SeedPatch patch_;
};

bool anyReaches(const std::vector<Piece>& pieces, float significance)
{
    return std::any_of(pieces.begin(), pieces.end(),
                       [=](const Piece& piece) { return piece.significance >= significance; });
}

//! How many times more of image 2 than of image 1 the strongest piece spans.
float relativeScale(const Pool& pool, const std::vector<Piece>& pieces)
{
    if (pieces.empty())
        return 1;
    const Piece& piece = pieces[strongestFirst(pieces)[0]];
    const float magnification2 =
        piece.backwardTolerance().spacing2 / piece.forward.tolerance.spacing2;
    return clamped(std::sqrt(magnification2 * pool.sourceArea() / pool.targetArea()),
                   1 / REACH_STEP, REACH_STEP);
}

} // namespace

bool findPieces(Pool& pool, float minNoise, bool thorough, std::vector<Piece>& pieces)
{
    const int size = pool.size();
    const auto explained = [&] { return static_cast<float>(size - pool.size() + pool.claimed()); };
    const float smallPart = SMALL_SHARE * static_cast<float>(size);
    SeedSearch search(pool, minNoise, pieces);
    search.trySeeds(1, 1, PATIENCE);
    // Small objects stand out only in small neighbourhoods.
    if (thorough || explained() > 0)
        search.trySeeds(1 / square(REACH_STEP), 1, PATIENCE / 2);
    if (thorough)
    {
        for (const float scale : {REACH_STEP, 1 / REACH_STEP})
            if (!anyReaches(pieces, CONVINCING))
                search.trySeeds(1, scale, PATIENCE / 2);
        // A larger neighbourhood ranks worse, so it takes as many times more seeds.
        if (!anyReaches(pieces, CONVINCING) || explained() < smallPart)
            search.trySeeds(REACH_STEP, 1, cvRound(REACH_STEP * PATIENCE));
        if (!anyReaches(pieces, CONVINCING))
            search.tryWholePool();
    }

    // Further copies of an object have about its scale.
    const float scale = relativeScale(pool, pieces);
    if (std::max(scale, 1 / scale) > std::sqrt(REACH_STEP))
        search.trySeeds(1, scale, PATIENCE);

    // The tests took wrong matches to be independent, but smooth descriptors send neighbours to
    // neighbours. Weak pieces that explain less of that than they leave are only its best cases.
    pool.compact();
    const float coherent = pool.countCoherent();
    if (thorough && explained() < coherent && !anyReaches(pieces, ACCIDENTAL_NATS * coherent))
        pieces.clear();
    return pool.weight() > 1 && coherent > 0 && static_cast<float>(search.mostTaken) < smallPart;
}

} // namespace svmcv
} // namespace cv
