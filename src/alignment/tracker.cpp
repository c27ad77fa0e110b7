// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tracker.hpp"

#include "../base/parallel.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Of the tested matches, this share must align before any moves. On images that are not those of
//! the views, a few in a hundred do.
const double MIN_SHARE = 0.25;

//! A first result stands if it is near its start and correlates this well. Else it may be a side
//! maximum, which a coarser patch steps over. A corner needs as much: no descriptor supports it.
const float CONVINCING = 0.85f;

//! Beyond this deviation, in samples, a larger patch may find the texture that a small one lacks.
const float VAGUE = 0.5f;

//! A block takes some 0.1 ms, and two are worth waking a thread for.
const Blocks TRACK_BLOCKS = {32, 2};

//! A grid has at most about this many cells, which bounds the time.
const float CELLS = 4000;

//! Of two results for one track.
const Track& better(const Track& fine, const Track& coarse)
{
    if (fine.aligned() && coarse.aligned())
        return fine.deviation < coarse.deviation ? fine : coarse;
    return fine.outcome >= coarse.outcome ? fine : coarse;
}

template <typename Align>
void alignEach(std::vector<Track>& tracks, const Align& align)
{
    const auto alignRun = [&](const Range& run) {
        std::for_each(tracks.begin() + run.start, tracks.begin() + run.end, align);
    };
    forEachRun(static_cast<int>(tracks.size()), alignRun, TRACK_BLOCKS);
}

//! The track of least cost in the cells around one. Null if none is aligned.
template <typename Cost>
const Track* bestAround(const TrackGrid& grid, int cell, int reach, const Cost& costOf)
{
    const Track* best = nullptr;
    grid.forAround(cell, reach, [&](int other) {
        if (other != cell && grid[other].aligned() &&
            (!best || costOf(grid[other]) < costOf(*best)))
            best = &grid[other];
    });
    return best;
}

class Tracker
{
public:
    Tracker(const Pyramid& image1, const Pyramid& image2, double unit)
        : image1_(image1), image2_(image2)
    {
        while (square(unit / pitch()) > 2 &&
               octave_ + 1 < std::min(image1.levels(), image2.levels()))
            ++octave_;
    }

    Tracking run(std::vector<Track>& matches) const
    {
        alignEach(matches, [this](Track& match) { match = alignMatch(match); });
        const bool confirmed = enoughAlign(matches);
        return {confirmed, pitch(), confirmed ? propagate(matches) : std::vector<Track>()};
    }

private:
    float pitch() const { return static_cast<float>(1 << octave_); }

    //! The distance between the targets of two tracks of one source, in steps of pitch().
    float gapBetween(const Track& a, const Track& b) const
    {
        return static_cast<float>(norm(a.target - b.target)) / (pitch() * std::max(1.f, a.scale()));
    }

    //! Noise makes even a patch on stripes look precise. But that fits about as well further along.
    bool slides(const Track& track) const
    {
        Track moved = track;
        moved.target += Point2d(Point2f(vaguestAxis(track.covariance) * HALF_PATCH * pitch()));
        moved = alignPatch(image1_, image2_, moved, octave_);
        return moved.aligned() && 1 - moved.correlation <= 2 * (1 - track.correlation);
    }

    //! A patch on an edge agrees with many a wrong place, so it counts neither for nor against.
    bool enoughAlign(const std::vector<Track>& tracks) const
    {
        const std::vector<int> fixed = listWhere(static_cast<int>(tracks.size()), [&](int i) {
            return tracks[i].aligned() && tracks[i].deviation <= NEAR * pitch();
        });
        const auto refuted =
            std::count_if(tracks.begin(), tracks.end(), std::mem_fn(&Track::refuted));
        int firm = 0;
        for (const int i : evenSample(fixed, SMALL_SAMPLE))
            firm += !slides(tracks[i]);
        const int count = static_cast<int>(fixed.size());
        return firm >= std::min<int>(MIN_MATCHES, static_cast<int>(tracks.size())) &&
               count >= MIN_SHARE * static_cast<double>(count + refuted);
    }

    //! Goes down to the pixels of a large image, as long as that gains.
    Track sharpen(Track track) const
    {
        for (int octave = octave_ - 1; octave >= 0 && track.aligned(); --octave)
        {
            const Track fine = alignPatch(image1_, image2_, track, octave);
            if (!fine.aligned() ||
                fine.deviation > std::min(track.deviation, std::ldexp(NEAR, octave)))
                break;
            track = fine;
        }
        return track;
    }

    Track alignMatch(const Track& start) const
    {
        Track fine = alignPatch(image1_, image2_, start, octave_);
        if (fine.aligned() && fine.correlation > CONVINCING && fine.deviation < VAGUE * pitch() &&
            gapBetween(start, fine) < NEAR)
            return sharpen(fine);
        const Track coarse = alignPatch(image1_, image2_, start, octave_ + 1);
        if (coarse.aligned() && !(fine.aligned() && gapBetween(coarse, fine) < NEAR / 2))
            fine = alignPatch(image1_, image2_, coarse, octave_);
        return sharpen(better(fine, coarse));
    }

