// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "search.hpp"

#include "votes.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The first piece says that the images match, so it must be one that chance gives in well under
//! 1 of e^5 calls. A later one risks only its few matches.
const float FIRST_SIGNIFICANCE = 5;
const float LATER_SIGNIFICANCE = 2;

//! Until a piece is this significant, about 20 matches' worth, the main surface may be yet to find.
const float CONVINCING = 120;

//! If the pieces hold less than this share of the matches, sparser parts of them are likely.
const float SPARSE_SHARE = 0.05f;

//! The sizes of neighbourhoods, as the number of neighbours that chance gives: for most surfaces,
//! for small objects, and for sparse surfaces.
const float USUAL_NEIGHBOURS = 1;
const float FINE_NEIGHBOURS = 0.1f;
const float SPARSE_NEIGHBOURS = 4;

//! A search gives up after so many failed seeds in a row; half as many on a second look, and more
//! while nothing at all is found.
const int PATIENCE = 28;
const int SECOND_PATIENCE = 14;
const int LAST_PATIENCE = 112;

//! The zoom that is tried either way while nothing is found.
const float BLIND_ZOOM = 4;

//! Ranks make up for any zoom below this.
const float NOTABLE_ZOOM = 1.7f;

//! A patch draws on this many times the width of the neighbourhood that ranked its seed, and on at
//! least so many places either way.
const float PATCH_WIDTH = 3.5f;
const int MIN_PATCH_PLACES = 16;

//! Seeds are ranked afresh after a piece takes this share of the pool: its near misses owed their
//! support to the matches that are gone.
const float STALE_SHARE = 0.05f;

class SeedSearch
{
public:
    SeedSearch(Pool& pool, const Precision& precision, std::vector<Finding>& findings)
        : pool_(pool), findings_(findings), grower_(precision)
    {
    }

    //! `zoom` is how many times larger a neighbourhood is across in image 2 than in image 1.
    void trySeeds(float neighbours, float zoom, int patience)
    {
        for (int count = 4 * patience; tryRanking(neighbours, zoom, patience, count);)
            ;
    }

    //! Looks for one surface across all the matches.
    void tryWholePool()
    {
        pool_.compact();
        if (pool_.size() < MIN_MATCHES)
            return;
        std::vector<Pairs> guesses = voteOnSimilarities(pool_);
        // A handful of matches under strong perspective agree only as a whole.
        if (pool_.size() <= MIN_PATCH_PLACES)
        {
            guesses.emplace_back();
            guesses.back().assign(pool_.pairs());
        }
        for (Pairs& guess : guesses)
        {
            patch_.members = std::move(guess);
            if (finder_.confirm(pool_, {0, false}, FIRST_SIGNIFICANCE, patch_) && grow())
                return;
        }
    }

private:
    //! Returns whether a fresh ranking of `count` seeds may find more.
    bool tryRanking(float neighbours, float zoom, int patience, int& count)
    {
        pool_.compact();
        if (pool_.size() < MIN_MATCHES)
            return false;
        const float width = std::sqrt(neighbours * static_cast<float>(pool_.size())) / 2;
        const auto places = [&](float wanted, int least) {
            return std::min(
                {std::max(cvRound(wanted), least), pool_.size(), Pool::MARGIN - PADDING});
        };
        const Neighbourhood ranking = {places(width / zoom, 2), places(width * zoom, 2)};
        const Neighbourhood around = {places(PATCH_WIDTH * width / zoom, MIN_PATCH_PLACES),
                                      places(PATCH_WIDTH * width * zoom, MIN_PATCH_PLACES)};

        int failures = 0;
        for (const Seed& seed : rankSeeds(pool_, ranking, count))
        {
            if (pool_.isClaimed(seed.index))
                continue;
            const float required = findings_.empty() ? FIRST_SIGNIFICANCE : LATER_SIGNIFICANCE;
            if (!finder_.find(pool_, seed, around, required, patch_) || !grow())
            {
                if (++failures >= patience)
                    return false;
                continue;
            }
            failures = 0;
            if (static_cast<float>(findings_.back().members.size()) >
                STALE_SHARE * static_cast<float>(pool_.size()))
                return true;
        }
        // The seeds ran out while they still found pieces, so there are many.
        count = std::min(4 * count, Pool::CAPACITY);
        return pool_.claimed() > 0;
    }

    bool grow()
    {
        Finding finding;
        if (!grower_.grow(pool_, patch_, finding))
            return false;
        findings_.push_back(std::move(finding));
        return true;
    }

    Pool& pool_;
    std::vector<Finding>& findings_;
    PatchFinder finder_;
    PieceGrower grower_;
    SeedPatch patch_;
};

const Piece& strongest(const std::vector<Finding>& findings)
{
    const auto weaker = [](const Finding& a, const Finding& b) {
        return a.piece.significance < b.piece.significance;
    };
    return std::max_element(findings.begin(), findings.end(), weaker)->piece;
}

//! How many times more of image 2 than of image 1 a piece spans.
float relativeZoom(const Pool& pool, const Piece& piece)
{
    const float magnification2 =
        piece.backwardTolerance().spacing2 / piece.forward.tolerance.spacing2;
    return clamped(std::sqrt(magnification2 * pool.sourceArea() / pool.targetArea()),
                   1 / BLIND_ZOOM, BLIND_ZOOM);
}

} // namespace

void findPieces(Pool& pool, const Precision& precision, std::vector<Finding>& findings)
{
    const int size = pool.size();
    SeedSearch search(pool, precision, findings);
    search.trySeeds(USUAL_NEIGHBOURS, 1, PATIENCE);
    search.trySeeds(FINE_NEIGHBOURS, 1, SECOND_PATIENCE);
    const auto unconvinced = [&] {
        return findings.empty() || strongest(findings).significance < CONVINCING;
    };
    for (const float zoom : {BLIND_ZOOM, 1 / BLIND_ZOOM})
        if (unconvinced())
            search.trySeeds(USUAL_NEIGHBOURS, zoom, SECOND_PATIENCE);
    if (unconvinced() ||
        static_cast<float>(size - pool.size()) < SPARSE_SHARE * static_cast<float>(size))
        search.trySeeds(SPARSE_NEIGHBOURS, 1, LAST_PATIENCE);
    if (unconvinced())
        search.tryWholePool();
    if (findings.empty())
        return;

    // Further copies of an object have about its zoom.
    const float zoom = relativeZoom(pool, strongest(findings));
    if (std::max(zoom, 1 / zoom) > NOTABLE_ZOOM)
        search.trySeeds(USUAL_NEIGHBOURS, zoom, PATIENCE);
}

} // namespace svmcv
} // namespace cv