    //! A corner starts about a pixel off.
    Track alignCorner(const Track& start) const
    {
        const Track fine = alignPatch(image1_, image2_, start, octave_);
        if ((fine.aligned() && fine.deviation < VAGUE * pitch()) ||
            fine.outcome == Outcome::DISAGREES)
            return sharpen(fine);
        return sharpen(better(fine, alignPatch(image1_, image2_, start, octave_ + 1)));
    }

    //! Tries each empty cell once, when a neighbour has been filled. Returns the new tracks.
    std::vector<Track> fillGrid(TrackGrid& grid) const
    {
        std::vector<int> filled = listWhere(grid.size(), [&](int k) { return grid[k].aligned(); });
        std::vector<uchar> tried(grid.size());
        std::vector<Track> found;
        while (!filled.empty())
        {
            std::vector<int> wave;
            std::vector<Track> trials;
            for (const int from : filled)
                grid.forAround(from, 1, [&](int cell) {
                    if (tried[cell] || grid[cell].aligned())
                        return;
                    const Point2d centre = grid.centre(cell);
                    const auto errorOf = [&](const Track& parent) {
                        return parent.deviation * norm(centre - parent.source);
                    };
                    tried[cell] = 1;
                    wave.push_back(cell);
                    trials.push_back(bestAround(grid, cell, 1, errorOf)->movedTo(centre));
                });
            alignEach(trials, [this](Track& trial) { trial = alignCorner(trial); });
            filled.clear();
            for (size_t k = 0; k < wave.size(); ++k)
                if (trials[k].aligned() && trials[k].correlation >= CONVINCING)
                {
                    found.push_back(trials[k].movedTo(trials[k].source + Point2d(trials[k].focus)));
                    grid.offer(wave[k], found.back());
                    filled.push_back(wave[k]);
                }
        }
        return found;
    }

    //! Starts again from the neighbour whose map comes closest to the match, if that misses it.
    void retry(const TrackGrid& grid, Track& match) const
    {
        const auto gapOf = [&](const Track& other) {
            return gapBetween(match, other.movedTo(match.source));
        };
        const Track* parent =
            bestAround(grid, grid.cellOf(match.source), match.aligned() ? 1 : 2, gapOf);
        // A neighbour that misses by two patches lies on another surface.
        if (!parent || gapOf(*parent) <= NEAR || gapOf(*parent) >= 2 * PATCH_SIDE)
            return;
        const Track second = alignMatch(parent->movedTo(match.source));
        if (!second.aligned() || (match.aligned() && second.correlation <= match.correlation))
            return;
        if (gapBetween(second, match) <= HALF_PATCH)
            match = second;
        else
            match.outcome = Outcome::DISAGREES;
    }

    // Match propagation with affine maps (Kannala and Brandt, "Quasi-Dense Wide Baseline Matching
    // Using Match Propagation"), but in waves over a grid, so that the tracks of a wave run in
    // parallel.
    std::vector<Track> propagate(std::vector<Track>& matches) const
    {
        const float scale =
            medianOfAligned(matches, [](const Track& track) { return track.scale(); });
        const float usual =
            medianOfAligned(matches, [](const Track& track) { return track.deviation; });
        // A corner may err twice as much as the usual match, within its maximum. A vaguer track
        // lies on an edge: it leads on to further cells, but is no corner.
        const float limit = clamped(2 * usual / pitch(), 2 * MIN_DEVIATION, NEAR / 2) * pitch();
        TrackGrid grid(image1_.size(), HALF_PATCH / std::min(scale, 1.f));
        // A vague match may have slid along its edge, and would lead its neighbours astray.
        for (const Track& match : matches)
            if (match.aligned() && match.deviation <= std::max(limit, usual))
                grid.offer(grid.cellOf(match.source), match);

        std::vector<Track> corners = fillGrid(grid);
        alignEach(matches, [&](Track& match) { retry(grid, match); });
        corners.erase(std::remove_if(corners.begin(), corners.end(),
                                     [&](const Track& corner) { return corner.deviation > limit; }),
                      corners.end());
        return corners;
    }

    const Pyramid &image1_, &image2_;
    int octave_ = 0;
};

} // namespace

TrackGrid::TrackGrid(const Size2f& image, float side)
{
    const float step = std::max(std::sqrt(image.area() / CELLS), side);
    Grid::operator=(Grid(Point2f(), Size2f(step, step),
                         Size(cvCeil(image.width / step), cvCeil(image.height / step))));
    tracks_.resize(size());
}

Tracking trackMatches(const Pyramid& image1, const Pyramid& image2, double unit,
                      std::vector<Track>& matches)
{
    return Tracker(image1, image2, unit).run(matches);
}

} // namespace svmcv
} // namespace cv
